/** The run table, and the result files that it lists. */

import { useMemo } from "preact/hooks";
import {
  CAMPAIGN_MANIFEST_NAME,
  CAMPAIGN_RUN_TABLE_NAME,
  type ScanSettings,
  type File as UserFile,
} from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { applyUndoable } from "../../work/undo";
import { readFileWithinLimit } from "../files/fileAccess";
import { createScanFileStore, type FileEntry, type TypedSettings } from "../files/scanFileStore";
import { parseTypedSettings } from "../files/settings";
import { useScanFiles } from "../files/useScanFiles";
import { groupBy } from "../groupBy";

const RUN_TABLE = /(^|\/)runs[^/]*\.(csv|xlsx)$/i;
const INCOMPLETE_MARKER = /\.incomplete$/;
const NOT_A_RESULT = /\.(egsinp|spectrum|log|lock|out|sh|sbatch|json|zip|npz)$/;

/** Only their curves are stored: the files are read one at a time, and may be gigabytes in all. */
export const runResults = createScanFileStore("beam.runs", 100_000, "replace");
export const runTable = stored("beam.run-table", {
  file: null as UserFile | null,
  typed: {} as TypedSettings,
  campaign: null as UserFile | null,
  /** The columns that are parameters, as typed; empty for those of the plan. */
  parameters: "",
});

export function clearRuns(): void {
  applyUndoable("Removed the runs.", () => {
    runResults.clearFiles();
    runTable.set(runTable.initial);
  });
}

/** Adds result files and, by their names, the run table and the campaign's manifest among them. */
export async function addRunFiles(files: File[]): Promise<void> {
  const tables = files.filter(({ name }) => RUN_TABLE.test(name));
  const table =
    tables.length === 1
      ? tables[0]
      : tables.find(({ name }) => getBaseName(name) === CAMPAIGN_RUN_TABLE_NAME);
  const manifest = files.find(({ name }) => getBaseName(name) === CAMPAIGN_MANIFEST_NAME);
  const results = files.filter((file) => file !== table && !NOT_A_RESULT.test(file.name));
  const file = table && (await readFileWithinLimit(table));
  const campaign = manifest && (await readFileWithinLimit(manifest));
  const oldNames = runResults.entries.map(({ name }) => name);
  const superseded = oldNames.filter((old) => results.some(({ name }) => isSamePath(old, name)));
  // A directory, or a table with its results, is a whole set: no file of another beam may remain.
  const isDirectory = results.some(({ name }) => name.includes("/"));
  const isNewSet = file ? results.length > 0 : isDirectory && superseded.length > 0;
  const insertFiles = async () => {
    await runResults.addFiles(results);
    if (file) runTable.set({ file });
    if (campaign) runTable.set({ campaign });
  };
  if (isNewSet && oldNames.length > 0) {
    return new Promise((resolve, reject) =>
      applyUndoable("Replaced the earlier runs.", () => {
        runResults.clearFiles();
        if (file) runTable.set(runTable.initial);
        return insertFiles().then(resolve, reject);
      }),
    );
  }
  // The store itself replaces a file of exactly the same name.
  const renamed = superseded.filter((old) => !results.some(({ name }) => name === old));
  if (renamed.length > 0 && superseded.length <= results.length) runResults.removeFiles(renamed);
  return insertFiles();
}

export interface ListedFile {
  path: string;
  entry: FileEntry | undefined;
  isUnfinished: boolean;
}

export function useRunFiles() {
  const { file, typed, campaign, parameters } = runTable.value;
  const names = runResults.entries.map(({ name }) => name);
  const table = useOperation(
    "beam.library.table",
    file && {
      file,
      campaign,
      parameters: parameters.split(/[,;]/).filter((name) => name.trim()),
      incomplete_markers: names.filter((name) => INCOMPLETE_MARKER.test(name)),
    },
  );
  const listed = table.current ? table.result : null;
  const rows = useMemo(() => listed?.runs.flatMap((run) => run.files) ?? [], [listed]);
  const namesByPath = useMemo(() => matchPaths(rows, names), [rows, names.join("\n")]);
  const rowsByName = new Map(rows.map((row) => [namesByPath.get(row.file), row]));
  const reading = useScanFiles(runResults, (name) => {
    const row = rowsByName.get(name);
    const stated = Object.entries(row ?? {}).filter(([, value]) => value !== null);
    return row ? { ...parseTypedSettings(typed), ...Object.fromEntries(stated) } : null;
  });
  const entries = new Map(runResults.entries.map((entry) => [entry.name, entry]));
  const locateFile = ({ file: path }: ScanSettings): ListedFile => ({
    path,
    entry: entries.get(namesByPath.get(path) ?? ""),
    isUnfinished: listed?.unfinished_files.includes(path) ?? false,
  });
  const runs = listed?.runs.map((run) => ({ ...run, files: run.files.map(locateFile) })) ?? [];
  return { table, listed, reading, runs };
}

const getBaseName = (path: string) => path.slice(path.lastIndexOf("/") + 1).toLowerCase();
const normalisePath = (path: string) => `/${path.replace(/^(\.{0,2}\/)+/, "")}`.toLowerCase();

/** A dropped directory prefixes a path, and the file picker gives only its last part. */
function isSamePath(first: string, second: string): boolean {
  const [a, b] = [normalisePath(first), normalisePath(second)];
  return a.endsWith(b) || b.endsWith(a);
}

/** Returns the name of the added file for each listed path. An ambiguous path has none. */
function matchPaths(rows: ScanSettings[], names: string[]): Map<string, string> {
  const namesByBase = groupBy(names, getBaseName);
  const pairs = rows.flatMap(({ file }) => {
    const candidates = namesByBase.get(getBaseName(file)) ?? [];
    const similar = candidates.filter((name) => isSamePath(name, file));
    const equal = similar.filter((name) => normalisePath(name) === normalisePath(file));
    const [name, ...others] = equal.length > 0 ? equal : similar;
    return name && others.length === 0 ? [[file, name] as const] : [];
  });
  const pairsByName = groupBy(pairs, ([, name]) => name);
  return new Map(pairs.filter(([, name]) => pairsByName.get(name)?.length === 1));
}
