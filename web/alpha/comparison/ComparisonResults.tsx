/** The curves and numbers of several cases together. */

import { useContext } from "preact/hooks";
import type { Property } from "../../components/layout/PropertyList";
import { Notices } from "../../components/Notice";
import { FigureCaption, Plot } from "../../components/plot/Plot";
import { InReport } from "../../components/Report";
import { Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import { formatFixed, NO_VALUE } from "../../formatting/numbers";
import { AMOUNT_LABELS, VERSION } from "../../generated/api";
import { getAmounts } from "../case/amountAxis";
import { type Amount, formatCaption } from "../case/caseSummary";
import { createBarSeries } from "../case/plots";
import { formatResult } from "../case/readouts";
import { WideTable } from "../tables/WideTable";
import { type ComparedResult, METRIC_LABELS, type Metric } from "./comparedResults";

interface ComparedRow extends ComparedResult {
  name: string;
  look: number;
  properties: Property[];
}

const HELD_EQUAL: Record<Amount, string> = {
  dose_gy: "the mean dose, however many decays that takes",
  decays_per_cell: "the number of parent decays in a cell, whatever activity that takes",
  decays_per_ml: "the number of parent decays in the medium, whatever activity that takes",
  activity_bq_per_cell: "the activity in a cell, with each case's own time course",
  medium_kbq_per_ml: "the activity in the medium, with each case's own time course",
};
/** An alpha emitter can need a thousandth of a beta emitter's activity, which needs a log axis. */
const MAX_LINEAR_RATIO = 20;
const DOSE_PARTS = {
  "Self-dose": "self_dose_gy",
  "Cross-dose": "cross_dose_gy",
  Medium: "medium_dose_gy",
} as const;

function getProperty(row: ComparedRow, label: string): string | null {
  const property = row.properties.find(([propertyLabel]) => propertyLabel === label);
  return property ? String(property[1]) : null;
}

/** The labels of all inputs, and of those that differ between the cases. */
function classifyInputs(rows: ComparedRow[]) {
  const all = [...new Set(rows.flatMap((row) => row.properties.map(([label]) => label)))];
  const differing = all.filter(
    (label) => new Set(rows.map((row) => getProperty(row, label))).size > 1,
  );
  return { all, differing };
}

/** Returns the inputs that all cases share, and then those of each case that differ. */
function describeInputs(rows: ComparedRow[]): string[] {
  const { differing } = classifyInputs(rows);
  const formatProperties = (row: ComparedRow, isDiffering: boolean) =>
    formatCaption(row.properties.filter(([label]) => differing.includes(label) === isDiffering));
  const common = rows.slice(0, 1).map((row) => `All cases — ${formatProperties(row, false)}`);
  const individual =
    differing.length > 0 ? rows.map((row) => `${row.name} — ${formatProperties(row, true)}`) : [];
  return [...common, ...individual];
}

export function ComparisonResults({ rows, amount }: { rows: ComparedRow[]; amount: Amount }) {
  const ends = rows.map(({ curve }) => getAmounts(curve, amount)?.at(-1) ?? 0);
  const x = {
    label: AMOUNT_LABELS[amount],
    log: Math.max(...ends) > MAX_LINEAR_RATIO * Math.min(...ends),
  };
  const listSeries = (key: "survival" | "tcp") =>
    rows.flatMap(({ name, look, curve }) => {
      const y = curve[key];
      return y ? [{ name, look, x: getAmounts(curve, amount) ?? [], y }] : [];
    });
  const [survival, tcp] = [listSeries("survival"), listSeries("tcp")];
  const withoutCurve = rows.filter((row) => !row.curve.survival).map((row) => row.name);
  return (
    <FigureCaption.Provider value={describeInputs(rows).join(".\n")}>
      <p class="hint">
        At each point of the x axis, the curves hold equal {HELD_EQUAL[amount]}. The table is at
        each case's own exposure.
        {withoutCurve.length > 0 && ` No curve without α and β: ${withoutCurve.join("; ")}.`}
      </p>
      <div class="halves">
        {survival.length > 0 && (
          <Plot
            title="Survival compared"
            height={300}
            x={x}
            y={{ label: "Surviving fraction", log: true }}
            series={survival}
          />
        )}
        {tcp.length > 0 && (
          <Plot
            title="Tumour control compared"
            height={300}
            x={x}
            y={{ label: "Probability" }}
            series={tcp}
          />
        )}
      </div>
      <DoseBars rows={rows.filter((row) => row.metrics.self_dose_gy !== undefined)} />
      <ComparisonTable rows={rows} />
      <Notices messages={groupWarnings(rows)} />
    </FigureCaption.Provider>
  );
}

function groupWarnings(rows: ComparedRow[]): string[] {
  return [...new Set(rows.flatMap((row) => row.warnings))].map((warning) => {
    const names = rows.filter((row) => row.warnings.includes(warning)).map((row) => row.name);
    return `${names.length === rows.length ? "All cases" : names.join("; ")}: ${warning}`;
  });
}

/** Stacked bars, with the first case on top. */
function DoseBars({ rows }: { rows: ComparedRow[] }) {
  if (rows.length === 0) return null;
  const bottomUp = rows.toReversed();
  const sumParts = (row: ComparedRow, partCount: number) =>
    Object.values(DOSE_PARTS)
      .slice(0, partCount)
      .reduce((sum, metric) => sum + (row.metrics[metric] ?? 0), 0);
  const series = Object.entries(DOSE_PARTS).map(
    ([name, metric], look) =>
      rows.some((row) => row.metrics[metric]) && {
        ...createBarSeries(
          name,
          bottomUp.map((row) => [sumParts(row, look), sumParts(row, look + 1)]),
        ),
        look,
      },
  );
  return (
    <Plot
      title="Dose compared"
      height={90 + 26 * rows.length}
      x={{ label: METRIC_LABELS.dose_gy }}
      y={{ label: "Case", categories: bottomUp.map((row) => row.name) }}
      series={series}
    />
  );
}

function formatMetric(metric: Metric, value?: number | null): string {
  if (metric === "cell_count") return formatFixed(value, 0);
  return metric === "tcp" ? formatFixed(value, 3) : formatResult(value);
}

function ComparisonTable({ rows }: { rows: ComparedRow[] }) {
  const metrics = (Object.keys(METRIC_LABELS) as Metric[]).filter((metric) =>
    rows.some((row) => row.metrics[metric] != null),
  );
  const inputs = classifyInputs(rows);
  const isInReport = useContext(InReport);
  const downloadComparison = () =>
    downloadCsv(
      "Comparison",
      [
        "Case",
        ...metrics.map((metric) => METRIC_LABELS[metric]),
        ...inputs.all.map((label) => `Input: ${label}`),
        "Warnings",
        "Software",
      ],
      rows.map((row) => [
        row.name,
        ...metrics.map((metric) => row.metrics[metric] ?? null),
        ...inputs.all.map((label) => getProperty(row, label)),
        row.warnings.join(" "),
        `DoseDesk ${VERSION}`,
      ]),
    );
  return (
    <>
      <WideTable
        title="Comparison"
        rows={rows}
        csv={downloadComparison}
        columns={[
          { title: "Case", show: (row: ComparedRow) => <span class="case-name">{row.name}</span> },
          ...metrics
            .filter((metric) => metric === "tcp" || rows.some((row) => row.metrics[metric]))
            .map((metric) => ({
              title: METRIC_LABELS[metric],
              numeric: true,
              hasHelp: true,
              show: (row: ComparedRow) => formatMetric(metric, row.metrics[metric]),
            })),
        ]}
      />
      {inputs.differing.length > 0 && !isInReport && (
        <Table
          title="Inputs that differ"
          rows={rows}
          csv={false}
          columns={[
            {
              title: "Inputs that differ",
              show: (row) => <span class="case-name">{row.name}</span>,
            },
            ...inputs.differing.map((label) => ({
              title: label,
              value: (row: ComparedRow) => getProperty(row, label) ?? NO_VALUE,
            })),
          ]}
        />
      )}
      {describeInputs(rows)
        .slice(0, isInReport ? undefined : 1)
        .map((line) => (
          <p key={line} class="hint">
            {line}
          </p>
        ))}
    </>
  );
}
