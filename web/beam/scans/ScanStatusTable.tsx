import { Table } from "../../components/Table";
import { groupBy } from "../groupBy";
import { formatBeam, formatScanNumbers } from "./scanLabels";
import type { ScanRow } from "./scanRows";

/** A larger group is given by its scans' numbers alone. */
const MAX_LISTED_LABELS = 6;

const describeSetup = ({ scan, summary }: ScanRow) =>
  [scan.machine, formatBeam(scan, summary), scan.detector].filter(Boolean).join(", ");

const describeStatus = ({ status, scan }: ScanRow) =>
  [status.replace(/[^.]$/, "$&."), ...scan.notes].join(" ");

function describeScans(group: ScanRow[]): string {
  const numbers = formatScanNumbers(group.map(({ scan }) => scan.index));
  const labels = group.map(({ label }) => label).join("; ");
  return group.length > MAX_LISTED_LABELS ? numbers : `${numbers}: ${labels}`;
}

function describeDates(group: ScanRow[]): string {
  const dates = [...new Set(group.flatMap(({ scan }) => scan.date ?? []))];
  return dates.length > 2 ? `${dates[0]} … ${dates.at(-1)}` : dates.join(", ");
}

/** One row for the scans of a file that share their set-up and their status. */
export function ScanStatusTable({ title, rows }: { title: string; rows: ScanRow[] }) {
  const groups = groupBy(rows, (row) =>
    [row.scan.file, describeSetup(row), describeStatus(row)].join("\n"),
  );
  return (
    <div class="stacked scan-statuses">
      <Table<[ScanRow, ...ScanRow[]]>
        title={title}
        rows={[...groups.values()]}
        columns={[
          { title: "File", value: ([{ scan }]) => scan.file },
          { title: "Scans", value: describeScans },
          { title: "Beam and detector", value: ([row]) => describeSetup(row) },
          rows.some(({ scan }) => scan.date) && { title: "Date", value: describeDates },
          { title: "Status", value: ([row]) => describeStatus(row) },
        ]}
      />
    </div>
  );
}
