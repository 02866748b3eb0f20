import { useContext, useState } from "preact/hooks";
import { Panel } from "../../components/layout/Panel";
import { InReport } from "../../components/Report";
import { type Column, Table } from "../../components/Table";
import { createDecimalColumn } from "./columns";
import { type CurvePair, downloadPairRows, type PairListProps } from "./curvePair";
import { FoldedSection } from "./FoldedSection";
import { MetricComparisons } from "./MetricComparisons";
import { PairPlot, StripField } from "./PairPlot";

const PLOTS_PER_BATCH = 12;

interface Props<Pair> extends PairListProps<Pair> {
  columns: Array<Column<Pair> | false>;
}

/** Measured over calculated curves, then their gamma and their metrics. */
export function CurveComparisons<Pair extends CurvePair>(props: Props<Pair>) {
  const { pairs, calculatedLabel } = props;
  const inReport = useContext(InReport);
  const [plotCount, setPlotCount] = useState(PLOTS_PER_BATCH);
  const plotted = inReport ? pairs : pairs.slice(0, plotCount);
  const columns = [
    createDecimalColumn<Pair>("Passing (%)", 1, (pair) => pair.agreement.summary.pass_percent),
    createDecimalColumn<Pair>("Mean γ", 2, (pair) => pair.agreement.summary.mean),
    createDecimalColumn<Pair>("Largest γ", 2, (pair) => pair.agreement.summary.maximum),
    ...props.columns.filter((column) => column !== false),
  ];
  const downloadSummary = () =>
    downloadPairRows(
      "Agreement",
      pairs,
      columns.map(({ title }) => title),
      (pair) => [columns.map((column) => column.value?.(pair) ?? null)],
    );
  return (
    <>
      <Panel
        title={`Measured and ${calculatedLabel.toLowerCase()} curves`}
        actions={
          <>
            <StripField />
            <button type="button" onClick={() => downloadCurves(props)}>
              All curves as CSV
            </button>
          </>
        }
      >
        <div class="curves">
          {plotted.map((pair, index) => (
            <PairPlot key={index} pair={pair} calculatedLabel={calculatedLabel} />
          ))}
        </div>
        {plotted.length < pairs.length && (
          <button type="button" onClick={() => setPlotCount(plotCount + PLOTS_PER_BATCH)}>
            Show more ({pairs.length - plotted.length} left)
          </button>
        )}
      </Panel>
      <Panel title="Agreement, scan by scan">
        <Table<Pair>
          title="Agreement"
          rows={pairs}
          csv={downloadSummary}
          columns={[
            { title: "Scan", show: (pair) => <span class="scan-name">{pair.label}</span> },
            pairs.some(({ file }) => file !== pairs[0]?.file) && {
              title: "File",
              value: (pair) => pair.file,
            },
            ...columns,
            pairs.some(({ simulationFile }) => simulationFile) && {
              title: "Simulation",
              value: (pair) => pair.simulationFile ?? "",
            },
          ]}
        />
        <FoldedSection title="Curve metrics">
          <MetricComparisons {...props} />
        </FoldedSection>
      </Panel>
    </>
  );
}

function downloadCurves({ pairs, calculatedLabel }: PairListProps): Promise<void> {
  const header = [
    "Position (mm)",
    "Measured (%)",
    `${calculatedLabel} (%)`,
    "Difference (%)",
    "Gamma",
  ];
  return downloadPairRows("Curves", pairs, header, ({ agreement }) => {
    const { position_mm, measured, calculated, difference_percent, gamma } = agreement;
    const columns = [position_mm, measured, calculated, difference_percent, gamma];
    return position_mm.map((_, row) => columns.map((values) => values[row] ?? null));
  });
}
