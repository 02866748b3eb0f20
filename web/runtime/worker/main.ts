// The worker: starts Python from the assets that the page sends, then does the page's tasks.

import "./no-jspi";
import type { PyodideAPI } from "pyodide";
import type { FromWorker, Reply, StartUpAsset, Task, ToWorker } from "../messages";
import { PRELOAD_JOB_ID } from "../messages";
import { bootPython, installPackage } from "./boot";
import { convertForPage, convertForPython } from "./convert";

const FIRST_SLICE_MS = 50;
/** Shorter, as a new job waits for the slice to end. */
const LATER_SLICE_MS = 20;

export function serveTasks(page: MessagePort): void {
  const postToPage = (message: FromWorker) => page.postMessage(message);
  const postCrash = (error: unknown) =>
    postToPage({ kind: "crash", detail: summariseError(error) });
  let taskStartMs = 0;
  const postReply = (pyodide: PyodideAPI, reply: Reply) => {
    const heapBytes = Reflect.get(pyodide, "_module").HEAP8.length;
    postToPage({ kind: "reply", reply, heapBytes, durationMs: performance.now() - taskStartMs });
  };

  const assetResolvers: Partial<Record<StartUpAsset, (content: ArrayBuffer) => void>> = {};
  const receiveAsset = (name: StartUpAsset) =>
    new Promise<ArrayBuffer>((resolve) => {
      assetResolvers[name] = resolve;
    });

  const booted = bootPython(receiveAsset, (stage) => postToPage({ kind: "stage", stage }));
  booted.then((pyodide) => postReply(pyodide, { kind: "done" }), postCrash);

  addEventListener("unhandledrejection", (event) => postCrash(event.reason));
  page.onmessage = ({ data }: MessageEvent<ToWorker>) => {
    if (data.kind === "asset") return assetResolvers[data.name]?.(data.content);
    taskStartMs = performance.now();
    postToPage({ kind: "working" });
    // Operations report their own errors, so one that is thrown here has broken Python itself.
    booted.then((pyodide) => postReply(pyodide, performTimeSlice(pyodide, data))).catch(postCrash);
  };
}

/** A job takes several steps before it replies: a round trip waits for the page's painting. */
function performTimeSlice(pyodide: PyodideAPI, task: Task): Reply {
  const deadlineMs = performance.now() + (task.kind === "start" ? FIRST_SLICE_MS : LATER_SLICE_MS);
  let reply = performTask(pyodide, task);
  const isUserJob = "job" in task && task.job !== PRELOAD_JOB_ID;
  while (isUserJob && reply.kind === "progress" && performance.now() < deadlineMs) {
    reply = performTask(pyodide, { kind: "step", job: task.job });
  }
  return reply;
}

function performTask(pyodide: PyodideAPI, task: Task): Reply {
  if (task.kind === "install") {
    installPackage(pyodide, task.archive);
    return { kind: "done" };
  }
  const worker = pyodide.pyimport("dosedesk.worker");
  const argument = pyodide.toPy(convertForPython(task));
  const outcome = worker.perform_task(argument);
  const converted = outcome.toJs({ create_pyproxies: false });
  for (const proxy of [worker, argument, outcome]) proxy.destroy();
  return convertForPage(converted) as Reply;
}

/** Of a Python traceback, the last line. */
function summariseError(error: unknown): string {
  const text = String((error as Error | undefined)?.message ?? error);
  return text.trim().split("\n").at(-1) ?? "";
}
