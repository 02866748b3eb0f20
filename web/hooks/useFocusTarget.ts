import { useRef } from "preact/hooks";

/** Returns a ref, and a function that focuses its element and scrolls to the top of it. */
export function useFocusTarget<Target extends HTMLElement>() {
  const target = useRef<Target>(null);
  const focusTarget = () => {
    target.current?.focus();
    target.current?.scrollIntoView();
  };
  return [target, focusTarget] as const;
}
