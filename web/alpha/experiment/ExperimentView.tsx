import { useContext, useEffect } from "preact/hooks";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult, ProgressBar } from "../../components/OperationResult";
import { FigureCaption } from "../../components/plot/Plot";
import { downloadCsvText, formatCsv } from "../../formatting/download";
import { type RequestOf, useManualOperation, useOperation } from "../../hooks/useOperation";
import { AssaySection } from "../assay/AssaySection";
import { useAmountAxis } from "../case/amountAxis";
import { CaseLayout } from "../case/CaseLayout";
import { CaseReport } from "../case/CaseReport";
import { MAX_LINKED_CHARACTERS } from "../case/caseLink";
import { omitAbsent } from "../case/caseSummary";
import { useEmitsAlphas } from "../case/EmitterFields";
import { CopyLinkButton, ReplacedCaseNotice } from "../case/LinkControls";
import { RerunNotice } from "../case/RerunNotice";
import { AddToComparisonButton } from "../comparison/AddToComparisonButton";
import { ReplatingQuestion } from "../scenario/ReplatingQuestion";
import { ResponseFields, ScenarioFields } from "../scenario/ScenarioFields";
import { getScenario } from "../scenario/scenario";
import { buildDoseRequest, findMissingTable, listUsedTables } from "../scenario/scenarioRequest";
import {
  EXPERIMENT_PHYSICS,
  formatScenarioName,
  listDoseProperties,
} from "../scenario/scenarioSummary";
import { DosePlots, describePoints } from "./DosePlots";
import { DoseBreakdown, DoseDetails, DoseReadouts } from "./DoseReadouts";
import { ExampleButtons } from "./ExampleButtons";
import { GeometryDiagram } from "./GeometryDiagram";
import { TargetPanel, TargetSection } from "./TargetPanel";
import { UncertaintyPanel, UncertaintySection, useUncertainty } from "./UncertaintyPanel";

export function ExperimentView() {
  const scenario = getScenario();
  const missingTable = findMissingTable(scenario);
  const request = missingTable ? null : buildDoseRequest(scenario);
  const dose = useOperation("cell.compute_dose", request);
  const result = dose.error ? null : dose.result;
  const uncertainty = useUncertainty(scenario, result?.solution);
  const [amount, amountField] = useAmountAxis("experiment", [result?.curve]);
  const properties = omitAbsent([
    ...listDoseProperties(scenario, useEmitsAlphas(scenario.inputs)),
    result?.positions && ["SHA-256 of the positions", result.positions.sha256],
    describePoints("cells", result?.time_course?.cells),
    describePoints("medium", result?.time_course?.medium),
  ]);
  const omittedFiles = listUsedTables(scenario).flatMap(
    ({ table, subject }) =>
      table.file?.name ?? (table.text.length > MAX_LINKED_CHARACTERS ? `the ${subject}` : []),
  );

  const empty = missingTable ? (
    <p class="empty">Paste or load the {missingTable} among the inputs, or open an example.</p>
  ) : (
    <RerunNotice onRun={dose.run} />
  );
  const summary = (
    <OperationResult computation={dose} empty={empty}>
      {(latest) => (
        <>
          <div class="beside-diagram">
            <GeometryDiagram scenario={scenario} result={latest} />
            <DoseReadouts result={latest} />
          </div>
          <ReplatingQuestion />
          <DoseBreakdown result={latest} />
          <DoseDetails result={latest} />
          <Notices messages={latest.warnings} />
        </>
      )}
    </OperationResult>
  );
  const plots = result && <DosePlots result={result} amount={amount} />;
  const actions = (
    <>
      <AddToComparisonButton view="experiment" disabled={!dose.current} />
      <CopyLinkButton view="experiment" omittedFiles={omittedFiles} />
      <CaseReport
        title="Cell dosimetry of an experiment"
        disabled={!dose.current}
        inputs={properties}
        method={EXPERIMENT_PHYSICS}
      >
        {summary}
        <TargetSection solution={result?.solution} />
        {plots}
        <AssaySection scenario={scenario} />
        <UncertaintySection of={uncertainty} />
      </CaseReport>
    </>
  );
  const plotActions = (
    <>
      {request && result?.dose_map && <CellTableButton request={request} />}
      {result?.curve?.survival && amountField}
    </>
  );

  return (
    <CaseLayout
      errors={[dose.error]}
      properties={properties}
      fields={
        <>
          <ScenarioFields isAmountRequired positions={result?.positions} />
          <ResponseFields />
        </>
      }
    >
      <ReplacedCaseNotice />
      <ExampleButtons />
      <Panel title={formatScenarioName(scenario)} actions={actions}>
        {summary}
      </Panel>
      <TargetPanel of={dose} />
      {(result?.curve?.survival || result?.time_course || result?.dose_map) && (
        <Panel title="Curves" actions={plotActions}>
          <div class={dose.current ? "stack" : "stack outdated"}>{plots}</div>
        </Panel>
      )}
      <UncertaintyPanel of={uncertainty} disabled={!dose.current} />
    </CaseLayout>
  );
}

function CellTableButton({ request }: { request: RequestOf<"cell.compute_dose"> }) {
  const caption = useContext(FigureCaption);
  const table = useManualOperation("cell.compute_dose", { ...request, include_cell_table: true });
  useEffect(() => {
    if (table.result?.cell_table_csv) void downloadCellTable(table.result.cell_table_csv, caption);
  }, [table.result]);
  if (table.progress) return <ProgressBar {...table.progress} onCancel={table.cancel} />;
  return (
    <>
      <button type="button" disabled={table.running} onClick={table.run}>
        Download dose per cell
      </button>
      {table.error && <Notice kind="error">{table.error.message}</Notice>}
    </>
  );
}

/** Adds the column `Inputs` of the other exports to `csv`, whose cells are all numbers. */
async function downloadCellTable(csv: string, caption: string): Promise<void> {
  const cells = (await formatCsv([], [[]], caption)).split("\n");
  downloadCsvText(
    "Dose per cell",
    csv.replaceAll("\n", () => `,${cells.shift() ?? ""}\n`),
  );
}
