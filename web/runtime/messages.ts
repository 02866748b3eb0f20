// What the page and the worker say to each other.

export interface Progress {
  fraction: number;
  stage: string;
}

export const START_UP_ASSETS = ["python", "stdlib", "numpy", "dosedesk"] as const;
export type StartUpAsset = (typeof START_UP_ASSETS)[number];

/** Each task gets one `Reply`, and the page sends the next only then. */
export type Task =
  | { kind: "start"; job: number; name: string; request: unknown }
  | { kind: "preload"; job: number }
  | { kind: "step"; job: number }
  | { kind: "cancel"; job: number }
  | { kind: "install"; archive: ArrayBuffer };

/** Made by py/dosedesk/worker.py. */
export type Reply =
  | ({ kind: "progress" } & Progress)
  | { kind: "result"; result: unknown }
  | { kind: "input-error"; message: string; field: string | null }
  | { kind: "missing-module"; module: string }
  | { kind: "internal-error"; message: string; trace: string }
  | { kind: "done" };

export type ToWorker = Task | { kind: "asset"; name: StartUpAsset; content: ArrayBuffer };

export type FromWorker =
  | { kind: "stage"; stage: string }
  | { kind: "working" }
  | { kind: "reply"; reply: Reply; heapBytes: number; durationMs: number }
  | { kind: "crash"; detail: string };

/** The jobs of operations are numbered from 1. */
export const PRELOAD_JOB_ID = 0;
