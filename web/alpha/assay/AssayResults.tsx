import { useContext, useState } from "preact/hooks";
import { SelectField } from "../../components/fields/SelectField";
import { Readout } from "../../components/layout/Readout";
import { Notices } from "../../components/Notice";
import type { Series } from "../../components/plot/figure";
import { Plot } from "../../components/plot/Plot";
import { InReport } from "../../components/Report";
import { Table } from "../../components/Table";
import { formatCount, formatPercent } from "../../formatting/numbers";
import type { AssayFit, SeriesFit } from "../../generated/api";
import { AMOUNT_LABELS } from "../../generated/api";
import type { Amount } from "../case/caseSummary";
import { formatResult, NumberReadout } from "../case/readouts";
import { pickMembers } from "../scenario/scenarioRequest";
import { formatInterval, listEstimates, SeriesTable } from "./SeriesTable";
import { UseFitButton } from "./UseFitButton";

export function AssayResults({ fit }: { fit: AssayFit }) {
  const [requestedAmount, setAmount] = useState<Amount>("dose_gy");
  const amount = requestedAmount === fit.amount ? fit.amount : "dose_gy";
  const isInReport = useContext(InReport);
  const tests = fit.series.filter((series) => !series.is_external);
  const onlyTest = tests.length === 1 ? tests[0] : undefined;
  return (
    <>
      <Notices messages={fit.warnings} />
      {onlyTest && <SeriesReadouts series={onlyTest} />}
      {!isInReport && (
        <div class="row spread">
          <span>{onlyTest && <UseFitButton series={onlyTest} />}</span>
          {fit.amount !== "dose_gy" && (
            <SelectField<Amount>
              label="Plot against"
              options={pickMembers(AMOUNT_LABELS, "dose_gy", fit.amount)}
              value={amount}
              onChange={setAmount}
            />
          )}
        </div>
      )}
      <FitPlot fit={fit} amount={amount} />
      <SeriesTable fit={fit} offersFit={(series) => !isInReport && series !== onlyTest} />
      {isInReport && <PointTable fit={fit} />}
    </>
  );
}

function SeriesReadouts({ series }: { series: SeriesFit }) {
  const estimates = listEstimates(series).filter(({ value }) => value !== null);
  return (
    <div class="readouts">
      {estimates.map(({ label, unit, value, interval }) => (
        <NumberReadout
          key={label}
          label={label}
          value={value}
          unit={unit}
          note={`95% interval: ${formatInterval(interval)}`}
        />
      ))}
      {series.plating_efficiency !== null && (
        <Readout label="Plating efficiency" value={formatPercent(series.plating_efficiency)} />
      )}
    </div>
  );
}

/** One row for each amount of each series, with its replicates side by side. */
function PointTable({ fit }: { fit: AssayFit }) {
  const rows = fit.series.flatMap((series) =>
    [...new Set(series.data_amount)].map((amount) => ({
      series,
      amount,
      replicates: series.data_survival.filter((_, index) => series.data_amount[index] === amount),
    })),
  );
  return (
    <Table
      title="Points"
      rows={rows}
      csv={false}
      columns={[
        { title: "Series", value: ({ series }) => series.name || series.radiation },
        fit.amount !== "dose_gy" && {
          title: AMOUNT_LABELS[fit.amount],
          value: ({ series, amount }) => (series.is_external ? null : amount),
        },
        {
          title: AMOUNT_LABELS.dose_gy,
          value: ({ series, amount }) => amount * series.gy_per_amount,
        },
        {
          title: "Surviving fractions",
          value: ({ replicates }) => replicates.map(formatResult).join("; "),
        },
      ]}
    />
  );
}

function FitPlot({ fit, amount }: { fit: AssayFit; amount: Amount }) {
  const isAgainstDose = amount === "dose_gy";
  const shown = fit.series.filter((series) => isAgainstDose || !series.is_external);
  const traces = shown.flatMap((series, look): Array<Series | false> => {
    const x = isAgainstDose ? series.curve_dose_gy : series.curve_amount;
    const name = series.name || series.radiation;
    const hasCurve = series.curve_survival.length > 0;
    return [
      hasCurve && {
        name: `${name}: 95% band`,
        x: [...x, ...x.toReversed()],
        y: [...series.curve_low, ...series.curve_high.toReversed()],
        style: "area",
        look,
        unlisted: true,
      },
      hasCurve && { name: `${name}: fit`, x, y: series.curve_survival, look },
      series.data_survival.length > 0 && {
        name: `${name}: data`,
        x: isAgainstDose ? series.data_dose_gy : series.data_amount,
        y: series.data_survival,
        yError: series.data_survival_sd ?? undefined,
        style: "points",
        look,
      },
      series.steepest !== null &&
        (fit.series.length === 1 || series.verdict === "too-steep") && {
          name: `${name}: if every hit killed`,
          x,
          y: series.steepest,
          look: look + shown.length,
        },
    ];
  });
  const survival = shown.flatMap((series) => series.data_survival);
  const zeroCount = survival.filter((fraction) => fraction === 0).length;
  const minimum = survival.reduce((low, fraction) => Math.min(low, fraction || 1), 0.3);
  return (
    <>
      <Plot
        title="Survival: data and fit"
        x={{ label: AMOUNT_LABELS[amount] }}
        y={{ label: "Surviving fraction", log: true, range: [minimum / 3, 2] }}
        series={traces}
      />
      {zeroCount > 0 && (
        <p class="hint">
          Fitted, but off the logarithmic axis: {formatCount(zeroCount, "dish", "dishes")} without
          colonies.
        </p>
      )}
    </>
  );
}
