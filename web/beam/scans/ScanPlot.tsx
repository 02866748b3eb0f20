import type { Series } from "../../components/plot/figure";
import { Plot } from "../../components/plot/Plot";
import type { Scan } from "../../generated/api";
import { describeScanSource } from "../files/provenance";
import { measured } from "../files/scanFileStore";
import { formatBeam, getPositionLabel } from "./scanLabels";
import type { ScanRow } from "./scanRows";
import { getScanSettings } from "./scanSelection";

const MAX_BACKGROUND_SCANS = 12;
const MAX_MARKED_POINTS = 150;
export const RELATIVE_DOSE_AXIS = { label: "Dose (% of maximum)" };

/** Whether two scans belong in one plot: depth doses, or profiles of one field. */
export function isSameFamily(scan: Scan, other: Scan): boolean {
  const isDepthDose = scan.axis === "depth";
  const isSameField = String(scan.field_mm) === String(other.field_mm);
  const hasUnits = scan.unit_known && other.unit_known;
  return hasUnits && isDepthDose === (other.axis === "depth") && (isDepthDose || isSameField);
}

export function createRelativeSeries(scan: Scan, name: string): Series {
  const maximum = scan.dose.reduce((a, b) => Math.max(a, b));
  return { name, x: scan.position_mm, y: scan.dose.map((dose) => (100 * dose) / maximum) };
}

/** One scan with the ends of its trim, in front of those of `others` that should resemble it. */
export function ScanPlot({ row, others }: { row: ScanRow; others: ScanRow[] }) {
  const { scan, summary, label } = row;
  const beam = formatBeam(scan, summary);
  const background = others
    .filter((other) => other !== row && isSameFamily(scan, other.scan))
    .filter((other) => formatBeam(other.scan, other.summary) === beam)
    .slice(0, MAX_BACKGROUND_SCANS);
  const { from_mm, to_mm } = getScanSettings(scan);
  const trimEnds = [from_mm, to_mm]
    .map((text) => Number.parseFloat(`${text}`.replace(",", ".").replace("−", "-")))
    .filter(Number.isFinite);
  const series: Series[] = [
    ...background.map(
      (other): Series => ({ ...createRelativeSeries(other.scan, other.label), style: "guide" }),
    ),
    ...trimEnds.map(
      (x): Series => ({ name: "End of the trim", x: [x, x], y: [0, 100], look: 1, unlisted: true }),
    ),
    {
      ...createRelativeSeries(scan, label),
      style: scan.dose.length > MAX_MARKED_POINTS ? "line" : "line+points",
      look: 0,
      unlisted: true,
    },
  ];
  const isDepthDose = scan.axis === "depth";
  return (
    <Plot
      title={label}
      caption={[beam, describeScanSource(measured, scan)].filter(Boolean).join(": ")}
      height={200}
      x={{ label: scan.unit_known ? getPositionLabel(isDepthDose) : "Position (unit unknown)" }}
      y={RELATIVE_DOSE_AXIS}
      series={series}
    />
  );
}
