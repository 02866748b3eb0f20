// The tasks that Python performs while the page is idle: see py/dosedesk/preload.py.

import { loadAsset } from "./assets";
import { buildManifest } from "./buildManifest";
import type { Reply, Task } from "./messages";
import { PRELOAD_JOB_ID } from "./messages";

/** `performWhenIdle` sends one short task, once the user and all other jobs have paused. */
export async function preloadOperations(performWhenIdle: (task: Task) => Promise<Reply>) {
  for (const name of buildManifest.latePackages) {
    // If a package cannot be loaded, the first operation that needs it reports why.
    const archive = await loadAsset(name).catch(() => null);
    if (archive) await performWhenIdle({ kind: "install", archive });
  }
  let reply = await performWhenIdle({ kind: "preload", job: PRELOAD_JOB_ID });
  while (reply.kind === "progress")
    reply = await performWhenIdle({ kind: "step", job: PRELOAD_JOB_ID });
  if (reply.kind === "result") performance.mark("python-preloaded");
  else if (reply.kind !== "missing-module") console.error(reply);
}
