import type { Store } from "../../work/store";

/** Whether any of `members` differs from its initial value. Such an input is never collapsed. */
export function hasChanges<T extends object>(
  store: Pick<Store<T>, "value" | "initial">,
  members: ReadonlyArray<keyof T>,
): boolean {
  return members.some((member) => store.value[member] !== store.initial[member]);
}
