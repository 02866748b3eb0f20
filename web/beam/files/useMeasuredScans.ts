import type { Scan, ScanSetDescription } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { activeLibrary } from "../library/activeLibrary";
import { measured } from "./scanFileStore";
import { useScanFiles } from "./useScanFiles";

export type MeasuredScans = ReturnType<typeof useMeasuredScans>;

/** Kept between tabs, so that a large set is not sent to Python again. */
const descriptions = new WeakMap<Scan[], ScanSetDescription>();

/**
 * Reads the measured files. Every tab must read them with the same settings: the selection and the
 * trims refer to scans by index, and the number of scans from a 3-D dose depends on the depths.
 */
export function useMeasuredScans() {
  const { library } = activeLibrary.value;
  const openedLibrary = useOperation("beam.library.open", { library });
  const isOpening = library !== null && !openedLibrary.current && !openedLibrary.error;
  const depths_mm = library && openedLibrary.result?.profile_depths_mm;
  const defaults = depths_mm?.length ? { depths_mm } : {};
  const reading = useScanFiles(measured, () => (isOpening ? null : defaults));

  const { scans } = reading;
  const needsDescription = !isOpening && reading.waitingCount === 0 && !descriptions.has(scans);
  const described = useOperation("beam.describe_scans", needsDescription ? { scans } : null);
  if (described.current && described.result) descriptions.set(scans, described.result);
  const description = descriptions.get(scans);
  return {
    ...reading,
    isSettled: reading.isSettled && !isOpening,
    openedLibrary,
    /** One per scan. Repeats are numbered once Python has answered. */
    labels: description?.labels ?? measured.summaries.map(({ label }) => label),
    extraction: description?.extraction,
  };
}
