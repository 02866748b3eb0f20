import { useContext } from "preact/hooks";
import { GlossaryTerm } from "../../components/HelpLink";
import { Notice, Notices } from "../../components/Notice";
import { FigureCaption } from "../../components/plot/Plot";
import { InReport } from "../../components/Report";
import { formatCount, formatFixed } from "../../formatting/numbers";
import type { FitResult } from "../../generated/api";
import { AcceptanceMatrix } from "../curves/AcceptanceMatrix";
import { CurveComparisons } from "../curves/CurveComparisons";
import { createDecimalColumn } from "../curves/columns";
import { describeFiles, describeScanSource } from "../files/provenance";
import { measured } from "../files/scanFileStore";
import type { MeasuredScans } from "../files/useMeasuredScans";
import { formatProperties, listFitProperties } from "./fitMethod";
import { formatValue, Parameters, VERDICT_LABELS } from "./Parameters";
import { TradeOffs } from "./TradeOffs";

const NOTICE_KINDS = {
  good: "good",
  unconfirmed: "warning",
  "outside-library": "error",
  "poor-fit": "error",
} as const;

/** The whole result, for the screen and for the report. */
export function FitDetails({ result, reading }: { result: FitResult; reading: MeasuredScans }) {
  const inReport = useContext(InReport);
  const parameters = Object.values(result.parameters);
  const notes = parameters.flatMap(({ note }) => note || []);
  const warnings = result.warnings.filter((text) => ![result.summary, ...notes].includes(text));
  const values = parameters.map((each) => `${each.label} ${formatValue(each)} ${each.unit}`.trim());
  const method = [
    `${VERDICT_LABELS[result.verdict]} for ${result.heading}: ${values.join(", ")}.`,
    formatProperties(listFitProperties(result)),
  ].join(" ");
  const pairs = result.curves.map((curve) => ({
    ...curve,
    label: reading.labels[curve.scan] ?? curve.label,
    isDepthDose: reading.scans[curve.scan]?.axis === "depth",
    detector: result.uses[curve.scan]?.detector?.label.split(":")[0] ?? "",
    inputs: `Measured: ${describeScanSource(measured, reading.scans[curve.scan])}. ${method}`,
  }));
  type FittedPair = (typeof pairs)[number];
  return (
    <FigureCaption.Provider value={`${method} Measured: ${describeFiles(measured)}`}>
      <div class={result.trade_offs.length > 0 ? "fit-summary" : undefined}>
        <div class="stack">
          <h2>For {result.heading}</h2>
          <Notice kind={NOTICE_KINDS[result.verdict]}>
            <strong>
              <GlossaryTerm label={VERDICT_LABELS[result.verdict]} />.
            </strong>{" "}
            {result.summary}
            {result.verdict === "unconfirmed" &&
              !inReport &&
              " Type it beside the file's name above, or use “Edit all shown scans”."}
          </Notice>
          <Parameters result={result} />
          <p>
            <strong>{formatFixed(result.gamma.pass_percent, 1)}%</strong> of{" "}
            {formatCount(result.gamma.points, "point")} pass gamma ({result.gamma_criteria}).{" "}
            {result.chi_squared !== null && (
              <>
                <GlossaryTerm label="χ² per degree of freedom" /> is{" "}
                {formatFixed(result.chi_squared, 2)}.{" "}
              </>
            )}
            Method: {result.method_label}.
          </p>
        </div>
        <TradeOffs result={result} />
      </div>
      <Notices kind="info" messages={notes} />
      <Notices messages={warnings} />
      <AcceptanceMatrix acceptance={result.acceptance} pairs={pairs} calculatedLabel="Fitted" />
      <CurveComparisons<FittedPair>
        pairs={pairs}
        calculatedLabel="Fitted"
        columns={[
          pairs.some((pair) => pair.shift_mm !== null) &&
            createDecimalColumn("Shift (mm)", 1, (pair) => pair.shift_mm),
          pairs.some((pair) => pair.width_error_mm !== null) &&
            createDecimalColumn("Width error (mm)", 1, (pair) => pair.width_error_mm),
          pairs.some((pair) => pair.detector) && {
            title: "Detector",
            value: (pair) => pair.detector,
          },
        ]}
      />
      <ul class="hint">
        {result.limits.map((limit) => (
          <li key={limit}>{limit}</li>
        ))}
      </ul>
    </FigureCaption.Provider>
  );
}
