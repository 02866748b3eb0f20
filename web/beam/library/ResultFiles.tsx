import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { Disclosure } from "../../components/layout/Disclosure";
import { Notice, Notices } from "../../components/Notice";
import { Table } from "../../components/Table";
import { formatCount } from "../../formatting/numbers";
import { InputError } from "../../runtime/pythonClient";
import { formatGridPlacement, GRID_NAMES, GridFields } from "../files/GridFields";
import {
  type Bind,
  findMissingMetadata,
  MetadataFields,
  type MetadataName,
} from "../files/MetadataFields";
import type { ReadState } from "../files/useScanFiles";
import { type ListedFile, runResults, runTable } from "./runFiles";

const MAX_LISTED = 3;

const bindSetting: Bind = (name) => ({
  value: runTable.value.typed[name] ?? "",
  onChange: (text) => runTable.set({ typed: { ...runTable.value.typed, [name]: text } }),
});

/** Why a listed file gives no curves, or null if it does or is waiting to be read. */
export function describeFileProblem(
  { path, entry, isUnfinished }: ListedFile,
  reading: ReadState,
): string | null {
  if (isUnfinished) return `${path} is unfinished: its job is running, or failed.`;
  if (!entry) return `${path} is missing, or cannot be told from another file of that name.`;
  return reading.getError(entry.name)?.message ?? entry.file?.error ?? null;
}

/** Returns the distinct alignments of the 3-D doses among `files`, as sentences. */
export function listGridPlacements(files: ListedFile[]): string[] {
  const grids = files.flatMap(({ entry }) => entry?.file?.grid ?? []);
  return [...new Set(grids.map(formatGridPlacement))];
}

/** The progress of reading the listed files, their problems, and their missing metadata. */
export function ResultFiles({ files, reading }: { files: ListedFile[]; reading: ReadState }) {
  const entries = files.flatMap(({ entry }) => entry ?? []);
  const scans = entries.flatMap((entry) => entry.scans);
  const grids = entries.flatMap(({ file }) => file?.grid ?? []);
  const placements = listGridPlacements(files);
  const settingsError = entries
    .map(({ name }) => reading.getError(name))
    .find((error) => error instanceof InputError);
  const problems = settingsError
    ? []
    : files.flatMap((file) => describeFileProblem(file, reading) ?? []);
  const { typed } = runTable.value;
  const missingNames = [
    ...entries.flatMap(({ file }) => file?.asks ?? []),
    ...findMissingMetadata(entries),
    ...(scans.some((scan) => !scan.ssd_mm) ? ["ssd_mm"] : []),
  ];
  const names = (["unit", "field_unit", "field_mm", "depth_mm", "ssd_mm"] as MetadataName[]).filter(
    (name) => missingNames.includes(name) || name in typed,
  );
  const hasGrids = grids.length > 0 || GRID_NAMES.some((key) => key in typed);
  const doneCount = entries.length - reading.waitingCount + (reading.progress?.fraction ?? 0);

  return (
    <>
      {reading.waitingCount > 0 && (
        <div class="progress">
          <progress value={doneCount / entries.length} aria-label="Reading" />
          <span>{formatCount(reading.waitingCount, "file")} left to read</span>
        </div>
      )}
      {entries.length > 0 ? (
        <Notices
          kind="error"
          messages={truncateList(problems, "files are missing or unreadable; all are listed below")}
        />
      ) : (
        <Notice kind={runResults.entries.length > 0 ? "error" : "info"}>
          None of the listed files, such as {files[0]?.path}, has been added. Add them to build.
        </Notice>
      )}
      {grids.length > 0 && (
        <Notice kind={placements.length > 1 ? "warning" : "info"}>
          {placements.length > 1
            ? "The 3-D doses are aligned differently. "
            : "Every 3-D dose is aligned alike. "}
          {truncateList(placements, "placements").join(" ")} Check this, and change what is wrong.
        </Notice>
      )}
      {(names.length > 0 || hasGrids) && (
        <div class="row options">
          <span>Defaults for all files:</span>
          <FieldErrorProvider errors={[settingsError ?? null]}>
            <MetadataFields names={names} bind={bindSetting} />
            {hasGrids && <GridFields grid={grids[0] ?? null} bind={bindSetting} />}
          </FieldErrorProvider>
        </div>
      )}
      <Disclosure
        title={`${formatCount(files.length, "listed file")}, ${formatCount(scans.length, "curve")} read`}
      >
        <FileTable files={files} describeProblem={(file) => describeFileProblem(file, reading)} />
      </Disclosure>
    </>
  );
}

export function FileTable(props: {
  files: ListedFile[];
  describeProblem?(file: ListedFile): string | null;
}) {
  const describeFormat = ({ entry }: ListedFile) =>
    [entry?.file?.format, ...(entry?.file?.warnings ?? [])].join(" ");
  return (
    <Table
      title="Listed files"
      rows={props.files}
      columns={[
        { title: "File", value: (file) => file.path },
        { title: "Curves", numeric: true, value: ({ entry }) => String(entry?.scans.length ?? 0) },
        {
          title: "Read as",
          value: (file) => props.describeProblem?.(file) ?? describeFormat(file),
        },
        {
          title: "SHA-256",
          value: ({ entry }) => entry?.file?.sha256 ?? "",
          show: ({ entry }) => <code>{entry?.file?.sha256}</code>,
        },
      ]}
    />
  );
}

export function truncateList(sentences: string[], noun: string): string[] {
  const hiddenCount = sentences.length - MAX_LISTED;
  return hiddenCount > 1
    ? [...sentences.slice(0, MAX_LISTED), `${hiddenCount} more ${noun}.`]
    : sentences;
}
