/** Reading, identifying and naming the files that the user adds. */

import { readFile } from "../../components/FileInput";
import { MAX_FILE_BYTES, type File as UserFile } from "../../generated/api";

/** Whether one name starts with the other's stem, as dose.mhd, dose.raw and dose-Uncertainty.raw. */
export function isCompanionName(first: string, second: string): boolean {
  const [shorter = "", longer = ""] = [first, second]
    .map((name) => name.replace(/\.[^./]*$/, ""))
    .sort((a, b) => a.length - b.length);
  return longer.startsWith(shorter) && /^([-_][a-z]+)?$/i.test(longer.slice(shorter.length));
}

export function findUnusedDirectory(
  usedNames: ReadonlySet<string>,
  files: Array<{ name: string }>,
) {
  let number = 2;
  while (files.some(({ name }) => usedNames.has(`(${number})/${name}`))) number++;
  return `(${number})/`;
}

/** Null where the file cannot be read, or on a plain HTTP page, which has no `crypto.subtle`. */
export async function computeSha256(file: File): Promise<string | null> {
  const digest = await file
    .arrayBuffer()
    .then((bytes) => crypto.subtle.digest("SHA-256", bytes))
    .catch(() => null);
  const bytes = digest && [...new Uint8Array(digest)];
  return bytes?.map((byte) => byte.toString(16).padStart(2, "0")).join("") ?? null;
}

/** Rejects an oversized file before it fills the memory. */
export async function readFileWithinLimit(file: File): Promise<UserFile> {
  if (file.size > MAX_FILE_BYTES) {
    const limit = `${MAX_FILE_BYTES / 2 ** 20} MB`;
    throw new Error(`${file.name} is larger than the limit of ${limit} per file.`);
  }
  return readFile(file).catch(() => {
    throw new Error(`${file.name} cannot be read: it was moved or changed. Add it again.`);
  });
}
