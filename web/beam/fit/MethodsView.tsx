import { Panel } from "../../components/layout/Panel";
import { PropertyList } from "../../components/layout/PropertyList";
import { Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { FigureCaption } from "../../components/plot/Plot";
import { Report } from "../../components/Report";
import { createTextColumns, Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatFixed } from "../../formatting/numbers";
import {
  FIT_METHOD_LABELS,
  type FittedParameter,
  type MethodComparison,
  type MethodResult,
} from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { describeFiles, FileChecksums } from "../files/provenance";
import { ExampleButton } from "../files/scanFilePanels";
import { measured } from "../files/scanFileStore";
import { formatProperties, listLikelihoodOptions } from "./fitMethod";
import { formatInterval, formatValue, VERDICT_LABELS } from "./Parameters";
import { useFitRequest } from "./useFitRequest";

export function MethodsView() {
  const { request } = useFitRequest();
  const comparison = useOperation("beam.methods", request);
  const result = comparison.current ? comparison.result : null;
  return (
    <Panel
      title="Four methods on your scans"
      actions={
        <Report title="Beam parameters by four methods" disabled={!result}>
          {result && <MethodTable {...result} />}
          <Panel title="Options of the likelihood fit">
            <PropertyList items={listLikelihoodOptions()} />
          </Panel>
          <FileChecksums title="Measured files" store={measured} />
        </Report>
      }
    >
      <OperationResult
        computation={comparison}
        empty={
          <p class="empty">
            Load and review scans under <a href="#/beam/fit">Fit</a> first. The likelihood fit then
            appears here beside the three methods of the DeepBeam paper.{" "}
            {measured.entries.length === 0 && <ExampleButton />}
          </p>
        }
      >
        {(displayed) => <MethodTable {...displayed} />}
      </OperationResult>
    </Panel>
  );
}

function formatParameter(parameter: FittedParameter | undefined): string {
  if (!parameter) return "–";
  if (parameter.status === "undetermined") return formatValue(parameter);
  const interval = parameter.interval95 ? ` (${formatInterval(parameter)})` : "";
  const { value, range, status } = parameter;
  const edge = value < range[0] || value > range[1] ? ", beyond the library" : ", at the edge";
  return `${formatValue(parameter)}${interval}${status === "at-edge" ? edge : ""}`;
}

function MethodTable({ methods, gamma_criteria, note }: MethodComparison) {
  const parameters = new Map(methods.flatMap((each) => Object.entries(each.parameters ?? {})));
  const headings = new Set(methods.flatMap((each) => each.heading || []));
  const buildRow = (title: string, formatCell: (method: MethodResult) => string) => [
    title,
    ...methods.map((method) => (method.refusal ? "–" : formatCell(method))),
  ];
  const rows = [
    [
      "Verdict",
      ...methods.map(({ verdict }) => (verdict ? VERDICT_LABELS[verdict] : "Not possible")),
    ],
    ...[...parameters].map(([name, parameter]) =>
      buildRow(formatTitleWithUnit(parameter), (method) =>
        formatParameter(method.parameters?.[name]),
      ),
    ),
    ...(headings.size > 1 ? [buildRow("Values are for", (method) => method.heading)] : []),
    buildRow("Scans used", (method) => String(method.scans_used)),
    buildRow("Gamma pass rate (%)", (method) => formatFixed(method.gamma?.pass_percent, 1)),
  ];
  const options = formatProperties([["Gamma", gamma_criteria], ...listLikelihoodOptions()]);
  const caption = `For ${[...headings].join("; ")}. ${options} Measured: ${describeFiles(measured, true)}`;
  return (
    <FigureCaption.Provider value={caption}>
      {headings.size > 0 && <h2>For {[...headings][0]}</h2>}
      <div class="methods stacked">
        <Table
          title="Four methods"
          rows={rows}
          columns={createTextColumns(["Result", ...methods.map((method) => method.label)])}
        />
      </div>
      <p class="hint">
        In brackets: 95% intervals. Gamma: {gamma_criteria}. {note}
      </p>
      <Notices kind="info" messages={listRemarks(methods)} />
    </FigureCaption.Provider>
  );
}

/** Each refusal and warning once, after the methods that give it. */
function listRemarks(methods: MethodResult[]): string[] {
  const getRemarks = (method: MethodResult) =>
    method.refusal ? [method.refusal] : method.warnings;
  return [...new Set(methods.flatMap(getRemarks))].map((sentence) => {
    const sources = methods.filter((method) => getRemarks(method).includes(sentence));
    const names = sources.map(({ method }) => FIT_METHOD_LABELS[method]).join(", ");
    return sources.length === methods.length ? sentence : `${names}: ${sentence}`;
  });
}
