import { Plot } from "../../components/plot/Plot";
import type { Trend } from "../../generated/api";

/** The vermilion series, which no field size takes. */
const FLAGGED_LOOK = 1;

interface Props {
  trend: Trend;
  /** The indices of the scans that have a finding. */
  flagged: ReadonlySet<number>;
  caption: string;
}

export function TrendPlot({ trend, flagged, caption }: Props) {
  const flaggedPoints = trend.series.flatMap(({ scans, x, y }) =>
    scans.flatMap((scan, i) => (flagged.has(scan) ? [[x[i] ?? null, y[i] ?? null] as const] : [])),
  );
  return (
    <Plot
      title={trend.title}
      caption={`${trend.beam}. ${caption}`}
      height={220}
      x={{ label: trend.x_label }}
      y={{ label: trend.y_label, range: trend.y_range }}
      series={[
        ...trend.series.map(({ name, scans, x, y }, index) => {
          const isUnflagged = (_: unknown, i: number) => !flagged.has(scans[i] ?? -1);
          const style = "line+points" as const;
          return {
            name,
            x: x.filter(isUnflagged),
            y: y.filter(isUnflagged),
            style,
            look: index < FLAGGED_LOOK ? index : index + 1,
            unlisted: trend.y_label.startsWith(name),
          };
        }),
        flaggedPoints.length > 0 && {
          name: "With a finding",
          x: flaggedPoints.map(([x]) => x),
          y: flaggedPoints.map(([, y]) => y),
          style: "points",
          look: FLAGGED_LOOK,
        },
      ]}
    />
  );
}
