import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import { type Cell, downloadCsv } from "../formatting/download";
import { formatCount, formatFixed, formatSignificant } from "../formatting/numbers";
import { GlossaryTerm } from "./HelpLink";
import { FigureCaption } from "./plot/Plot";
import { InReport } from "./Report";

const ROWS_PER_PAGE = 50;

export interface Column<Row> {
  title: string;
  /** The title on screen, where the CSV has a field name. */
  label?: string;
  /** What the CSV holds. A column without it is on screen alone. */
  value?(row: Row): Cell;
  /** What the screen shows, if not the value to four digits. */
  show?(row: Row): ComponentChildren;
  /** Aligned right. By default, a column whose values are numbers is. */
  numeric?: boolean;
  /** Whether the title links to its row of the glossary. */
  hasHelp?: boolean;
}

interface Props<Row> {
  /** Names the table for screen readers, and its CSV file. */
  title: string;
  columns: Array<Column<Row> | false>;
  rows: readonly Row[];
  /** False for no CSV button, or a function that downloads more than `rows`. */
  csv?: false | (() => unknown);
}

export function Table<Row>({ title, rows, csv, ...props }: Props<Row>) {
  const columns = props.columns.filter((column) => column !== false);
  const pageSize = useContext(InReport) ? Math.max(rows.length, 1) : ROWS_PER_PAGE;
  const caption = useContext(FigureCaption);
  const [requestedPage, setPage] = useState(0);
  const page = Math.min(requestedPage, Math.max(Math.ceil(rows.length / pageSize) - 1, 0));
  const shown = rows.slice(page * pageSize, (page + 1) * pageSize);
  const classes = columns.map(({ numeric, value }) =>
    (numeric ?? shown.some((row) => typeof value?.(row) === "number")) ? "numeric" : undefined,
  );
  const exported = columns.filter((column) => column.value);
  const downloadRows = () =>
    downloadCsv(
      title,
      exported.map((column) => column.title),
      rows.map((row) => exported.map((column) => column.value?.(row) ?? null)),
      caption,
    );

  return (
    <div class="table">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="scroll" tabIndex={0} aria-label={title}>
        <table>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index} scope="col" class={classes[index]}>
                  {column.hasHelp ? (
                    <GlossaryTerm label={column.title} />
                  ) : (
                    (column.label ?? column.title)
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, rowIndex) => (
              <tr key={page * pageSize + rowIndex}>
                {columns.map((column, index) => (
                  <td key={index} class={classes[index]} data-title={column.title}>
                    {column.show ? column.show(row) : formatCell(column.value?.(row))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <div class="tools">
        {rows.length > pageSize && <Pager page={page} rows={rows.length} onPage={setPage} />}
        {csv !== false && (
          <button
            type="button"
            aria-label={`Download ${title} as CSV`}
            onClick={csv ?? downloadRows}
          >
            CSV
          </button>
        )}
      </div>
    </div>
  );
}

/** Rows that are already text, under their header. */
export function createTextColumns(header: readonly string[]): Array<Column<readonly string[]>> {
  return header.map((title, index) => ({ title, value: (row) => row[index] ?? "" }));
}

function Pager({ page, rows, onPage }: { page: number; rows: number; onPage(page: number): void }) {
  const end = Math.min((page + 1) * ROWS_PER_PAGE, rows);
  return (
    <>
      <span>
        {formatFixed(page * ROWS_PER_PAGE + 1, 0)}–{formatFixed(end, 0)} of{" "}
        {formatCount(rows, "row")}
      </span>
      <button type="button" disabled={page === 0} onClick={() => onPage(page - 1)}>
        Previous
      </button>
      <button type="button" disabled={end === rows} onClick={() => onPage(page + 1)}>
        Next
      </button>
    </>
  );
}

function formatCell(cell: Cell | undefined): string {
  return typeof cell === "string" ? cell : formatSignificant(cell);
}
