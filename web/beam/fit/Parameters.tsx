import { Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatExact, formatFixed } from "../../formatting/numbers";
import type { FitResult, FittedParameter } from "../../generated/api";
import { describeFiles } from "../files/provenance";
import { measured } from "../files/scanFileStore";
import { formatProperties, listFitProperties } from "./fitMethod";

export const VERDICT_LABELS = {
  good: "Good fit",
  unconfirmed: "Unconfirmed",
  "outside-library": "Outside the library",
  "poor-fit": "Poor fit",
};
const STATUS_LABELS = {
  determined: "Determined",
  undetermined: "Undetermined",
  "at-edge": "At the library's edge",
};

export function formatValue({ value, decimals, status }: FittedParameter): string {
  return status === "undetermined" ? "undetermined" : formatFixed(value, decimals);
}

export function formatInterval({ interval95, decimals }: FittedParameter): string {
  return interval95?.map((end) => formatFixed(end, decimals)).join(" to ") ?? "";
}

/** Each parameter with its interval, and the recommended settings for the Monte Carlo code. */
export function Parameters({ result }: { result: FitResult }) {
  const rows = Object.entries(result.parameters).map(([name, parameter]) => ({
    ...parameter,
    setting: result.settings.find((setting) => setting.name === name),
  }));
  type Row = (typeof rows)[number];
  const isGood = result.verdict === "good";
  const hasIntervals = rows.some((row) => row.interval95);
  return (
    <div class={isGood ? "parameters stacked" : "parameters stacked doubtful"}>
      <Table<Row>
        title="Beam parameters"
        rows={rows}
        csv={() => downloadParameters(result)}
        columns={[
          { title: "Parameter", value: formatTitleWithUnit },
          {
            title: isGood ? "Value" : "Nearest value",
            hasHelp: true,
            numeric: true,
            value: (row) => (row.status === "undetermined" ? null : row.value),
            show: (row) => (row.status === "undetermined" ? "–" : <b>{formatValue(row)}</b>),
          },
          hasIntervals && {
            title: "95% interval",
            hasHelp: true,
            numeric: true,
            value: formatInterval,
          },
          result.settings.length > 0 && {
            title: "Recommended setting",
            hasHelp: true,
            numeric: true,
            value: (row) => row.setting?.value ?? null,
            show: ({ setting }) =>
              setting ? (
                <>
                  {setting.held && <span class="hint">held at </span>}
                  <b>{formatFixed(setting.value, setting.decimals)}</b>
                </>
              ) : (
                "–"
              ),
          },
          {
            title: "Status",
            hasHelp: true,
            value: ({ status }) => (isGood || status !== "determined" ? STATUS_LABELS[status] : ""),
          },
          { title: "Library range", hasHelp: true, show: (row) => <RangeBar parameter={row} /> },
        ]}
      />
    </div>
  );
}

/** Exports the values, with what they are for and how they were obtained. */
function downloadParameters(result: FitResult): Promise<void> {
  const context = { Verdict: result.verdict, For: result.heading, Method: result.method_label };
  const constants = Object.entries({ ...context, ...result.versions });
  const header = ["Parameter", "Value", "95% interval", "Status", "Recommended setting"];
  const rows = Object.entries(result.parameters).map(([name, parameter]) => {
    const setting = result.settings.find((each) => each.name === name);
    return [
      formatTitleWithUnit(parameter),
      parameter.status === "undetermined" ? null : parameter.value,
      formatInterval(parameter),
      STATUS_LABELS[parameter.status],
      setting?.value ?? null,
      setting ? (setting.held ? "held at this value" : "fitted") : null,
      ...constants.map(([, value]) => value),
    ];
  });
  const titles = [...header, "Setting is", ...constants.map(([title]) => title)];
  const inputs = `${formatProperties(listFitProperties(result))} Measured: ${describeFiles(measured, true)}`;
  return downloadCsv("Beam parameters", titles, rows, inputs);
}

function RangeBar({ parameter }: { parameter: FittedParameter }) {
  const { range, value, interval95, status } = parameter;
  const [low, high] = range;
  const convertToPercent = (position: number) =>
    100 * Math.min(Math.max((position - low) / (high - low), 0), 1);
  return (
    <span class="range">
      <span class="hint">{formatExact(low)}</span>
      <span class="range-track" aria-hidden="true">
        {interval95 && (
          <span
            class="interval"
            style={{
              left: `${convertToPercent(interval95[0])}%`,
              right: `${100 - convertToPercent(interval95[1])}%`,
            }}
          />
        )}
        {status !== "undetermined" && (
          <span class="point" style={{ left: `${convertToPercent(value)}%` }} />
        )}
      </span>
      <span class="hint">{formatExact(high)}</span>
    </span>
  );
}
