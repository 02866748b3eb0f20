import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { Disclosure } from "../../components/layout/Disclosure";
import type { Property } from "../../components/layout/PropertyList";
import { Table } from "../../components/Table";
import { formatCount } from "../../formatting/numbers";
import type { ColumnChoice, ColumnRole, TableReading } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { InputError } from "../../runtime/pythonClient";
import type { Store } from "../../work/store";
import { buildTableRequest, type MappedTable } from "./mappedTable";
import type { TableInputProps } from "./TableInput";
import { TableInput } from "./TableInput";

interface Props extends TableInputProps<MappedTable> {
  kind: "assay" | "cases";
  /** The error of the operation that reads the table. One about a column expands the columns. */
  error: Error | null;
}

/** A table's input, with the sheet, columns and units that are read, all open to change. */
export function MappedTableInput({ kind, error, ...inputProps }: Props) {
  const { store } = inputProps;
  const table = store.value;
  const request = buildTableRequest(table);
  const { result, current } = useOperation("alpha.inspect_table", request && { ...request, kind });
  const layout = result?.table;
  return (
    <>
      <TableInput {...inputProps} />
      {result && result.sheets.length > 1 && (
        <div class="row">
          <SelectField<string>
            label="Sheet"
            options={layout ? result.sheets : ["", ...result.sheets]}
            value={layout ? (table.sheet ?? layout.sheet ?? "") : ""}
            onChange={(sheet) => store.set({ sheet: sheet || null, columns: [] })}
          />
        </div>
      )}
      {layout && <p class="hint">{formatColumns(layout, result.roles)}</p>}
      {layout && (
        <Disclosure
          title="Change columns and units"
          open={current && error instanceof InputError && Boolean(error.field?.endsWith("columns"))}
        >
          <div class="column-choices">
            <ColumnTable store={store} layout={layout} roles={result.roles} />
          </div>
        </Disclosure>
      )}
      {(table.columns.length > 0 || (table.sheet && !layout)) && (
        <div class="row">
          <button type="button" onClick={() => store.set({ sheet: null, columns: [] })}>
            Reset to the titles
          </button>
        </div>
      )}
    </>
  );
}

function ColumnTable(props: {
  store: Store<MappedTable>;
  layout: TableReading;
  roles: ColumnRole[];
}) {
  const { store, layout, roles } = props;
  const roleLabels = Object.fromEntries(roles.map(({ name, label }) => [name, label]));
  // A choice shows at once, before Python has applied it.
  const rows = layout.columns.map((column, index) => {
    const isUnique = layout.columns.filter(({ title }) => title === column.title).length === 1;
    const key = isUnique ? column.title : `column ${index + 1}`;
    const choice = store.value.columns.find(({ title }) => title === key);
    const role = choice?.role ?? column.role;
    const unit = choice?.unit ?? column.unit;
    const series = choice?.series ?? column.series;
    const setChoice = (changes: Partial<ColumnChoice>) => {
      const others = store.value.columns.filter((other) => other !== choice);
      store.set({ columns: [...others, { title: key, role, unit, series, ...changes }] });
    };
    const options = roles.find(({ name }) => name === role);
    return { ...column, role, unit, series, setChoice, options };
  });
  return (
    <Table
      title="Columns"
      rows={rows}
      csv={false}
      columns={[
        { title: "Column", value: (row) => row.title },
        { title: "First values", value: (row) => row.examples.join("; ") },
        {
          title: "Read as",
          show: ({ title, role, unit, options, question, setChoice }) => (
            <div class="row">
              <SelectField<string>
                isLabelHidden
                label={`Role of ${title}`}
                options={roleLabels}
                value={role}
                onChange={(value) => setChoice({ role: value, unit: null, series: null })}
              />
              {question && (unit || !options?.units.length) && (
                <button type="button" title={question} onClick={() => setChoice({})}>
                  Confirm
                </button>
              )}
            </div>
          ),
        },
        {
          title: "Unit",
          show: ({ title, unit, options, setChoice }) =>
            Boolean(options?.units.length) && (
              <SelectField<string>
                isLabelHidden
                label={`Unit of ${title}`}
                options={[...new Set([unit ?? "", ...(options?.units ?? [])])]}
                value={unit ?? ""}
                onChange={(value) => setChoice({ unit: value })}
              />
            ),
        },
        rows.filter((row) => row.options?.has_series).length > 1 && {
          title: "Series",
          show: ({ title, series, options, setChoice }) =>
            options?.has_series && (
              <TextField
                isLabelHidden
                label={`Series of ${title}`}
                value={series ?? ""}
                onChange={(value) => setChoice({ series: value })}
              />
            ),
        },
      ]}
    />
  );
}

function formatColumns({ columns, row_count }: TableReading, roles: ColumnRole[]): string {
  const groups = roles.flatMap(({ name, label }) => {
    const titles = columns
      .filter(({ role }) => role === name)
      .map(({ title, unit }) => (unit ? `“${title}” in ${unit}` : `“${title}”`));
    return titles.length > 0 ? `${label}: ${titles.join(", ")}.` : [];
  });
  return `Read ${formatCount(row_count, "row")}. ${groups.join(" ").replaceAll(" in fraction", "")}`;
}

/** Returns what a report needs to read the table again in the same way. */
export function listTableProperties(label: string, layout: TableReading): Property[] {
  const columns = layout.columns.map(
    ({ title, role, unit, series }) =>
      `${title} = ${[role, unit, series].filter(Boolean).join(", ")}`,
  );
  const sheet = layout.sheet ? `, sheet ${layout.sheet}` : "";
  return [
    [label, `${layout.file}${sheet}, ${formatCount(layout.row_count, "row")}`],
    [`${label}: columns`, columns.join("; ")],
    [`${label}: SHA-256`, layout.sha256],
  ];
}
