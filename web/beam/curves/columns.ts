import type { Column } from "../../components/Table";
import { formatFixed } from "../../formatting/numbers";

/** Returns a column that shows `decimals` places, exports all of them and links to the glossary. */
export function createDecimalColumn<Row>(
  title: string,
  decimals: number,
  value: (row: Row) => number | null,
): Column<Row> {
  const show = (row: Row) => formatFixed(value(row), decimals);
  return { title, value, show, numeric: true, hasHelp: true };
}
