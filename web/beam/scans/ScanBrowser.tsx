import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { Disclosure } from "../../components/layout/Disclosure";
import { formatCount } from "../../formatting/numbers";
import type { Scan } from "../../generated/api";
import { InputError } from "../../runtime/pythonClient";
import type { MeasuredScans } from "../files/useMeasuredScans";
import { BulkEditor } from "./BulkEditor";
import { ScanDetails } from "./ScanDetails";
import { ScanPlot } from "./ScanPlot";
import { ScanTable } from "./ScanTable";
import { compileSearch, FACET_NAMES, FACETS, type FacetName, groupRows } from "./scanFilters";
import { listScanRows, type ScanRow, type ScanStatus } from "./scanRows";
import { isScanSelected, setScansSelected } from "./scanSelection";

interface Props {
  reading: MeasuredScans;
  /** One per scan of `reading`, from the operation that this tab runs. */
  uses: readonly ScanStatus[] | undefined;
  /** False while `uses` belong to earlier inputs. */
  isCurrent: boolean;
  /** The operation's error. One in `choices` is shown beside that scan's input. */
  error: Error | null;
  /** The index of a scan to open with, among those of its field, with the focus on its metadata. */
  editedIndex?: number;
  /** Further inputs for the active scan. */
  children?(scan: Scan, index: number): ComponentChildren;
}

const GROUPINGS: Partial<Record<FacetName | "", string>> = {
  "": "No groups",
  ...Object.fromEntries(FACET_NAMES.map((name) => [name, `Group by ${name}`])),
};

const getScanKey = ({ scan }: ScanRow) => `${scan.index} ${scan.file}`;

/** A list of the measured scans to filter, select and edit, beside a plot of the active one. */
export function ScanBrowser({ reading, uses, isCurrent, error, editedIndex, children }: Props) {
  const rows = listScanRows(reading, uses);
  const editedRow = rows[editedIndex ?? -1];
  const [query, setQuery] = useState("");
  const [filters, setFilters] = useState<Partial<Record<FacetName, string>>>(
    editedRow
      ? { energy: FACETS.energy.getValue(editedRow), field: FACETS.field.getValue(editedRow) }
      : {},
  );
  const [grouping, setGrouping] = useState<FacetName | "">("");
  const [activeKey, setActiveKey] = useState(editedRow ? getScanKey(editedRow) : "");
  const facets = FACET_NAMES.map((name) => {
    const values = [...groupRows(rows, name).keys()];
    return { name, values, value: values.find((value) => value === filters[name]) ?? "" };
  });
  const shownRows = rows
    .filter((row) =>
      facets.every(({ name, value }) => !value || FACETS[name].getValue(row) === value),
    )
    .filter(compileSearch(query));
  const shownScans = shownRows.map(({ scan }) => scan);
  const [firstGroup] = grouping ? groupRows(shownRows, grouping).values() : [shownRows];
  const activeRow = rows.find((row) => getScanKey(row) === activeKey) ?? firstGroup?.[0];

  return (
    <div class="stack scan-browser">
      <div class="row filters" onInput={() => setActiveKey("")}>
        <TextField
          isLabelHidden
          label="Search the scans"
          placeholder="Search"
          value={query}
          onChange={setQuery}
        />
        {facets.map(
          ({ name, values, value }) =>
            values.length > 1 && (
              <SelectField
                key={name}
                isLabelHidden
                label={`Filter by ${name}`}
                options={{
                  "": FACETS[name].allLabel,
                  ...Object.fromEntries(values.map((text) => [text, text])),
                }}
                value={value}
                onChange={(text) => setFilters({ ...filters, [name]: text })}
              />
            ),
        )}
        <SelectField<FacetName | "">
          isLabelHidden
          label="Group the scans"
          options={GROUPINGS}
          value={grouping}
          onChange={setGrouping}
        />
        <span class="tools">
          <button type="button" onClick={() => setScansSelected(shownScans, true)}>
            Include shown
          </button>
          <button type="button" onClick={() => setScansSelected(shownScans, false)}>
            Exclude shown
          </button>
        </span>
      </div>
      <div class="scan-columns">
        <div class="stack">
          <ScanTable
            rows={shownRows}
            grouping={grouping}
            activeRow={activeRow}
            hasFileColumn={rows.some(({ scan }) => scan.file !== rows[0]?.scan.file)}
            isCurrent={isCurrent}
            onActivate={(row) => setActiveKey(getScanKey(row))}
          />
          {shownRows.length === 0 && <p class="empty">No scan matches the filters.</p>}
          {rows.length > 1 && (
            <Disclosure title="Edit all shown scans">
              <BulkEditor scans={shownScans} />
            </Disclosure>
          )}
        </div>
        {activeRow && (
          // An edit may take the scan out of the filtered list; it stays active.
          <div class="stack" onInput={() => setActiveKey(getScanKey(activeRow))}>
            <ScanPlot row={activeRow} others={shownRows} />
            <ScanDetails
              row={activeRow}
              startsEditing={editedRow !== undefined}
              readError={reading.getError(activeRow.scan.file)}
              operationError={error}
            >
              {children?.(activeRow.scan, activeRow.index)}
            </ScanDetails>
          </div>
        )}
      </div>
    </div>
  );
}

/** A `ScanBrowser` that stays folded until a scan needs attention. */
export function FoldedScanBrowser({ title, ...props }: Props & { title: string }) {
  const { reading, error, editedIndex } = props;
  if (reading.scans.length === 0) return null;
  const selectedCount = reading.scans.filter(isScanSelected).length;
  const isScanError =
    error instanceof InputError && /^(choices|adjustments|$)/.test(error.field ?? "");
  return (
    <Disclosure
      title={`${title} (${selectedCount} of ${formatCount(reading.scans.length, "scan")} included)`}
      open={isScanError || selectedCount === 0 || editedIndex !== undefined}
    >
      <ScanBrowser {...props} />
    </Disclosure>
  );
}
