import { Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatFixed } from "../../formatting/numbers";
import {
  type AnalysedScan,
  BEAM_TYPE_LABELS,
  type MetricDescription,
  type ScanAnalysis,
} from "../../generated/api";
import { assignReasonMarks, ReasonNotes } from "../curves/MetricComparisons";
import { downloadAnalysis, listApplicableMetrics } from "./analysisExport";

const SOURCE_SUFFIXES: Record<AnalysedScan["beam_type_source"], string> = {
  metadata: "",
  user: " (set)",
  shape: " (by shape)",
  default: " (assumed)",
};

interface Props {
  title: string;
  result: ScanAnalysis;
  rows: AnalysedScan[];
  flagged: ReadonlySet<number>;
}

export function MetricTable({ title, result, rows, flagged }: Props) {
  if (rows.length === 0) return null;
  const metrics = listApplicableMetrics(result.definitions, rows);
  const getBaselineReason = ({ baseline }: AnalysedScan) =>
    baseline?.scan === null ? baseline.note : undefined;
  const marks = assignReasonMarks(
    rows.flatMap((row) => [getBaselineReason(row), ...metrics.map((m) => row.reasons[m.name])]),
  );
  const renderValue = (row: AnalysedScan, { name, decimals }: MetricDescription) => {
    const [value, reason] = [row.metrics[name], row.reasons[name]];
    if (reason) return <span title={reason}>{marks.get(reason)}</span>;
    const change = row.baseline?.differences[name];
    const isExceeded = row.baseline?.exceeded.includes(name);
    return (
      <span class={isExceeded ? "failed" : undefined}>
        {formatFixed(value, decimals)}
        {change !== undefined && ` (${formatChange(change, decimals)}${isExceeded ? " ✕" : ""})`}
      </span>
    );
  };
  return (
    <div class="stack metrics">
      <Table<AnalysedScan>
        title={title}
        rows={rows}
        csv={() => downloadAnalysis(result, rows, title)}
        columns={[
          {
            title: "Scan",
            show: (row) => (
              <span
                class={flagged.has(row.scan) ? "scan-name failed" : "scan-name"}
                title={row.file}
              >
                {flagged.has(row.scan) && "! "}
                {row.distinct_label} {marks.get(getBaselineReason(row) ?? "")}
              </span>
            ),
          },
          ...metrics.map((metric) => ({
            title: formatTitleWithUnit(metric),
            numeric: true,
            hasHelp: true,
            show: (row: AnalysedScan) => renderValue(row, metric),
          })),
          {
            title: "Beam type",
            hasHelp: true,
            value: (row) => BEAM_TYPE_LABELS[row.beam_type] + SOURCE_SUFFIXES[row.beam_type_source],
          },
        ]}
      />
      {rows[0]?.baseline && <p class="hint">Changes from the baseline are in brackets.</p>}
      <ReasonNotes marks={marks} />
    </div>
  );
}

function formatChange(change: number, decimals: number): string {
  return `${Number(change.toFixed(decimals)) > 0 ? "+" : ""}${formatFixed(change, decimals)}`;
}
