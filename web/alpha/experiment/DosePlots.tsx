import type { Property } from "../../components/layout/PropertyList";
import { Plot } from "../../components/plot/Plot";
import { formatExact, formatSignificant } from "../../formatting/numbers";
import type { ActivitySeries, CellDose } from "../../generated/api";
import type { Amount } from "../case/caseSummary";
import { DoseMapPlot, RadialPlot, SurvivalTcpPlot } from "../case/plots";

export function DosePlots({ result, amount }: { result: CellDose; amount: Amount }) {
  const { curve, time_course, profile, dose_map } = result;
  return (
    <div class="halves">
      {curve && <SurvivalTcpPlot curve={curve} amount={amount} />}
      {time_course?.cells && (
        <ActivityPlot
          title="Activity in the cells"
          series={time_course.cells}
          replateH={time_course.replate_h}
        />
      )}
      {time_course?.medium && (
        <ActivityPlot title="Activity in the medium" series={time_course.medium} replateH={null} />
      )}
      {dose_map && (
        <DoseMapPlot
          title={result.geometry === "spheroid" ? "Dose in the central slice" : "Dose map"}
          map={dose_map}
        />
      )}
      {profile && (
        <RadialPlot
          title="Dose against radius"
          label="Dose (Gy)"
          radiusUm={profile.radius_um}
          columns={{
            "Self-dose": profile.self_dose_gy,
            "Cross-dose": profile.cross_dose_gy,
            Medium: profile.medium_dose_gy,
          }}
        />
      )}
    </div>
  );
}

function ActivityPlot(props: { title: string; series: ActivitySeries; replateH: number | null }) {
  const { time_h, activity, point_time_h, point_activity, unit } = props.series;
  const { replateH } = props;
  // The medium is often removed long before the exposure ends.
  const pointCount = activity.findLastIndex(Boolean) + 2;
  const top = 1.08 * [...activity, ...point_activity].reduce((a, b) => Math.max(a, b), 0) || 1;
  return (
    <Plot
      title={props.title}
      x={{ label: "Time (h)" }}
      y={{ label: `Activity (${unit})`, range: [0, top] }}
      series={[
        {
          name: "Time-activity curve",
          x: time_h.slice(0, pointCount),
          y: activity.slice(0, pointCount),
          unlisted: point_time_h.length === 0,
        },
        point_time_h.length > 0 && {
          name: "Measured",
          x: point_time_h,
          y: point_activity,
          style: "points",
        },
        replateH !== null && { name: "Replating", x: [replateH, replateH], y: [0, top], look: 2 },
      ]}
    />
  );
}

/** The measured points as they were used: in the plot's unit, with physical decay included. */
export function describePoints(region: string, series?: ActivitySeries | null): Property | false {
  if (!series?.point_time_h.length) return false;
  const points = series.point_time_h.map(
    (timeH, index) => `${formatExact(timeH)} h: ${formatSignificant(series.point_activity[index])}`,
  );
  return [`Points in the ${region}`, `${points.join("; ")} ${series.unit}`];
}
