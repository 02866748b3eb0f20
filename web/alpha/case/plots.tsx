/** The plots that several tabs share. */

import type { Series } from "../../components/plot/figure";
import { Plot } from "../../components/plot/Plot";
import type { DoseMap } from "../../generated/api";
import { AMOUNT_LABELS } from "../../generated/api";
import type { ResponseCurve } from "./amountAxis";
import { getAmounts } from "./amountAxis";
import type { Amount } from "./caseSummary";

export function SurvivalTcpPlot({ curve, amount }: { curve: ResponseCurve; amount: Amount }) {
  const { survival, tcp } = curve;
  const x = getAmounts(curve, amount) ?? [];
  if (!survival) return null;
  return (
    <Plot
      title={tcp ? "Survival and tumour control" : "Survival"}
      x={{ label: AMOUNT_LABELS[amount] }}
      y={{ label: "Surviving fraction", log: true }}
      lower={tcp ? { label: "TCP", range: [-0.05, 1.05] } : undefined}
      series={[
        { name: "Surviving fraction", x, y: survival, unlisted: true },
        tcp !== null && { name: "TCP", x, y: tcp, lower: true },
      ]}
    />
  );
}

export function DoseMapPlot({ title, map }: { title: string; map: Omit<DoseMap, "survival"> }) {
  const { x_um: x, y_um: y, dose_gy } = map;
  const z = y.map((_, row) => dose_gy.slice(row * x.length, (row + 1) * x.length));
  return (
    <Plot
      title={title}
      square
      x={{ label: "x (µm)" }}
      y={{ label: "y (µm)" }}
      heatmap={{ label: "Dose (Gy)", x, y, z }}
    />
  );
}

/** Draws each of `columns` that is not 0 throughout. */
export function RadialPlot(props: {
  title: string;
  label: string;
  radiusUm: number[];
  columns: Record<string, number[]>;
}) {
  return (
    <Plot
      title={props.title}
      x={{ label: "Distance from the centre (µm)" }}
      y={{ label: props.label }}
      series={Object.entries(props.columns).map(
        ([name, y], look) =>
          y.some(Boolean) && { name, look, x: props.radiusUm, y, style: "line+points" },
      )}
    />
  );
}

/** Returns one horizontal bar per category, between the two ends of its interval. */
export function createBarSeries(name: string, intervals: Array<[number, number]>): Series {
  return {
    name,
    style: "bars",
    x: intervals.flatMap((interval) => [...interval, null]),
    y: intervals.flatMap((_, index) => [index, index, null]),
  };
}
