import type { ComponentChildren } from "preact";
import type { Computation } from "../hooks/useOperation";
import { status } from "../runtime/pythonClient";
import { errorBesideField } from "./fields/fieldErrors";
import { Notice } from "./Notice";

interface Props<Result> {
  computation: Computation<Result>;
  /** Shown until there is a result. */
  empty?: ComponentChildren;
  children(result: Result): ComponentChildren;
}

/** A computation's progress, error or result. An outdated result never looks current. */
export function OperationResult<Result>({ computation, empty, children }: Props<Result>) {
  const { result, error, running, current } = computation;
  if (error) return <ErrorState error={error} />;
  return (
    <div class="outcome" aria-busy={running}>
      {running && <PendingState computation={computation} />}
      {!running && !result && empty}
      {!running && result && !current && (
        <Notice kind="info" action={["Run again", computation.run]}>
          The inputs have changed, so this result is out of date.
        </Notice>
      )}
      {result && (
        <div class={current ? "stack" : "stack outdated"} inert={!current}>
          {children(result)}
        </div>
      )}
    </div>
  );
}

function ErrorState({ error }: { error: Error }) {
  if (status.value.state === "failed")
    return <p class="empty">No result: Python is not running.</p>;
  if (errorBesideField.value?.error === error) {
    const focusInput = () => document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    return (
      <p class="empty">
        No result: {errorBesideField.value.message}{" "}
        <button type="button" onClick={focusInput}>
          Go to the input
        </button>
      </p>
    );
  }
  return <Notice kind="error">{error.message}</Notice>;
}

function PendingState({ computation }: { computation: Computation<unknown> }) {
  if (computation.progress)
    return <ProgressBar {...computation.progress} onCancel={computation.cancel} />;
  if (computation.result) return null;
  const python = status.value;
  return <p class="empty">{python.state === "loading" ? python.stage : "Computing"}…</p>;
}

export function ProgressBar(props: { fraction: number; stage: string; onCancel(): void }) {
  return (
    <div class="progress">
      <progress value={props.fraction} aria-label="Progress" />
      <span>{props.stage}</span>
      <button type="button" onClick={props.onCancel}>
        Cancel
      </button>
    </div>
  );
}
