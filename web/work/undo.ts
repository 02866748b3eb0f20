import { signal } from "@preact/signals";
import { route } from "../app/router";
import { isEqual } from "./merge";
import { getWork, revertWork, type Work } from "./store";

interface Step {
  message: string;
  before: Work;
  after: Work;
  /** The section whose work changed. Absent for a change to all work. */
  section: string | undefined;
}

const MAX_STEPS = 20;

/** Destructive changes that can still be undone, oldest first. */
export const undoSteps = signal<Step[]>([]);

/** Runs `change`, and offers to undo what it did to stored work, beside `message`. */
export function applyUndoable(message: string, change: () => unknown, isGlobal = false): void {
  const section = isGlobal ? undefined : route.peek().section;
  const before = getWork();
  const recordStep = () => {
    const after = getWork();
    // The second click of a double click changes nothing, and must not hide the first.
    if (isEqual(before, after)) return;
    undoSteps.value = [...undoSteps.peek(), { message, before, after, section }].slice(-MAX_STEPS);
  };
  const result = change();
  if (result instanceof Promise) void result.finally(recordStep);
  else recordStep();
}

/** Runs `change`, and offers to undo it only with a `message`, which says what it replaced. */
export function applyReplacement(message: string | false | null, change: () => void): void {
  if (message) applyUndoable(message, change);
  else change();
}

export function undoLastStep(): void {
  const step = undoSteps.value.at(-1);
  undoSteps.value = undoSteps.value.slice(0, -1);
  if (step) revertWork(step.before, step.after);
}

export function discardUndoSteps(): void {
  undoSteps.value = [];
}
