import { type Lockfile, loadPyodide, type PyodideAPI } from "pyodide";
// @ts-expect-error Pyodide has no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import type { StartUpAsset } from "../messages";
import { unpackArchive } from "./unpack";

const STDLIB = "/lib/python3.14";
const SITE_PACKAGES = `${STDLIB}/site-packages`;
/** Pyodide wants addresses for its files, although it gets them from memory. */
const PLACEHOLDER_URL = "dosedesk://assets/";
const EMPTY_ZIP = Uint8Array.of(0x50, 0x4b, 5, 6, ...new Array(18).fill(0));

/** Starts Python and imports NumPy. Each asset is awaited only when it is needed. */
export async function bootPython(
  receiveAsset: (name: StartUpAsset) => Promise<ArrayBuffer>,
  onStage: (stage: string) => void,
): Promise<PyodideAPI> {
  const [python, stdlib] = [receiveAsset("python"), receiveAsset("stdlib")];
  const [numpy, dosedesk] = [receiveAsset("numpy"), receiveAsset("dosedesk")];
  const compiled = python.then((binary) => WebAssembly.compile(binary));

  // Python fetches nothing. Its standard library is unpacked, which imports faster than a zip.
  const { fetch } = globalThis;
  globalThis.fetch = async () => new Response(EMPTY_ZIP);
  const pyodide = await new Promise<PyodideAPI>((resolve, reject) => {
    WebAssembly.instantiateStreaming = async (_, imports) => {
      const module = await compiled;
      onStage("Starting Python");
      const instantiating = WebAssembly.instantiate(module, imports);
      instantiating.catch(reject); // Pyodide would swallow the error, and never settle.
      return { module, instance: await instantiating };
    };
    compiled.catch(reject);
    loadPyodide({
      createPyodideModule,
      env: { PYTHONPATH: STDLIB },
      indexURL: PLACEHOLDER_URL,
      packageBaseUrl: PLACEHOLDER_URL,
      lockFileContents: { info, packages: {} } as Lockfile,
      fsInit: async (FS) => unpackArchive(FS, await stdlib, STDLIB),
    }).then(resolve, reject);
  });
  globalThis.fetch = fetch;

  onStage("Loading NumPy");
  for (const archive of [numpy, dosedesk]) unpackArchive(pyodide.FS, await archive, SITE_PACKAGES);
  pyodide.pyimport("dosedesk.worker").destroy();
  return pyodide;
}

export function installPackage(pyodide: PyodideAPI, archive: ArrayBuffer): void {
  unpackArchive(pyodide.FS, archive, SITE_PACKAGES);
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}
