import type { PyodideAPI } from "pyodide";

const FILE_SIGNATURE = 0x04034b50;
const HEADER_BYTES = 30;

/**
 * Unpacks a zip of stored files into Python's file system, without copying their content.
 * Python's zipfile would have to be imported first, and is needed to unpack its own library.
 */
export function unpackArchive(FS: PyodideAPI["FS"], zip: ArrayBuffer, directory: string): void {
  const view = new DataView(zip);
  const decoder = new TextDecoder();
  let lastParent = "";
  for (let offset = 0; view.getUint32(offset, true) === FILE_SIGNATURE;) {
    const size = view.getUint32(offset + 18, true);
    const nameBytes = view.getUint16(offset + 26, true);
    const start = offset + HEADER_BYTES + nameBytes + view.getUint16(offset + 28, true);
    const path = `${directory}/${decoder.decode(new Uint8Array(zip, offset + HEADER_BYTES, nameBytes))}`;
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (parent !== lastParent) FS.mkdirTree(parent);
    lastParent = parent;
    FS.writeFile(path, new Uint8Array(zip, start, size), { canOwn: true } as object);
    offset = start + size;
  }
}
