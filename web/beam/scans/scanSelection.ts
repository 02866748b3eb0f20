/** Which measured scans, and which part of each, are selected. Every tab uses one selection. */

import type { Scan } from "../../generated/api";
import { measured, type TypedSettings } from "../files/scanFileStore";

export const getScanSettings = (scan: Scan) => measured.getSettings(scan.file, scan.index);

export const isScanSelected = (scan: Scan) => getScanSettings(scan).use !== "no";

export function updateScans(scans: readonly Scan[], changes: TypedSettings): void {
  const targets = scans.map((scan) => [scan.file, scan.index] as const);
  measured.updateSettings(targets, changes);
}

export function setScansSelected(scans: readonly Scan[], isSelected: boolean): void {
  updateScans(scans, { use: isSelected ? "" : "no" });
}

/** Returns the `ScanChoice` fields for the scan at `index` of a request's scans. */
export function getScanChoice(scan: Scan, index: number) {
  const { from_mm, to_mm } = getScanSettings(scan);
  return { scan: index, use: isScanSelected(scan), from_mm, to_mm };
}

/** Returns a scan's trim as typed, such as "from 10 to 200 mm", or an empty string. */
export function formatTrim(scan: Scan): string {
  const settings = getScanSettings(scan);
  const [from, to] = [settings.from_mm?.trim(), settings.to_mm?.trim()];
  return from || to
    ? [from && `from ${from}`, to && `to ${to}`, "mm"].filter(Boolean).join(" ")
    : "";
}
