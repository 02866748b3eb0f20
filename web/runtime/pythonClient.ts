// The page's client for Python. Jobs wait here, not in the worker, so that cancelled ones never run.

import { signal } from "@preact/signals";
import type { Input, Operations } from "../generated/api";
import { isEqual } from "../work/merge";
import { loadAsset } from "./assets";
import { buildManifest } from "./buildManifest";
import type { Progress, Reply, Task } from "./messages";
import { preloadOperations } from "./preload";
import { appendRemedy } from "./runtimeErrors";
import { WorkerConnection } from "./workerConnection";

export type { Progress };

export type Status =
  | { state: "loading"; stage: string }
  | { state: "ready" }
  | { state: "failed"; cause: string; remedy: string };

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Input that Python refused. `field` is its path in the request, if one input is the cause. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    message: string,
    readonly field: string | null = null,
  ) {
    super(message);
  }
}

interface Job extends CallOptions {
  id: number;
  name: string;
  request: unknown;
  started: boolean;
  resolve(result: never): void;
  reject(error: unknown): void;
}

const INITIAL_STATUS: Status = { state: "loading", stage: "Loading Python" };

/** Longer than the pauses within typing, which preloading must not delay. */
const IDLE_DELAY_MS = 600;

export const status = signal<Status>(INITIAL_STATUS);

/** In scheduling order. */
const jobs = new Set<Job>();
let lastId = 0;
let isWorkerBusy = false;
let idleTask: { task: Task; resolve(reply: Reply): void } | null = null;
let idleTimer: ReturnType<typeof setTimeout> | undefined;
let lastActivityMs = 0;
let python = launchWorker();

/** Runs an operation. Rejects with an `InputError`, an AbortError, or an Error naming the cause. */
export function call<Name extends keyof Operations>(
  name: Name,
  request: Input<Operations[Name]["request"]>,
  options: CallOptions = {},
): Promise<Operations[Name]["result"]> {
  const onReturn = new AbortController();
  return new Promise<Operations[Name]["result"]>((resolve, reject) => {
    const abort = () => reject(new DOMException("The calculation was cancelled.", "AbortError"));
    const currentStatus = status.peek();
    if (options.signal?.aborted) return abort();
    if (currentStatus.state === "failed") return reject(new Error(currentStatus.cause));
    const precomputed = currentStatus.state === "loading" && findOpeningResult(name, request);
    if (precomputed) return resolve(precomputed.result);
    options.signal?.addEventListener("abort", abort, { signal: onReturn.signal });
    jobs.add({ ...options, id: ++lastId, name, request, started: false, resolve, reject });
    queueMicrotask(runNextJob);
  }).finally(() => onReturn.abort());
}

function findOpeningResult(name: string, request: unknown) {
  return buildManifest.openingResults.find(
    (call) => call.name === name && isEqual(call.request, request),
  );
}

/** Replaces Python with a new one. Calls that were waiting or running are rejected. */
export function restartPython(): void {
  python.stop();
  rejectAll(new Error("Python was restarted."));
  python = launchWorker();
  status.value = INITIAL_STATUS;
}

/** Resolves once Python has started or failed to. Work that would slow its start waits for this. */
export const firstStart = new Promise<void>((resolve) => {
  status.subscribe(({ state }) => state === "loading" || resolve());
});

export const getHeapBytes = () => python.heapBytes;

function launchWorker(): WorkerConnection {
  isWorkerBusy = false;
  idleTask = null;
  const connection = new WorkerConnection({
    onStage(stage) {
      status.value = { state: "loading", stage };
    },
    onReady() {
      lastActivityMs = performance.mark("python-ready").startTime;
      status.value = { state: "ready" };
      runNextJob();
      void preloadOperations((task) => performWhenIdle(task, connection));
    },
    onFailure(failure) {
      rejectAll(failure);
      status.value = { state: "failed", cause: failure.message, remedy: failure.remedy };
    },
  });
  return connection;
}

function rejectAll(error: Error): void {
  for (const job of jobs) job.reject(error);
  jobs.clear();
}

/** New jobs go first, so short ones are answered between the steps of long ones. */
async function runNextJob(): Promise<void> {
  if (isWorkerBusy || status.peek().state !== "ready") return;
  const job = [...jobs].find(({ started }) => !started) ?? [...jobs][0];
  if (!job) return runIdleTask();
  const currentConnection = python;
  isWorkerBusy = true;
  const hasMoreSteps = await runJobStep(job, currentConnection).catch((error) => {
    job.reject(appendRemedy(error));
    return false;
  });
  if (currentConnection !== python) return;
  if (jobs.delete(job) && hasMoreSteps) jobs.add(job);
  lastActivityMs = performance.now();
  isWorkerBusy = false;
  runNextJob();
}

/** Performs the waiting idle task, once the user and Python have both paused. */
async function runIdleTask(): Promise<void> {
  if (!idleTask) return;
  clearTimeout(idleTimer);
  const delayMs = lastActivityMs + IDLE_DELAY_MS - performance.now();
  if (delayMs > 0) {
    idleTimer = setTimeout(runNextJob, delayMs);
    return;
  }
  const { task, resolve } = idleTask;
  idleTask = null;
  isWorkerBusy = true;
  resolve(await python.performTask(task));
  isWorkerBusy = false;
  runNextJob();
}

/** Never settles if `connection` has been replaced. */
function performWhenIdle(task: Task, connection: WorkerConnection): Promise<Reply> {
  return new Promise((resolve) => {
    if (connection !== python) return;
    idleTask = { task, resolve };
    runNextJob();
  });
}

for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, () => (lastActivityMs = performance.now()), { capture: true });
}

/** Takes one step of a job, and says whether it has more. */
async function runJobStep(job: Job, connection: WorkerConnection): Promise<boolean> {
  const { id, name, request, started } = job;
  if (job.signal?.aborted) {
    if (started) await connection.performTask({ kind: "cancel", job: id });
    return false;
  }
  job.started = true;
  const reply = await connection.performTask(
    started ? { kind: "step", job: id } : { kind: "start", job: id, name, request },
  );
  switch (reply.kind) {
    case "progress":
      if (!job.signal?.aborted) job.onProgress?.({ fraction: reply.fraction, stage: reply.stage });
      return true;
    case "missing-module":
      await installPackage(reply.module, connection);
      job.started = false;
      return true;
    case "result":
      job.resolve(reply.result as never);
      return false;
    default:
      throw createReplyError(reply);
  }
}

async function installPackage(module: string, connection: WorkerConnection): Promise<void> {
  if (!buildManifest.latePackages.includes(module)) {
    throw new Error(`Internal error in DoseDesk (no module ${module}).`);
  }
  await connection.performTask({ kind: "install", archive: await loadAsset(module) });
}

function createReplyError(reply: Reply): Error {
  if (reply.kind === "input-error") return new InputError(reply.message, reply.field);
  if (reply.kind !== "internal-error")
    return new Error(`Python gave an unexpected reply: ${reply.kind}.`);
  console.error(reply.trace);
  return new Error(reply.message);
}
