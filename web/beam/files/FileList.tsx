import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { Disclosure } from "../../components/layout/Disclosure";
import { Notice, Notices } from "../../components/Notice";
import { formatCount, formatExact } from "../../formatting/numbers";
import type { ScanSettings } from "../../generated/api";
import { InputError } from "../../runtime/pythonClient";
import { formatFieldSize } from "../scans/scanLabels";
import { formatGridPlacement, GRID_NAMES, GridFields } from "./GridFields";
import { LAYOUT_NAMES, LayoutFields } from "./LayoutFields";
import {
  bindSettings,
  findMissingMetadata,
  MetadataFields,
  type MetadataName,
} from "./MetadataFields";
import type { FileEntry, ScanFileStore, TypedSettings } from "./scanFileStore";
import type { ReadState } from "./useScanFiles";

const MAX_UNFOLDED_FILES = 4;
const METADATA_ORDER: MetadataName[] = [
  ...(["unit", "field_unit", "field_mm", "depth_mm", "axis"] as const),
  ...(["histories", "tally", "sparse", "use_ratio"] as const),
];

/** Each file with its errors and missing metadata. Many that need no attention are folded. */
export function FileList({ store, reading }: { store: ScanFileStore; reading: ReadState }) {
  const companionNames = new Set(store.entries.flatMap(({ file }) => file?.companion_names ?? []));
  const entries = store.entries.filter(({ name }) => !companionNames.has(name));
  const hasRemarks = (entry: FileEntry) =>
    reading.getError(entry.name) ||
    entry.file?.error ||
    entry.file?.grid ||
    entry.file?.warnings.length ||
    listRequestedMetadata(store, entry).length;
  const routine = entries.filter((entry) => !hasRemarks(entry));
  const folded = new Set(routine.length > MAX_UNFOLDED_FILES ? routine : []);
  // Rejected files come first, but one that the user is typing into does not move.
  const rejected = entries.filter(
    ({ name, file }) => file?.error && Object.keys(store.getSettings(name)).length === 0,
  );
  const suggestions = entries.flatMap(({ file }) => file?.suggestion ?? []);
  const renderList = (items: FileEntry[]) => (
    <ul class="files">
      {items.map((entry) => (
        <FileItem
          key={entry.name}
          entry={entry}
          store={store}
          error={reading.getError(entry.name)}
        />
      ))}
    </ul>
  );
  const applySuggestions = () => {
    for (const suggestion of suggestions) applySuggestion(store, suggestion);
  };
  return (
    <>
      {suggestions.length > 1 && (
        <Notice kind="info" action={["Use the file names", applySuggestions]}>
          {suggestions.length} files omit a field size or depth that their names suggest.
        </Notice>
      )}
      {renderList([...new Set([...rejected, ...entries])].filter((entry) => !folded.has(entry)))}
      {folded.size > 0 && (
        <Disclosure
          title={`${folded.size} files${reading.waitingCount > 0 ? "" : " with no remarks"}`}
        >
          {renderList(routine)}
        </Disclosure>
      )}
    </>
  );
}

/**
 * Returns the metadata that a file omits, and the settings that Python's messages say to set.
 * An input stays once it is filled in, so that it can be changed.
 */
function listRequestedMetadata(store: ScanFileStore, entry: FileEntry): MetadataName[] {
  const { file, scans } = entry;
  const missing = [...(file?.asks ?? []), ...findMissingMetadata([entry])];
  const messages = [file?.error, file?.warnings, scans[0]?.notes].join(" ").toLowerCase();
  const typed = store.getSettings(entry.name);
  const hasFieldInTitles = missing.includes("field_unit") && !typed.field_mm;
  const isRequested = (name: MetadataName) =>
    missing.includes(name) ||
    name in typed ||
    messages.includes(`set ${name}`) ||
    (name === "axis" && "depth_mm" in typed);
  return METADATA_ORDER.filter(
    (name) => isRequested(name) && !(name === "field_mm" && hasFieldInTitles),
  );
}

function applySuggestion(store: ScanFileStore, { file, field_mm, depth_mm }: ScanSettings): void {
  const changes: TypedSettings = {
    ...(field_mm && { field_mm: [...new Set(field_mm)].join("×") }),
    ...(depth_mm != null && { depth_mm: String(depth_mm) }),
  };
  store.updateSettings([[file, null]], changes);
}

function FileItem(props: { entry: FileEntry; store: ScanFileStore; error: Error | null }) {
  const { entry, store, error } = props;
  const { name, file } = entry;
  const bind = bindSettings(store, name);
  const typed = store.getSettings(name);
  const isGrid = Boolean(file?.grid) || GRID_NAMES.some((key) => key in typed);
  const layouts = file?.layouts ?? [];
  const hasLayoutSettings =
    LAYOUT_NAMES.some((key) => key in typed) || Boolean(file?.error?.includes("position_columns"));
  const names = listRequestedMetadata(store, entry);
  // These are optional, so they wait until nothing that is required is missing.
  const isComplete = findMissingMetadata([entry]).length === 0;
  const unstatedNames = (["energy_mv", "ssd_mm"] as const).filter(
    (key) => key in typed || (isComplete && entry.scans.some((scan) => scan[key] === null)),
  );
  const hasScanSettings = store.settingsRecords.some(
    (record) => record.file === name && record.scan !== null,
  );
  const isShownBesideField = error instanceof InputError && error.field && !hasScanSettings;
  const message = error ? !isShownBesideField && error.message : file?.error;
  const suggestion = file?.suggestion;
  const companions = store.entries
    .map((other) => other.name)
    .filter((other) => file?.companion_names?.includes(other));
  const description = [
    file?.format,
    file?.format && formatCount(file.scan_count, "scan"),
    companions.length > 0 && `with ${companions.join(", ")}`,
    entry.original && "as stored: add the file again to reread it",
  ];
  return (
    <li aria-label={name}>
      <header>
        <div class="row">
          <strong>{name}</strong>
          <span class="hint">
            {file || error ? description.filter(Boolean).join(", ") : "Reading…"}
          </span>
          <FieldErrorProvider errors={[hasScanSettings ? null : error]}>
            <MetadataFields
              names={[...names, ...(isGrid ? (["ssd_mm"] as const) : unstatedNames)]}
              bind={bind}
            />
          </FieldErrorProvider>
          {suggestion && (
            <button type="button" onClick={() => applySuggestion(store, suggestion)}>
              Use {describeSuggestion(suggestion)}
            </button>
          )}
        </div>
        <span class="tools">
          <button
            type="button"
            aria-label={`Remove ${name}`}
            onClick={() => store.removeFiles([name, ...companions])}
          >
            Remove
          </button>
        </span>
      </header>
      {file?.grid && (
        <p class="hint">{formatGridPlacement(file.grid)} Check this, and change what is wrong:</p>
      )}
      {isGrid && (
        <div class="row">
          <FieldErrorProvider errors={[error]}>
            <GridFields grid={file?.grid ?? null} bind={bind} />
          </FieldErrorProvider>
        </div>
      )}
      {layouts.map(({ summary }) => (
        <p key={summary} class="hint">
          {summary}
        </p>
      ))}
      {(layouts.length > 0 || hasLayoutSettings) && (
        <Disclosure title="Change the columns" open={hasLayoutSettings}>
          <div class="row">
            <LayoutFields layouts={layouts} bind={bind} />
          </div>
        </Disclosure>
      )}
      {message && <Notice kind="error">{message}</Notice>}
      <Notices messages={file?.warnings ?? []} />
    </li>
  );
}

function describeSuggestion({ field_mm, depth_mm }: ScanSettings): string {
  return `${formatFieldSize(field_mm)}${depth_mm ? ` at ${formatExact(depth_mm)} mm` : ""}`.trim();
}
