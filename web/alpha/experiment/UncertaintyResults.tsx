import { useContext } from "preact/hooks";
import type { Property } from "../../components/layout/PropertyList";
import { Readout } from "../../components/layout/Readout";
import { Notices } from "../../components/Notice";
import { FigureCaption, Plot } from "../../components/plot/Plot";
import { Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatFixed, formatSignificant } from "../../formatting/numbers";
import type { OutputUncertainty, Solution, UncertainInput, Uncertainty } from "../../generated/api";
import { formatCaption } from "../case/caseSummary";
import { createBarSeries } from "../case/plots";
import { formatResult } from "../case/readouts";
import { listTableProperties } from "../tables/MappedTableInput";
import { listRequiredActivities } from "./TargetPanel";

const OUTPUTS = {
  dose_gy: { label: "Dose", unit: "Gy" },
  survival: { label: "Surviving fraction", unit: "" },
  z0_gy: { label: "z0", unit: "Gy" },
  target_scale: { label: "Exposure scale", unit: "" },
};

export function listAssayProperties({ assay }: Uncertainty): Property[] {
  return assay ? listTableProperties("Assay", assay) : [];
}

/** `solution` converts the interval of the exposure scale to one of each activity. */
export function UncertaintyResults({
  result,
  solution,
}: {
  result: Uncertainty;
  solution?: Solution | null;
}) {
  const outputs = Object.entries(OUTPUTS).flatMap(([key, description]) => {
    const output = result[key as keyof typeof OUTPUTS];
    return output ? [{ ...description, output, factor: 1 }] : [];
  });
  const activities = listRequiredActivities(solution).flatMap(({ label, unit, value }) =>
    result.target_scale && solution?.scale
      ? { label, unit, output: result.target_scale, factor: value / solution.scale }
      : [],
  );
  const ranges = result.inputs.map(
    ({ label, low, high, unit }): Property => [
      `Range of ${label}`,
      `${formatSignificant(low)} to ${formatSignificant(high)} ${unit}`.trim(),
    ],
  );
  const caption = `${useContext(FigureCaption)} · ${formatCaption([...ranges, ...listAssayProperties(result)])}`;
  return (
    <FigureCaption.Provider value={caption}>
      <div class="readouts wide">
        {[...outputs, ...activities].map(({ label, unit, output, factor }) => (
          <Readout
            key={label}
            label={`${label}, 95% interval`}
            value={output.interval95.map((end) => formatResult(factor * end)).join(" to ")}
            unit={unit}
            note={`${formatResult(factor * output.value)} ${unit} at the values given`}
          />
        ))}
      </div>
      {result.z0_gy && (
        <p class="hint">
          These results use the z0 that is fitted to the assay, not the z0 among the inputs.
        </p>
      )}
      <Notices messages={result.warnings} />
      <div class="halves">
        {outputs.map((output) => (
          <SensitivityChart key={output.label} {...output} result={result} />
        ))}
      </div>
      <Table<UncertainInput & { index: number }>
        title="Sources of uncertainty"
        rows={result.inputs.map((input, index) => ({ ...input, index }))}
        columns={[
          { title: "Input", value: (input) => input.label },
          {
            title: "Lowest",
            value: (input) => input.low,
            show: (input) => formatResult(input.low),
          },
          {
            title: "Highest",
            value: (input) => input.high,
            show: (input) => formatResult(input.high),
          },
          ...outputs.map(({ label, output }) => ({
            title: `${label} (% of variance)`,
            value: ({ index }: { index: number }) => 100 * (output.variance_fractions[index] ?? 0),
            show: ({ index }: { index: number }) =>
              formatFixed(100 * (output.variance_fractions[index] ?? 0), 0),
          })),
        ]}
      />
      <p class="hint">
        The inputs are independent, and uniform over their ranges.
        {result.z0_gy && " The assay's scatter is normal, and its range is the fit's 95% interval."}
      </p>
    </FigureCaption.Provider>
  );
}

/** A tornado chart: the output at each end of one input's range, with the largest effect on top. */
function SensitivityChart(props: {
  label: string;
  unit: string;
  output: OutputUncertainty;
  result: Uncertainty;
}) {
  const { label, unit, output } = props;
  const rows = props.result.inputs
    .map((input, index) => ({
      input,
      low: output.at_low[index] ?? 0,
      high: output.at_high[index] ?? 0,
    }))
    .sort((a, b) => Math.abs(a.high - a.low) - Math.abs(b.high - b.low));
  const createBars = (end: "low" | "high") =>
    createBarSeries(
      `Input at its ${end}est`,
      rows.map((row) => [output.value, row[end]]),
    );
  return (
    <Plot
      title={`${label}: effect of each input`}
      height={110 + 28 * rows.length}
      x={{ label: formatTitleWithUnit({ label, unit }) }}
      y={{ label: "Input", categories: rows.map((row) => row.input.label) }}
      series={[createBars("low"), createBars("high")]}
    />
  );
}
