// The user's work as signals. Each change is merged into IndexedDB, and from there into other tabs.

import { batch, type Signal, signal } from "@preact/signals";
import { storageProblem, updateStorage } from "./indexedDb";
import { isEqual, mergeChanges } from "./merge";
import type { Conforming, WorkSchema } from "./schema";

/** The user's work by key: everything that a reload or a work file restores. */
export type Work = Record<string, object>;

export interface Binding<T> {
  value: T;
  onChange(value: T): void;
}

export interface Store<T extends object> {
  readonly initial: T;
  readonly value: T;
  set(changes: Partial<T>): void;
  /** The props that connect an input to one member. */
  bind<K extends keyof T>(member: K): Binding<T[K]>;
}

interface Part {
  initial: object;
  state: Signal<object>;
  /** The value when this tab last agreed with IndexedDB. */
  base: object;
  fillDefaults(value: object | undefined): object;
}

const RESTORE_TIMEOUT_MS = 3000;
const parts = new Map<string, Part>();
const pendingKeys = new Set<string>();
const otherTabs = new BroadcastChannel("dosedesk-work");
let lastSynchronisation = Promise.resolve();

otherTabs.onmessage = ({ data: keys }: MessageEvent<string[]>) => synchroniseKeys(keys);
// A page in the back/forward cache receives no messages.
addEventListener("pageshow", (event) => event.persisted && synchroniseKeys());

/**
 * Declares a part of the work. schema.ts lists its persisted names.
 * A member that stored work lacks takes its initial value; `fillNested` does that at lower levels.
 */
export function stored<T extends object, Key extends keyof WorkSchema>(
  key: Key,
  initial: Conforming<Key, T>,
  fillNested: (value: T) => T = (value) => value,
): Store<T> {
  const state = signal<T>(initial);
  const fillDefaults = (value?: object) => (value ? fillNested({ ...initial, ...value }) : initial);
  parts.set(key, { initial, state, base: initial, fillDefaults });
  const set = (changes: Partial<T>) => {
    state.value = { ...state.peek(), ...changes };
    void synchroniseKeys([key]);
  };
  return {
    initial,
    get value() {
      return state.value;
    },
    set,
    bind: (member) => ({
      value: state.value[member],
      onChange: (value) => set({ [member]: value } as unknown as Partial<T>),
    }),
  };
}

/** Returns the parts that differ from a first visit's. */
export function getWork(): Work {
  const changed = [...parts].filter(([, { initial, state }]) => !isEqual(state.peek(), initial));
  return Object.fromEntries(changed.map(([key, { state }]) => [key, state.peek()]));
}

/** Replaces all work. `{}` clears it. */
export function replaceWork(work: Work): void {
  updateParts((key, part) => part.fillDefaults(work[key]));
}

/** Reverts the changes from `before` to `after`, and keeps other changes made since. */
export function revertWork(before: Work, after: Work): void {
  updateParts((key, { initial, state }) =>
    mergeChanges(after[key] ?? initial, before[key] ?? initial, state.peek()),
  );
}

function updateParts(getValue: (key: string, part: Part) => object): void {
  batch(() => {
    for (const [key, part] of parts) part.state.value = getValue(key, part);
  });
  void synchroniseKeys();
}

/** Loads all stored work. The page does not wait long for slow storage, which merges in later. */
export function restoreWork(): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      storageProblem.value = "denied";
      resolve();
    }, RESTORE_TIMEOUT_MS);
    void synchroniseKeys().then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** Merges `keys` both ways. Transactions run in turn, and parts that change together share one. */
function synchroniseKeys(keys: Iterable<string> = parts.keys()): Promise<void> {
  for (const key of keys) if (parts.has(key)) pendingKeys.add(key);
  lastSynchronisation = lastSynchronisation.then(synchronisePendingKeys);
  return lastSynchronisation;
}

async function synchronisePendingKeys(): Promise<void> {
  const keys = [...pendingKeys];
  if (keys.length === 0) return;
  pendingKeys.clear();
  const merges: Array<{ part: Part; ours: object; merged: object }> = [];
  const writtenKeys: string[] = [];
  const isCommitted = await updateStorage(keys, (key, storedValue) => {
    const part = parts.get(key) as Part;
    const [ours, theirs] = [part.state.peek(), part.fillDefaults(storedValue)];
    const merged = mergeChanges(part.base, ours, theirs);
    merges.push({ part, ours, merged });
    if (isEqual(merged, theirs)) return storedValue;
    writtenKeys.push(key);
    return isEqual(merged, part.initial) ? undefined : merged;
  });
  if (!isCommitted) {
    for (const key of keys) pendingKeys.add(key); // The next change retries them.
    return;
  }
  batch(() => {
    for (const { part, ours, merged } of merges) {
      part.base = merged;
      // The user may have typed on during the transaction.
      part.state.value = mergeChanges(ours, part.state.peek(), merged);
    }
  });
  if (writtenKeys.length > 0) otherTabs.postMessage(writtenKeys);
}
