import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { GlossaryTerm } from "../../components/HelpLink";
import { FigureCaption } from "../../components/plot/Plot";
import { type Cell, downloadCsv } from "../../formatting/download";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatPercent, NO_VALUE } from "../../formatting/numbers";
import { ASSAY_VERDICT_LABELS, type AssayFit, type SeriesFit, VERSION } from "../../generated/api";
import { formatResult } from "../case/readouts";
import { WideTable } from "../tables/WideTable";
import { UseFitButton } from "./UseFitButton";

type Interval = SeriesFit["interval95_gy"];
type Row = { label: string; cells: ComponentChildren[] };

/** The label, unit and result keys of each quantity that has an interval. */
const ESTIMATES = [
  ["z0", "Gy", "z0_gy", "interval95_gy"],
  ["α", "Gy⁻¹", "lq_alpha_per_gy", "lq_alpha_interval95_per_gy"],
  ["β", "Gy⁻²", "lq_beta_per_gy2", "lq_beta_interval95_per_gy2"],
  ["D37", "Gy", "d37_gy", "d37_interval95_gy"],
  ["D10", "Gy", "d10_gy", "d10_interval95_gy"],
  ["RBE at 37%", "", "rbe_37", "rbe_37_interval95"],
  ["RBE at 10%", "", "rbe_10", "rbe_10_interval95"],
] as const;
const CSV_KEYS = [
  "name",
  "radiation",
  "model",
  "verdict",
  "plating_efficiency",
  "dispersion",
  "lea_catcheside_factor",
  "gy_per_amount",
] as const;
const DOSE_FACTOR_LABELS: Record<AssayFit["amount"], string> = {
  dose_gy: "",
  decays_per_cell: "Dose coefficient (Gy/decay)",
  activity_bq_per_cell: "Dose coefficient (Gy per Bq/cell)",
  medium_kbq_per_ml: "Dose coefficient (Gy per kBq/mL)",
};
export function listEstimates(series: SeriesFit) {
  return ESTIMATES.map(([label, unit, key, intervalKey]) => ({
    label,
    unit,
    value: series[key],
    interval: series[intervalKey],
  }));
}

export function formatInterval([low, high]: Interval): string {
  return `${formatResult(low ?? 0)} to ${high === null ? "∞" : formatResult(high)}`;
}

/** The series side by side, one column each. */
export function SeriesTable({
  fit,
  offersFit,
}: {
  fit: AssayFit;
  offersFit(series: SeriesFit): boolean;
}) {
  const caption = useContext(FigureCaption);
  const createRow = (label: string, getCell: (series: SeriesFit) => ComponentChildren): Row => ({
    label,
    cells: fit.series.map(getCell),
  });
  const formatNumber = (value: number | null) => (value === null ? null : formatResult(value));
  const rows = [
    createRow("Radiation", (series) => series.radiation),
    createRow(
      "Verdict",
      (series) => series.data_amount.length > 0 && ASSAY_VERDICT_LABELS[series.verdict],
    ),
    ...ESTIMATES.map(([label, unit, key, intervalKey]) =>
      createRow(
        formatTitleWithUnit({ label, unit }),
        (series) =>
          series[key] !== null && (
            <>
              {formatResult(series[key])}{" "}
              {series.data_amount.length > 0 && (
                <span class="hint interval">({formatInterval(series[intervalKey])})</span>
              )}
            </>
          ),
      ),
    ),
    createRow(
      "Plating efficiency",
      ({ plating_efficiency: value }) => value && formatPercent(value),
    ),
    createRow("Dispersion", (series) => formatNumber(series.dispersion)),
    createRow("Lea-Catcheside factor", (series) => formatNumber(series.lea_catcheside_factor)),
    createRow(
      DOSE_FACTOR_LABELS[fit.amount],
      (series) =>
        fit.amount !== "dose_gy" && !series.is_external && formatNumber(series.gy_per_amount),
    ),
  ].filter(({ cells }) => cells.some(Boolean));
  if (fit.series.some(offersFit)) {
    rows.push(createRow("", (series) => offersFit(series) && <UseFitButton series={series} />));
  }
  return (
    <WideTable<Row>
      title="Fitted series"
      rows={rows}
      csv={() => downloadFit(fit, caption)}
      columns={[
        {
          title: "Quantity (95% interval)",
          show: ({ label }) => label && <GlossaryTerm label={label} />,
        },
        ...fit.series.map(({ name, is_reference }, index) => ({
          title: `${name || "Assay"}${is_reference ? " (reference)" : ""}`,
          numeric: true,
          show: (row: Row) => row.cells[index] || NO_VALUE,
        })),
      ]}
    />
  );
}

function downloadFit(fit: AssayFit, inputs: string): Promise<void> {
  const header = [
    ...CSV_KEYS,
    ...ESTIMATES.flatMap(([, , key]) => [key, `${key}_low95`, `${key}_high95`]),
    ...["amount", "inputs", "columns", "sha256", "warnings", "software"],
  ];
  const rows = fit.series.map((series): Cell[] => {
    const table = (series.is_external && fit.reference_table) || fit.table;
    const columns = table.columns.map(({ title, role, unit }) => `${title}=${role}:${unit ?? ""}`);
    return [
      ...CSV_KEYS.map((key) => series[key]),
      ...listEstimates(series).flatMap(({ value, interval }) => [value, ...interval]),
      ...[series.is_external ? "dose_gy" : fit.amount, inputs, columns.join("; ")],
      ...[table.sha256, fit.warnings.join(" "), `DoseDesk ${VERSION}`],
    ];
  });
  return downloadCsv("Fitted series", header, rows);
}
