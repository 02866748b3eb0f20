import { PropertyList } from "../../components/layout/PropertyList";
import { Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatFixed } from "../../formatting/numbers";
import { type CurvePair, downloadPairRows, type PairListProps } from "./curvePair";

/** Numbers each distinct reason for a missing value, in order of first use. */
export function assignReasonMarks(reasons: Iterable<string | undefined>): Map<string, string> {
  const distinct = new Set([...reasons].flatMap((reason) => reason || []));
  return new Map([...distinct].map((reason, index) => [reason, `[${index + 1}]`]));
}

export function ReasonNotes({ marks }: { marks: Map<string, string> }) {
  if (marks.size === 0) return null;
  return <p class="hint">{[...marks].map(([reason, mark]) => `${mark} ${reason}`).join(" ")}</p>;
}

/** The metrics of measured and calculated curves: a table of depth doses, and one of profiles. */
export function MetricComparisons({ pairs, calculatedLabel }: PairListProps) {
  const metrics = pairs.flatMap(({ agreement }) => agreement.figures);
  const marks = assignReasonMarks(metrics.map(({ reason }) => reason));
  const header = ["Metric", "Measured", calculatedLabel, "Difference", "Reason", "Definition"];
  const downloadMetrics = () =>
    downloadPairRows("Curve metrics", pairs, header, ({ agreement }) =>
      agreement.figures.map((metric) => [
        ...[formatTitleWithUnit(metric), metric.measured, metric.calculated, metric.difference],
        ...[metric.reason, metric.definition],
      ]),
    );
  const formatCell = ({ agreement }: CurvePair, name: string) => {
    const metric = agreement.figures.find((item) => item.name === name);
    if (!metric) return "";
    const values = [metric.measured, metric.calculated].map((value) =>
      value === null ? marks.get(metric.reason) : formatFixed(value, metric.decimals),
    );
    const isMissing = metric.measured === null && metric.calculated === null;
    return <span title={metric.reason}>{isMissing ? values[0] : values.join(" / ")}</span>;
  };
  return (
    <div class="stack metrics">
      <p class="hint">Measured / {calculatedLabel.toLowerCase()}.</p>
      {[true, false].map((isDepthDose) => {
        const rows = pairs.filter((pair) => pair.isDepthDose === isDepthDose);
        const rowMetrics = rows.flatMap(({ agreement }) => agreement.figures);
        const titles = new Map(
          rowMetrics.map((metric) => [metric.name, formatTitleWithUnit(metric)]),
        );
        const title = isDepthDose ? "Depth-dose metrics" : "Profile metrics";
        return (
          rows.length > 0 && (
            <Table<CurvePair>
              key={title}
              title={title}
              rows={rows}
              csv={downloadMetrics}
              columns={[
                { title: "Scan", show: (pair) => <span class="scan-name">{pair.label}</span> },
                ...[...titles].map(([name, title]) => ({
                  title,
                  numeric: true,
                  show: (pair: CurvePair) => formatCell(pair, name),
                })),
              ]}
            />
          )
        );
      })}
      <ReasonNotes marks={marks} />
      <PropertyList
        items={[...new Map(metrics.map((metric) => [metric.label, metric.definition]))]}
      />
    </div>
  );
}
