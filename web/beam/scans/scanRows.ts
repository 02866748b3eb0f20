import type { Scan, ScanSummary } from "../../generated/api";
import { measured } from "../files/scanFileStore";
import type { MeasuredScans } from "../files/useMeasuredScans";
import { formatTrim, isScanSelected } from "./scanSelection";

/** Whether an operation used a scan, and any reason or remark. */
export interface ScanStatus {
  used: boolean;
  reason: string;
}

export interface ScanRow {
  scan: Scan;
  summary: ScanSummary;
  label: string;
  /** In the list of all scans, which requests refer to. */
  index: number;
  isSelected: boolean;
  /** Null until Python has answered. */
  isUsed: boolean | null;
  /** Such as "Used from 10 mm". `status` adds the `reason` to it. */
  usage: string;
  status: string;
  reason: string;
}

/** Returns each measured scan with its label and status, as the list and the reports show them. */
export function listScanRows(reading: MeasuredScans, uses: readonly ScanStatus[] = []): ScanRow[] {
  return reading.scans.map((scan, index) => {
    const { used: isUsed = null, reason = "" } = uses[index] ?? {};
    const state = isUsed === null ? "" : isUsed ? "Used" : "Unused";
    const trim = isUsed === false ? "" : formatTrim(scan);
    const usage = `${state} ${trim}`.trim();
    const status = [usage, reason].filter(Boolean).join(". ");
    const label = (reading.labels[index] ?? "").replace(/^./, (first) => first.toUpperCase());
    const summary = measured.summaries[index] as ScanSummary;
    return {
      scan,
      summary,
      label,
      index,
      isSelected: isScanSelected(scan),
      isUsed,
      usage,
      status,
      reason,
    };
  });
}
