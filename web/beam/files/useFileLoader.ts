import { useState } from "preact/hooks";
import type { File as UserFile } from "../../generated/api";
import { readFileWithinLimit } from "./fileAccess";

/** Wraps handlers of chosen files, and keeps the error of the last one that ran. */
export function useFileLoader() {
  const [error, setError] = useState<Error | null>(null);
  const withFiles = (handle: (files: File[]) => Promise<unknown>) => (files: File[]) =>
    handle(files).then(() => setError(null), setError);
  const withContents = (handle: (files: [UserFile, ...UserFile[]]) => unknown) =>
    withFiles(async (files) => {
      const [first, ...others] = await Promise.all(files.map(readFileWithinLimit));
      if (first) await handle([first, ...others]);
    });
  return { error, withFiles, withContents };
}
