import { RadioField } from "../../components/fields/RadioField";
import { Plot } from "../../components/plot/Plot";
import { formatFixed } from "../../formatting/numbers";
import { stored } from "../../work/store";
import { getPositionLabel } from "../scans/scanLabels";
import type { CurvePair } from "./curvePair";

const STRIP_LABELS = { difference: "Difference", gamma: "Gamma" };
const plotOptions = stored("beam.curves", { strip: "difference" as keyof typeof STRIP_LABELS });

export function StripField() {
  return (
    <RadioField label="Under each plot" options={STRIP_LABELS} {...plotOptions.bind("strip")} />
  );
}

/** A measured and a calculated curve, over a strip with their difference or their gamma. */
export function PairPlot({ pair, calculatedLabel }: { pair: CurvePair; calculatedLabel: string }) {
  const { position_mm: x, measured, gamma, difference_percent, summary } = pair.agreement;
  const isGamma = plotOptions.value.strip === "gamma";
  const passRate = `${formatFixed(summary.pass_percent, 1)}% pass`;
  const ends = [x[0] ?? 0, x.at(-1) ?? 0];
  const limit = computeDifferenceLimit(difference_percent);
  return (
    <Plot
      title={pair.label}
      caption={pair.inputs}
      x={{ label: getPositionLabel(pair.isDepthDose) }}
      y={{ label: "Dose (%)" }}
      lower={isGamma ? { label: "γ" } : { label: "Diff. (%)", range: [-limit, limit] }}
      series={[
        { name: "Measured", x, y: measured, style: "points", look: 1 },
        { name: `${calculatedLabel}: ${passRate}`, x, y: pair.agreement.calculated, look: 0 },
        { name: "", x: ends, y: ends.map(() => Number(isGamma)), style: "guide", lower: true },
        {
          name: isGamma ? "Gamma" : `${calculatedLabel} − measured`,
          x,
          y: isGamma ? gamma : difference_percent,
          look: 0,
          lower: true,
        },
      ]}
    />
  );
}

/** Returns a round limit for the strip, so that its ticks show the size of the differences. */
function computeDifferenceLimit(percents: ReadonlyArray<number | null>): number {
  const largest = percents.reduce<number>((max, value) => Math.max(max, Math.abs(value ?? 0)), 0);
  return [1, 2, 5, 10, 20, 50, 100].find((limit) => limit >= largest) ?? largest;
}
