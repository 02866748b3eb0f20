import { useContext } from "preact/hooks";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { Panel } from "../../components/layout/Panel";
import { SplitLayout } from "../../components/layout/SplitLayout";
import { Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { InReport } from "../../components/Report";
import { METHOD_LABELS } from "../../generated/api";
import { useManualOperation, useOperation } from "../../hooks/useOperation";
import { useAmountAxis } from "../case/amountAxis";
import { CaseFields, MethodFields, Z0Field } from "../case/CaseFields";
import { CaseLayout } from "../case/CaseLayout";
import { CaseReport } from "../case/CaseReport";
import {
  alphaCase,
  buildCaseRequest,
  buildEmitterRequest,
  buildMomentsRequest,
  buildSurvivalRequest,
  findApplicableInputs,
} from "../case/caseRequest";
import { ALPHA_PHYSICS, formatCaseName, listSurvivalProperties } from "../case/caseSummary";
import { useEmitsAlphas } from "../case/EmitterFields";
import { ExposureFields } from "../case/ExposureFields";
import { CopyLinkButton, ReplacedCaseNotice } from "../case/LinkControls";
import { CaseField } from "../case/numberFields";
import { RerunNotice } from "../case/RerunNotice";
import { NoAlphasNotice, ScopeNotice } from "../case/ScopeNotice";
import { AddToComparisonButton } from "../comparison/AddToComparisonButton";
import { CellDiagram } from "./CellDiagram";
import { ExposureReadouts, MomentReadouts, SurvivalPlots } from "./CellResults";
import { DecayChainTable } from "./DecayChainTable";
import { JobLinks } from "./JobLinks";
import { MethodComparison } from "./MethodComparison";
import { MultiHitPanel, MultiHitResults, multiHitInputs, SingleHitPlot } from "./Spectra";

const SURVIVAL_METHOD =
  "Survival is from the spectrum of hits, with one parent decay and all its retained alphas as one Poisson event.";

export function CellView() {
  return (
    <>
      <JobLinks />
      {useEmitsAlphas(alphaCase.value) ? (
        <AlphaCellView />
      ) : (
        <SplitLayout inputs={<CaseFields />}>
          <NoAlphasNotice />
        </SplitLayout>
      )}
    </>
  );
}

function AlphaCellView() {
  const inputs = alphaCase.value;
  const { open, dose_gy } = multiHitInputs.value;
  const survival = useOperation("alpha.survival", buildSurvivalRequest(inputs));
  const spectrum = useOperation("alpha.spectrum", buildCaseRequest(inputs));
  const chain = useOperation(
    "alpha.chain",
    inputs.emitter === "nuclide" ? buildEmitterRequest(inputs) : null,
  );
  const multiHit = useOperation(
    "alpha.multi_hit",
    open ? { ...buildCaseRequest(inputs), dose_gy } : null,
  );
  const verification = useManualOperation("alpha.verify", buildMomentsRequest(inputs));
  const [amount, amountField] = useAmountAxis("cell", [survival.result]);
  const properties = listSurvivalProperties(inputs);
  const result = survival.error ? null : survival.result;
  const method = result && METHOD_LABELS[result.method];

  const summary = (
    <>
      <OperationResult computation={survival} empty={<RerunNotice onRun={survival.run} />}>
        {(latest) => (
          <>
            <div class="beside-diagram">
              <CellDiagram inputs={inputs} rangeUm={latest.range_um} />
              <MomentReadouts result={latest} />
            </div>
            {latest.at_exposure && <ExposureReadouts outcome={latest.at_exposure} />}
            <Notices messages={latest.warnings} />
            {latest.tcp && !findApplicableInputs(inputs).isCluster && <SpheroidHint />}
          </>
        )}
      </OperationResult>
      {(verification.running || verification.current || verification.error) && (
        <OperationResult computation={verification}>
          {(latest) => <MethodComparison result={latest} />}
        </OperationResult>
      )}
    </>
  );
  const curves = result && (
    <div class={survival.current ? "halves" : "halves outdated"}>
      <SurvivalPlots result={result} amount={amount} />
      <OperationResult computation={spectrum}>
        {(latest) => <SingleHitPlot spectrum={latest} />}
      </OperationResult>
    </div>
  );
  const chainTable = result && chain.result && (
    <OperationResult computation={chain}>
      {(latest) => <DecayChainTable chain={latest} />}
    </OperationResult>
  );
  const actions = (
    <>
      {survival.current && <span class="hint">{method}</span>}
      <button type="button" disabled={!survival.current} onClick={verification.run}>
        Verify
      </button>
      <AddToComparisonButton view="cell" disabled={!survival.current} />
      <CopyLinkButton view="cell" />
      <CaseReport
        title="Alpha microdosimetry of a cell"
        disabled={!survival.current}
        inputs={properties}
        method={`${method}. ${result?.accuracy} ${SURVIVAL_METHOD} ${ALPHA_PHYSICS}`}
      >
        {summary}
        {curves}
        {chainTable}
        {multiHit.current && multiHit.result && <MultiHitResults result={multiHit.result} />}
      </CaseReport>
    </>
  );

  return (
    <CaseLayout
      errors={[survival.error, multiHit.error]}
      properties={properties}
      fields={<CellInputs />}
    >
      <ReplacedCaseNotice />
      <ScopeNotice geometry="suspension" />
      <Panel title={formatCaseName(inputs)} actions={actions}>
        {summary}
      </Panel>
      {curves && (
        <Panel title="Curves" actions={amountField}>
          {curves}
        </Panel>
      )}
      {chainTable && <Panel title="Decay chain">{chainTable}</Panel>}
      {result && <MultiHitPanel of={multiHit} />}
    </CaseLayout>
  );
}

function SpheroidHint() {
  if (useContext(InReport)) return null;
  return (
    <p class="hint">
      For cells that irradiate each other, use <a href="#/alpha/spheroid">Spheroid</a>.
    </p>
  );
}

function CellInputs() {
  const inputs = alphaCase.value;
  const hasExposure =
    inputs.amount !== "none" || findApplicableInputs(inputs).isInMedium || inputs.cells !== "";
  return (
    <>
      <CaseFields />
      <FieldGroup title="Survival">
        <Z0Field />
        <Disclosure title="Activity, time and cell count" open={hasExposure}>
          <ExposureFields />
          <CaseField name="cells" placeholder="none" />
        </Disclosure>
        <MethodFields />
      </FieldGroup>
    </>
  );
}
