import { VERSION } from "../generated/api";
import { call } from "../runtime/pythonClient";

export type Cell = string | number | null;

export function downloadFile(name: string, content: string | Uint8Array | Blob): void {
  const url = URL.createObjectURL(new Blob([content as BlobPart]));
  downloadUrl(name, url);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function downloadUrl(name: string, url: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

/** Excel reads a CSV as UTF-8 only if it starts with a byte-order mark. */
export function downloadCsvText(title: string, csv: string): void {
  downloadFile(`${formatFileStem(title)}.csv`, `\uFEFF${csv}`);
}

/**
 * Python writes the CSV, so that one piece of code keeps users' text from becoming a formula.
 * A `caption` goes with the software version into the first row of a last column, `Inputs`.
 */
export async function formatCsv(
  header: string[],
  rows: Cell[][],
  caption?: string,
): Promise<string> {
  const columns = header.map((columnTitle, index) => ({
    title: columnTitle,
    text: rows.map((row) => String(row[index] ?? "")),
  }));
  if (caption) {
    const inputs = `${caption.replaceAll("\n", " ")} · DoseDesk ${VERSION}`;
    columns.push({ title: "Inputs", text: rows.map((_, index) => (index ? "" : inputs)) });
  }
  return (await call("tables.export_csv", { columns })).text;
}

export async function downloadCsv(
  title: string,
  ...table: Parameters<typeof formatCsv>
): Promise<void> {
  downloadCsvText(title, await formatCsv(...table));
}

export function formatFileStem(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["dosedesk"]).join("-").slice(0, 80);
}
