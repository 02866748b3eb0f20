import { Notices } from "../../components/Notice";
import { createTextColumns, Table } from "../../components/Table";
import { downloadCsvText } from "../../formatting/download";
import { formatCount } from "../../formatting/numbers";
import type { CaseTable } from "../../generated/api";

const MAX_ERRORS_SHOWN = 5;

interface Props {
  title: string;
  result: Pick<CaseTable, "preview" | "errors" | "warnings" | "row_count" | "csv">;
  /** The first of the errors, such as their count. */
  errorSummary?: string | false;
}

/** The first rows of a computed table of cases, its errors, and the download of all rows. */
export function BatchResults({ title, result, errorSummary }: Props) {
  const [header = [], ...rows] = result.preview;
  const columns = createTextColumns(header);
  // The CSV ends with the column `error`, which would be off screen there.
  const hasErrorColumn = result.errors.length > 0 && header.at(-1) === "error";
  const errorColumns = columns.splice(hasErrorColumn ? -1 : columns.length).map((column) => ({
    ...column,
    show: (row: readonly string[]) => <span class="row-error">{row.at(-1)}</span>,
  }));
  const errors = result.errors.slice(0, MAX_ERRORS_SHOWN);
  const rowCount = formatCount(result.row_count, "row");
  return (
    <>
      <Notices kind="error" messages={errorSummary ? [errorSummary, ...errors] : errors} />
      <Notices messages={result.warnings} />
      <div class="tall-table">
        <Table title={title} columns={[...errorColumns, ...columns]} rows={rows} csv={false} />
      </div>
      <div class="row">
        <button type="button" class="primary" onClick={() => downloadCsvText(title, result.csv)}>
          Download {rowCount} as CSV
        </button>
        {rows.length < result.row_count && (
          <span class="hint">
            The preview has the first {rows.length} of {rowCount}.
          </span>
        )}
      </div>
    </>
  );
}
