/** Scan files, with the settings that the user typed for them and the scans that Python read. */

import { batch, computed, signal } from "@preact/signals";
import { readFile } from "../../components/FileInput";
import { formatCount } from "../../formatting/numbers";
import type { Scan, ScanFile, ScanSummary, File as UserFile } from "../../generated/api";
import { isEqual } from "../../work/merge";
import type { ScanFileKey } from "../../work/schema";
import { stored } from "../../work/store";
import { applyReplacement, applyUndoable } from "../../work/undo";
import {
  computeSha256,
  findUnusedDirectory,
  isCompanionName,
  readFileWithinLimit,
} from "./fileAccess";

/** Of a larger file only the scans are stored: a 3-D dose would dominate the saved work. */
const MAX_STORED_BYTES = 8 * 2 ** 20;

/** Input text by the name of its setting. */
export type TypedSettings = Readonly<Partial<Record<string, string>>>;

/** A file's name, and a scan's index or null for the whole file. */
export type SettingsTarget = readonly [file: string, scan: number | null];

export interface FileEntry {
  /** Distinguishes it from an earlier file of the same name. */
  id: number;
  name: string;
  size: number;
  /** The cache key of `file` and `scans`: JSON of the version, `id`, settings and companions. */
  readFor: string | null;
  file: ScanFile | null;
  scans: Scan[];
  /** One per scan. Work saved by version 0.1.0 has none. */
  summaries?: ScanSummary[];
  /** Of an entry that was updated without the file's content: the entry as it is stored. */
  original?: FileEntry;
}

interface SettingsRecord {
  file: string;
  scan: number | null;
  typed: TypedSettings;
}

type AddedFile = { name: string; source: File | UserFile };

export type ScanFileStore = ReturnType<typeof createScanFileStore>;

/**
 * Declares the stored parts `key`.contents, .readings and .typed.
 * A new file whose name is in use replaces the old one, or with `keep-both` goes in a directory.
 */
export function createScanFileStore(
  key: ScanFileKey,
  maxStoredBytes = MAX_STORED_BYTES,
  onNameConflict: "keep-both" | "replace" = "keep-both",
) {
  const contents = stored(`${key}.contents`, { files: [] as UserFile[] });
  const readings = stored(`${key}.readings`, { entries: [] as FileEntry[] });
  const settings = stored(`${key}.typed`, { notes: [] as SettingsRecord[] });
  // Both maps are by entry id, and last for this visit. They outlive a removal, for Undo.
  const largeFiles = signal<ReadonlyMap<number, File>>(new Map());
  const restoredEntries = signal<ReadonlyMap<number, FileEntry>>(new Map());
  const entries = computed(() =>
    readings.value.entries.map((entry) => {
      const restored = restoredEntries.value.get(entry.id);
      return restored?.original?.readFor === entry.readFor ? restored : entry;
    }),
  );
  const scans = computed(() => entries.value.flatMap((entry) => entry.scans));
  const summaries = computed(() =>
    entries.value.flatMap((entry) => entry.summaries ?? entry.scans.map(createPlaceholderSummary)),
  );
  const settingsByTarget = computed(
    () => new Map(settings.value.notes.map((record) => [getTargetKey(record), record])),
  );
  const findContent = (name: string) => contents.value.files.find((file) => file.name === name);

  function deleteFiles(names: ReadonlySet<string>): void {
    batch(() => {
      contents.set({ files: contents.value.files.filter(({ name }) => !names.has(name)) });
      readings.set({ entries: readings.value.entries.filter(({ name }) => !names.has(name)) });
      settings.set({ notes: settings.value.notes.filter(({ file }) => !names.has(file)) });
    });
  }

  async function hasSameContent(entry: FileEntry, source: File | UserFile): Promise<boolean> {
    if (entry.size !== getSize(source)) return false;
    if (!(source instanceof File)) return isEqual(findContent(entry.name)?.content, source.content);
    return entry.file !== null && entry.file.sha256 === (await computeSha256(source));
  }

  /** `reattached` are entries whose large file was added again, so that it can be read again. */
  function insertFiles(files: readonly AddedFile[], reattached: ReadonlyMap<number, File>): void {
    const newEntries: FileEntry[] = [];
    const newContents: UserFile[] = [];
    const sources = new Map([...largeFiles.value, ...reattached]);
    for (const { name, source } of files) {
      const id = Math.random();
      if (source instanceof File) sources.set(id, source);
      else newContents.push({ name, content: source.content });
      newEntries.push({ id, name, size: getSize(source), readFor: null, file: null, scans: [] });
    }
    batch(() => {
      deleteFiles(new Set(files.map(({ name }) => name)));
      contents.set({ files: [...contents.value.files, ...newContents] });
      readings.set({ entries: [...readings.value.entries, ...newEntries] });
      largeFiles.value = sources;
      restoredEntries.value = new Map(
        [...restoredEntries.value].filter(([id]) => !reattached.has(id)),
      );
    });
  }

  return {
    get entries(): FileEntry[] {
      return entries.value;
    },
    get scans(): Scan[] {
      return scans.value;
    },
    /** One per scan. */
    get summaries(): ScanSummary[] {
      return summaries.value;
    },
    get settingsRecords(): SettingsRecord[] {
      return settings.value.notes;
    },
    /** Changes whenever files are added, even ones that were listed already. */
    get revision(): unknown {
      return largeFiles.value;
    },

    /** Removes files with their settings, undoably. */
    removeFiles(names: readonly string[]): void {
      applyUndoable(`Removed ${formatFileNames(names)}.`, () => deleteFiles(new Set(names)));
    },

    /** Removes all files, as a part of the caller's own undoable step. */
    clearFiles(): void {
      deleteFiles(new Set(entries.value.map(({ name }) => name)));
    },

    /** Adds files. One that is listed already, with the same content, keeps its settings. */
    async addFiles(files: ReadonlyArray<File | UserFile>): Promise<void> {
      // A file that cannot be read now is tried again, and its error shown, when it is parsed.
      const sources = await Promise.all(
        files.map((file) =>
          file instanceof File && file.size <= maxStoredBytes
            ? readFile(file).catch(() => file)
            : file,
        ),
      );
      const unchanged = new Map<File | UserFile, FileEntry>();
      const conflicts: string[] = [];
      for (const source of sources) {
        const entry = entries.value.find(({ name }) => name === source.name);
        if (entry && (await hasSameContent(entry, source))) unchanged.set(source, entry);
        else if (entry) conflicts.push(source.name);
      }
      const keepsBoth = onNameConflict === "keep-both";
      const usedNames = new Set(entries.value.map(({ name }) => name));
      const directory = findUnusedDirectory(usedNames, sources);
      const added = new Map<string, AddedFile>();
      const reattached = new Map<number, File>();
      for (const source of sources) {
        // Headers are often identical between runs, and must stay with their own voxel data.
        const isMoved = keepsBoth && conflicts.some((name) => isCompanionName(name, source.name));
        const entry = isMoved ? undefined : unchanged.get(source);
        if (entry && source instanceof File) reattached.set(entry.id, source);
        if (entry) continue;
        let name = isMoved ? directory + source.name : source.name;
        if (added.has(name)) name = findUnusedDirectory(usedNames, [source]) + source.name;
        usedNames.add(name);
        added.set(name, { name, source });
      }
      const isReplacing = !keepsBoth && conflicts.length > 0;
      applyReplacement(isReplacing && `Replaced ${formatFileNames(conflicts)}.`, () =>
        insertFiles([...added.values()], reattached),
      );
    },

    async loadContent({ id, name }: FileEntry): Promise<UserFile> {
      const file = findContent(name);
      if (file) return file;
      const largeFile = largeFiles.value.get(id);
      if (!largeFile) throw new Error(`${name} is too large to keep between visits; add it again.`);
      return { ...(await readFileWithinLimit(largeFile)), name };
    },

    /** Takes Python's results. Those with an `original` are not stored, so it is never degraded. */
    saveResults(results: readonly FileEntry[]): void {
      const read = new Map(results.flatMap((entry) => (entry.original ? [] : [[entry.id, entry]])));
      const restored = new Map(restoredEntries.value);
      for (const entry of results) {
        if (entry.original) restored.set(entry.id, entry);
        else restored.delete(entry.id);
      }
      batch(() => {
        restoredEntries.value = restored;
        if (read.size === 0) return;
        readings.set({ entries: readings.value.entries.map((old) => read.get(old.id) ?? old) });
      });
    },

    getSettings: (file: string, scan: number | null = null): TypedSettings =>
      settingsByTarget.value.get(getTargetKey({ file, scan }))?.typed ?? {},

    updateSettings(targets: readonly SettingsTarget[], changes: TypedSettings): void {
      const records = new Map(settingsByTarget.value);
      for (const [file, scan] of targets) {
        const targetKey = getTargetKey({ file, scan });
        records.set(targetKey, {
          file,
          scan,
          typed: { ...records.get(targetKey)?.typed, ...changes },
        });
      }
      settings.set({ notes: [...records.values()] });
    },
  };
}

/** A placeholder for a scan stored by version 0.1.0, until Python has started. */
function createPlaceholderSummary({ index }: Scan): ScanSummary {
  const label = `scan ${index + 1}`;
  return { label, energy_label: "", energy_unit: "", modifier_label: "", needs: [] };
}

const getTargetKey = ({ file, scan }: Omit<SettingsRecord, "typed">) => `${scan} ${file}`;

const getSize = (file: File | UserFile) => (file instanceof File ? file.size : file.content.length);

const formatFileNames = (names: readonly string[]) =>
  names.length === 1 ? names.join() : formatCount(names.length, "file");

/** The measured scans, which Fit, Compare and Analyse share. */
export const measured = createScanFileStore("beam.measured");
/** What Compare compares them with. */
export const simulated = createScanFileStore("beam.simulated");
/** An earlier set, which Analyse compares them with. */
export const baseline = createScanFileStore("beam.baseline");
