/** Display text for scans, assembled from Python's `ScanSummary`. */

import { formatExact } from "../../formatting/numbers";
import type { Scan, ScanSummary } from "../../generated/api";
import { groupBy } from "../groupBy";

export const AXIS_LABELS = {
  depth: "Depth dose",
  crossplane: "Crossplane",
  inplane: "Inplane",
  diagonal: "Diagonal",
};

export function formatFieldSize(sides: Scan["field_mm"]): string {
  return sides ? `${formatExact(sides[0])} × ${formatExact(sides[1])} mm` : "";
}

export function formatBeamQuality(summary: ScanSummary): string {
  return [summary.energy_label, summary.modifier_label].filter(Boolean).join(", ");
}

export function formatBeam(scan: Scan, summary: ScanSummary): string {
  const ssd = scan.ssd_mm && `SSD ${formatExact(scan.ssd_mm)} mm`;
  return [formatBeamQuality(summary), ssd].filter(Boolean).join(", ");
}

/** Returns "scan 3" for the `indices` [2], and "scans 1–3, 7" for [0, 1, 2, 6]. */
export function formatScanNumbers(indices: readonly number[]): string {
  const numbers = indices.map((index) => index + 1).sort((a, b) => a - b);
  // Along a run of consecutive numbers, the difference from the position is constant.
  const runs = groupBy(numbers, (number, position) => number - position);
  const ranges = [...runs.values()].map((run) => [...new Set([run[0], run.at(-1)])].join("–"));
  return `${numbers.length === 1 ? "scan" : "scans"} ${ranges.join(", ")}`;
}

export function getPositionLabel(isDepthDose: boolean): string {
  return isDepthDose ? "Depth (mm)" : "Off-axis distance (mm)";
}
