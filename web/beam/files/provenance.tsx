/** The files and typed settings behind a result, for its report and its exports. */

import { Panel } from "../../components/layout/Panel";
import { Table } from "../../components/Table";
import { formatCount } from "../../formatting/numbers";
import type { Scan, ScanFile } from "../../generated/api";
import { groupBy } from "../groupBy";
import { formatScanNumbers } from "../scans/scanLabels";
import type { ScanFileStore } from "./scanFileStore";

/** An image's caption has room for this many files, with this many digits of each checksum. */
const MAX_CAPTION_FILES = 8;
const CAPTION_CHECKSUM_LENGTH = 12;

const listFiles = (store: ScanFileStore) => store.entries.flatMap(({ file }) => file ?? []);

export function FileChecksums({ title, store }: { title: string; store: ScanFileStore }) {
  if (store.entries.length === 0) return null;
  return (
    <Panel title={title}>
      <Table
        title={title}
        rows={listFiles(store)}
        columns={[
          { title: "File", value: (file) => file.name },
          { title: "Read as", value: describeFormat },
          { title: "Settings", value: (file) => formatTypedSettings(store, file.name) },
          { title: "SHA-256", show: (file) => <code>{file.sha256}</code> },
        ]}
      />
    </Panel>
  );
}

/** Returns each file's name, checksum and settings. `isComplete` is for a CSV, which has room. */
export function describeFiles(store: ScanFileStore, isComplete = false): string {
  const files = listFiles(store).filter(({ error }) => !error);
  const listed = isComplete ? files : files.slice(0, MAX_CAPTION_FILES);
  const parts = listed.map((file) => describeFile(store, file));
  const omittedCount = files.length - listed.length;
  if (omittedCount > 0) parts.push(`${formatCount(omittedCount, "more file")}: see the report`);
  return parts.join(", ");
}

/** Returns a scan's number, with its file's name and checksum and the settings that apply to it. */
export function describeScanSource(store: ScanFileStore, scan: Scan | undefined): string {
  const file = store.entries.find(({ name }) => name === scan?.file)?.file;
  return scan && file ? `scan ${scan.index + 1} of ${describeFile(store, file, scan.index)}` : "";
}

function describeFile(store: ScanFileStore, { name, sha256 }: ScanFile, scanIndex?: number) {
  const checksum = `SHA-256 ${sha256.slice(0, CAPTION_CHECKSUM_LENGTH)}…`;
  const details = [checksum, formatTypedSettings(store, name, scanIndex)];
  return `${name} (${details.filter(Boolean).join("; ")})`;
}

function describeFormat(file: ScanFile): string {
  const parts = [
    file.companion_of ? `Part of ${file.companion_of}.` : `${file.format}.`,
    file.grid?.summary,
    ...(file.layouts ?? []).map(({ summary }) => summary),
    ...file.warnings,
  ];
  return file.error ?? parts.join(" ");
}

/** Returns text such as "ssd_mm = 900; scans 2–4: use = no", for all scans or for `scanIndex`. */
function formatTypedSettings(store: ScanFileStore, name: string, scanIndex?: number): string {
  const assignments = store.settingsRecords
    .filter(({ file, scan }) => file === name && [null, scanIndex ?? scan].includes(scan))
    .flatMap(({ scan, typed }) =>
      Object.entries(typed).flatMap(([key, text]) => (text ? { scan, key, text } : [])),
    );
  const groups = groupBy(assignments, ({ scan, key, text }) => [scan === null, key, text].join());
  return [...groups.values()]
    .map((group) => {
      const indices = group.flatMap(({ scan }) => scan ?? []);
      const scope = indices.length > 0 ? `${formatScanNumbers(indices)}: ` : "";
      return `${scope}${group[0].key} = ${group[0].text}`;
    })
    .join("; ");
}
