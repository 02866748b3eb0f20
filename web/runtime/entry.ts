// Python comes first, so that it loads while the app draws.
import { call, getHeapBytes, restartPython, status } from "./pythonClient";
import "../main";

// The entry point for browser tests and benchmarks.
Object.assign(globalThis, { dosedesk: { call, getHeapBytes, restartPython, status } });

// The notice stays if loadErrorHandler.ts has made an alert of it.
document.querySelector("#not-started:not([role])")?.remove();
