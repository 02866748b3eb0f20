import { useState } from "preact/hooks";
import { formatCount } from "../../formatting/numbers";
import type { Scan } from "../../generated/api";
import { applyUndoable } from "../../work/undo";
import { type Bind, MetadataFields } from "../files/MetadataFields";
import type { TypedSettings } from "../files/scanFileStore";
import { EDITABLE_METADATA, TrimFields } from "./ScanDetails";
import { updateScans } from "./scanSelection";

const BLANK_SETTINGS = Object.fromEntries(
  [...EDITABLE_METADATA, "from_mm", "to_mm"].map((name) => [name, ""]),
);

/** Sets metadata and trims on many `scans` in one undoable step. Blank inputs change nothing. */
export function BulkEditor({ scans }: { scans: Scan[] }) {
  const [draft, setDraft] = useState<TypedSettings>({});
  const bind: Bind = (name) => ({
    value: draft[name] ?? "",
    onChange: (text) => setDraft({ ...draft, [name]: text }),
  });
  const changes = Object.entries(draft).filter(([, text]) => text?.trim());
  const scanCount = formatCount(scans.length, "scan");
  const applyChanges = (verb: string, settings: TypedSettings) => {
    applyUndoable(`${verb} ${scanCount}.`, () => updateScans(scans, settings));
    setDraft({});
  };
  return (
    <fieldset class="stack bulk-editor" aria-label="Changes to the shown scans">
      <div class="row options">
        <MetadataFields names={EDITABLE_METADATA} bind={bind} blankLabel="No change" />
        <TrimFields bind={bind} />
      </div>
      <div class="row">
        <button
          type="button"
          class="primary"
          disabled={changes.length === 0 || scans.length === 0}
          onClick={() => applyChanges("Changed", Object.fromEntries(changes))}
        >
          Apply to {scanCount}
        </button>
        <button type="button" onClick={() => applyChanges("Reset", BLANK_SETTINGS)}>
          Reset to the files' values
        </button>
      </div>
    </fieldset>
  );
}
