import { useEffect, useState } from "preact/hooks";
import {
  type Input,
  type Scan,
  type StoredFile,
  type File as UserFile,
  VERSION,
} from "../../generated/api";
import { useStableValue } from "../../hooks/useOperation";
import { call, InputError, type Progress, status } from "../../runtime/pythonClient";
import type { FileEntry, ScanFileStore } from "./scanFileStore";
import { collectSettings, type Settings } from "./settings";

const MAX_BATCH_BYTES = 2 ** 20;
/** A large file is read again only once typing pauses. */
const DEBOUNCE_MS = 400;

export interface ReadState {
  scans: Scan[];
  /** False while a file is waiting to be read, or one of its settings is invalid. */
  isSettled: boolean;
  waitingCount: number;
  progress: Progress | null;
  getError(name: string): Error | null;
}

/**
 * Has Python read each file of `store` that is new, or whose settings or companions have changed.
 * `getDefaults` gives a file's settings below those typed for it, or null to leave it unread.
 */
export function useScanFiles(
  store: ScanFileStore,
  getDefaults: (name: string) => Settings | null = () => ({}),
): ReadState {
  const [errors, setErrors] = useState(new Map<string, Error>());
  const [progress, setProgress] = useState<Progress | null>(null);
  const { entries } = store;
  const entriesByName = new Map(entries.map((entry) => [entry.name, entry]));
  const companionNames = new Set(entries.flatMap(({ file }) => file?.companion_names ?? []));
  const readEntries = entries.filter(({ name }) => getDefaults(name) && !companionNames.has(name));
  const settings = new Map(
    readEntries.map((entry) => [
      entry,
      collectSettings(store, entry.name, getDefaults(entry.name) ?? {}),
    ]),
  );
  const findCompanions = (entry: FileEntry, candidates = entriesByName) =>
    entry.file?.companion_names?.flatMap((name) => candidates.get(name) ?? []) ?? [];
  const getCacheKey = (entry: FileEntry, companions = findCompanions(entry)) =>
    JSON.stringify([VERSION, entry.id, settings.get(entry), ...companions.map(({ id }) => id)]);
  const hasOnlyDefaults = (entry: FileEntry) => settings.get(entry)?.length === 1;

  const stale = readEntries.filter(
    (entry) => !entry.summaries || entry.readFor !== getCacheKey(entry),
  );
  // An invalid default would be rejected for every file.
  const isBlocked = stale.some(
    (entry) => hasOnlyDefaults(entry) && errors.get(getCacheKey(entry)) instanceof InputError,
  );
  const waiting = isBlocked ? [] : stale.filter((entry) => !errors.has(getCacheKey(entry)));
  const currentBatch = selectBatch(waiting, hasOnlyDefaults);
  const cacheKeys = useStableValue(currentBatch.map((entry) => getCacheKey(entry)));

  // Adding a file again, or a restart of Python, is a reason to retry.
  useEffect(() => setErrors(new Map()), [status.value.state, store.revision]);

  async function readBatch(signal: AbortSignal): Promise<void> {
    const sent = new Map<string, FileEntry>();
    const files = new Map<string, UserFile>();
    const storedFiles: Array<Input<StoredFile>> = [];
    for (const entry of currentBatch) {
      const group = [entry, ...findCompanions(entry)];
      try {
        for (const file of await Promise.all(group.map(store.loadContent)))
          files.set(file.name, file);
      } catch (error) {
        const { file, scans, readFor } = entry.original ?? entry;
        if (!file || !readFor) throw error;
        storedFiles.push({ file, scans, settings: JSON.parse(readFor)[2] });
      }
      for (const member of group) sent.set(member.name, member);
    }
    const request = {
      files: [...files.values()],
      stored: storedFiles,
      settings: currentBatch.flatMap((entry) => settings.get(entry) ?? []),
    };
    const result = await call("beam.scans", request, { signal, onProgress: setProgress });
    if (signal.aborted) return;
    store.saveResults(
      result.files.flatMap((file): FileEntry[] => {
        const entry = sent.get(file.name);
        if (!entry) return [];
        const { original = entry, ...identity } = entry;
        const isOwnScan = (_: unknown, index: number) => result.scans[index]?.file === file.name;
        const companions = findCompanions({ ...entry, file }, sent);
        const isCurrent = !file.companion_of && currentBatch.includes(entry);
        return [
          {
            ...identity,
            readFor: isCurrent ? getCacheKey(entry, companions) : null,
            file,
            scans: result.scans.filter(isOwnScan),
            summaries: result.summaries.filter(isOwnScan),
            ...(!files.has(file.name) && { original }),
          },
        ];
      }),
    );
  }

  useEffect(() => {
    if (currentBatch.length === 0) return;
    const controller = new AbortController();
    const recordError = (error: Error) =>
      controller.signal.aborted ||
      setErrors((old) => new Map([...old, ...cacheKeys.map((key) => [key, error] as const)]));
    const isSlowRepeat = currentBatch.some(({ file, size }) => file && size > MAX_BATCH_BYTES);
    const timer = setTimeout(
      () => readBatch(controller.signal).catch(recordError),
      isSlowRepeat ? DEBOUNCE_MS : 0,
    );
    return () => {
      clearTimeout(timer);
      controller.abort();
      setProgress(null);
    };
  }, [cacheKeys]);

  return {
    scans: store.scans,
    isSettled: stale.every((entry) => !entry.file && errors.has(getCacheKey(entry))),
    waitingCount: waiting.length,
    progress,
    getError(name) {
      const entry = stale.find((candidate) => candidate.name === name);
      return (entry && errors.get(getCacheKey(entry))) ?? null;
    },
  };
}

/** Small files are read together. One with typed settings is read alone, so an error is its own. */
function selectBatch(waiting: FileEntry[], hasOnlyDefaults: (entry: FileEntry) => boolean) {
  let bytes = 0;
  const end = waiting.findIndex((entry) => {
    bytes += entry.size;
    return (
      bytes > MAX_BATCH_BYTES || !hasOnlyDefaults(entry) || entry.file?.companion_names?.length
    );
  });
  return end < 0 ? waiting : waiting.slice(0, Math.max(end, 1));
}
