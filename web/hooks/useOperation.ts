import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Input, Operations } from "../generated/api";
import { call, status } from "../runtime/pythonClient";
import { isEqual } from "../work/merge";

export type RequestOf<N extends keyof Operations> = Input<Operations[N]["request"]>;
export type ResultOf<N extends keyof Operations> = Operations[N]["result"];

/**
 * Each report of progress renders the whole view. A shorter job shows no progress bar, which would
 * move the results at each key.
 */
const PROGRESS_INTERVAL_MS = 200;

export interface Computation<Result> {
  /** The last result. It belongs to earlier inputs unless `current` is true. */
  result: Result | null;
  current: boolean;
  /** What is wrong with the present inputs. */
  error: Error | null;
  running: boolean;
  progress: { fraction: number; stage: string } | null;
  run(): void;
  cancel(): void;
}

/** Runs an operation whenever its request changes. A null request runs nothing. */
export function useOperation<N extends keyof Operations>(name: N, request: RequestOf<N> | null) {
  const computation = useComputation(name, request, true);

  // Work that Python's failure interrupted runs again after a restart.
  const failed = status.value.state === "failed";
  useEffect(() => {
    if (!failed && computation.error) computation.run();
  }, [failed]);
  return computation;
}

/** Runs an operation on `run()`. A change of its request cancels it, and outdates its result. */
export function useManualOperation<N extends keyof Operations>(
  name: N,
  request: RequestOf<N> | null,
) {
  return useComputation(name, request, false);
}

function useComputation<N extends keyof Operations>(
  name: N,
  request: RequestOf<N> | null,
  isAutomatic: boolean,
) {
  type Settled = { inputs: unknown; result: ResultOf<N> | null; error: Error | null };
  type Job = { inputs: unknown; isRunning: boolean; progress?: Computation<never>["progress"] };
  const inputs = useStableValue(request);
  const [settled, setSettled] = useState<Settled | null>(null);
  const [job, setJob] = useState<Job | null>(null);
  const controller = useRef<AbortController | null>(null);

  const cancel = () => {
    controller.current?.abort();
    setJob({ inputs, isRunning: false });
  };
  const startJob = () => {
    controller.current?.abort();
    if (inputs === null) return;
    controller.current = new AbortController();
    const { signal } = controller.current;
    const storeOutcome = (result: Settled["result"], error: Error | null) => {
      if (signal.aborted) return;
      setSettled({ inputs, result, error });
      setJob({ inputs, isRunning: false });
    };
    let lastProgressMs = performance.now();
    const onProgress = (progress: Job["progress"]) => {
      if (signal.aborted || performance.now() < lastProgressMs + PROGRESS_INTERVAL_MS) return;
      lastProgressMs = performance.now();
      setJob({ inputs, isRunning: true, progress });
    };
    call(name, inputs, { signal, onProgress }).then(
      (result) => storeOutcome(result, null),
      (error) => storeOutcome(null, error),
    );
  };
  const run = () => {
    setJob({ inputs, isRunning: inputs !== null });
    startJob();
  };
  // A plain effect would first wait for a frame, and setting state here would render twice.
  useLayoutEffect(() => {
    if (isAutomatic) startJob();
    return () => controller.current?.abort();
  }, [name, inputs]);

  const currentJob = job?.inputs === inputs ? job : null;
  const running = currentJob?.isRunning ?? (isAutomatic && inputs !== null);
  const current = settled?.inputs === inputs;
  const computation: Computation<ResultOf<N>> = {
    result: inputs === null ? null : (settled?.result ?? null),
    current: current && settled?.result !== null,
    error: current && !running ? (settled?.error ?? null) : null,
    running,
    progress: currentJob?.progress ?? null,
    run,
    cancel,
  };
  return computation;
}

/** The same object for as long as `value` holds the same data, so that effects can compare it. */
export function useStableValue<T>(value: T): T {
  const kept = useRef(value);
  if (!isEqual(kept.current, value)) kept.current = value;
  return kept.current;
}
