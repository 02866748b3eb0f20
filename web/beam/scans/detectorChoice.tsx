/** The detector of the measured scans, which Fit and Compare share. */

import { SelectField } from "../../components/fields/SelectField";
import { Notice } from "../../components/Notice";
import { DETECTOR_LABELS, type Scan } from "../../generated/api";
import { bindSettings } from "../files/MetadataFields";
import { measured } from "../files/scanFileStore";
import { fitOptions } from "../fit/fitOptions";
import { getScanSettings } from "./scanSelection";

/** Returns the names of the listed files that the chosen detector applies to. */
function getDetectorFiles(): Set<string> {
  const { detector, detector_files } = fitOptions.value;
  const ids = new Set(detector ? detector_files : []);
  return new Set(measured.entries.flatMap(({ id, name }) => (ids.has(id) ? [name] : [])));
}

export const getChosenDetector = () =>
  getDetectorFiles().size > 0 ? fitOptions.value.detector : "";

/** Returns for each scan the detector that overrides its file's, if one is chosen. */
export function listScanDetectors(scans: readonly Scan[]): Array<string | undefined> {
  const files = getDetectorFiles();
  const { detector } = fitOptions.value;
  return scans.map(
    (scan) => getScanSettings(scan).own_detector || (files.has(scan.file) ? detector : undefined),
  );
}

function setDetector(detector: string): void {
  fitOptions.set({ detector, detector_files: measured.entries.map(({ id }) => id) });
}

export function DetectorField() {
  const detector = getChosenDetector();
  const [coveredCount, fileCount] = [getDetectorFiles().size, measured.entries.length];
  return (
    <>
      <SelectField<string>
        label="Detector"
        options={{ "": "As the files state", ...DETECTOR_LABELS }}
        value={detector}
        onChange={setDetector}
      />
      {detector && coveredCount < fileCount && (
        <Notice kind="info" action={["Apply to all files", () => setDetector(detector)]}>
          The chosen detector applies to {coveredCount} of {fileCount} files. Files added since keep
          their own.
        </Notice>
      )}
    </>
  );
}

export function ScanDetectorField({ scan, blankLabel }: { scan: Scan; blankLabel?: string }) {
  return (
    <SelectField<string>
      label="This scan's detector"
      options={{ "": blankLabel ?? "As for its file", ...DETECTOR_LABELS }}
      {...bindSettings(measured, scan.file, scan.index)("own_detector")}
    />
  );
}
