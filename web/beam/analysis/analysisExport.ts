import { type Cell, downloadCsv } from "../../formatting/download";
import { formatTitleWithUnit } from "../../formatting/labels";
import type { AnalysedScan, MetricDescription, ScanAnalysis } from "../../generated/api";
import { describeFiles } from "../files/provenance";
import { baseline, measured } from "../files/scanFileStore";

type ExportColumn = [title: string, getCell: (scan: AnalysedScan) => Cell | undefined];

export function describeAnalysisInputs(isComplete = false): string {
  const baselineFiles = describeFiles(baseline, isComplete);
  return `Measured: ${describeFiles(measured, isComplete)}${baselineFiles && `. Baseline: ${baselineFiles}`}`;
}

/** Returns the metrics that apply to any of `scans`. */
export function listApplicableMetrics(definitions: MetricDescription[], scans: AnalysedScan[]) {
  return definitions.filter(({ name }) =>
    scans.some(({ metrics, inapplicable }) => name in metrics && !inapplicable.includes(name)),
  );
}

/** Downloads one row per scan, with its metrics, baseline, reasons, findings and protocol. */
export function downloadAnalysis(result: ScanAnalysis, scans = result.scans, title = "Analysis") {
  const metrics = listApplicableMetrics(result.definitions, scans);
  const baselineColumns: ExportColumn[] = [
    ["Baseline scan", (scan) => scan.baseline?.note],
    ...metrics.map(
      (metric): ExportColumn => [
        `Change in ${formatTitleWithUnit(metric)}`,
        (scan) => scan.baseline?.differences[metric.name],
      ],
    ),
  ];
  const listReasons = ({ reasons }: AnalysedScan) =>
    metrics.flatMap(({ name, label }) => (reasons[name] ? `${label}: ${reasons[name]}` : []));
  const listFindings = ({ scan }: AnalysedScan) =>
    result.findings.flatMap((finding) => (finding.scans.includes(scan) ? finding.message : []));
  const columns: ExportColumn[] = [
    ["Scan", (scan) => scan.distinct_label],
    ["File", (scan) => scan.file],
    ["Beam", (scan) => scan.beam],
    ["Beam type", (scan) => scan.beam_type],
    ["Direction", (scan) => scan.axis],
    ["Field X (mm)", (scan) => scan.field_mm?.[0]],
    ["Field Y (mm)", (scan) => scan.field_mm?.[1]],
    ["Depth (mm)", (scan) => scan.depth_mm],
    ...metrics.map(
      (metric): ExportColumn => [formatTitleWithUnit(metric), (scan) => scan.metrics[metric.name]],
    ),
    ...(scans[0]?.baseline ? baselineColumns : []),
    ["Missing values", (scan) => listReasons(scan).join(" ")],
    ["Findings", (scan) => listFindings(scan).join(" ")],
    ["Protocol", () => result.protocol_label],
    ["Software", () => `DoseDesk ${result.version}`],
  ];
  return downloadCsv(
    title,
    columns.map(([columnTitle]) => columnTitle),
    scans.map((scan) => columns.map(([, getCell]) => getCell(scan) ?? null)),
    describeAnalysisInputs(true),
  );
}
