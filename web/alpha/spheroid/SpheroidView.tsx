import { Panel } from "../../components/layout/Panel";
import { Readout } from "../../components/layout/Readout";
import { Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { formatFixed, formatPercent } from "../../formatting/numbers";
import type { Spheroid } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { useAmountAxis } from "../case/amountAxis";
import { CaseLayout } from "../case/CaseLayout";
import { CaseReport } from "../case/CaseReport";
import { alphaCase } from "../case/caseRequest";
import type { Amount } from "../case/caseSummary";
import { ALPHA_PHYSICS, formatEmitter } from "../case/caseSummary";
import { useEmitsAlphas } from "../case/EmitterFields";
import { CopyLinkButton, ReplacedCaseNotice } from "../case/LinkControls";
import { DoseMapPlot, RadialPlot, SurvivalTcpPlot } from "../case/plots";
import { RerunNotice } from "../case/RerunNotice";
import { formatResult, NumberReadout, TcpReadout } from "../case/readouts";
import { NoAlphasNotice, openExperiment, ScopeNotice } from "../case/ScopeNotice";
import { AddToComparisonButton } from "../comparison/AddToComparisonButton";
import { SpheroidFields } from "./SpheroidFields";
import { buildSpheroidRequest, listSpheroidProperties, spheroidInputs } from "./spheroidInputs";

const METHOD =
  "The integral gives each cell's effect on each other, summed by convolution on the lattice. " +
  "Decays are Poisson distributed, and tumour control is the product of each cell's kill " +
  `probability, averaged over labellings. ${ALPHA_PHYSICS}`;

export function SpheroidView() {
  const inputs = alphaCase.value;
  const hasAlphas = useEmitsAlphas(inputs);
  const request = hasAlphas ? buildSpheroidRequest(inputs, spheroidInputs.value) : null;
  const spheroid = useOperation("alpha.spheroid", request);
  const [amount, amountField] = useAmountAxis("spheroid", [spheroid.result?.curve]);
  const properties = listSpheroidProperties(inputs, spheroidInputs.value);
  const empty = hasAlphas ? (
    <RerunNotice onRun={spheroid.run} />
  ) : (
    <NoAlphasNotice geometry="spheroid" />
  );
  const results = (
    <OperationResult computation={spheroid} empty={empty}>
      {(result) => <SpheroidResults result={result} amount={amount} />}
    </OperationResult>
  );
  const actions = (
    <>
      {amountField}
      <AddToComparisonButton view="spheroid" disabled={!spheroid.current} />
      <CopyLinkButton view="spheroid" />
      <CaseReport
        title="Alpha dosimetry of a spheroid"
        disabled={!spheroid.current}
        inputs={properties}
        method={METHOD}
      >
        {results}
      </CaseReport>
    </>
  );
  return (
    <CaseLayout errors={[spheroid.error]} properties={properties} fields={<SpheroidFields />}>
      <ReplacedCaseNotice />
      <ScopeNotice geometry="spheroid" />
      <Panel title={`Spheroid with ${formatEmitter(inputs)}`} actions={actions}>
        {results}
        {hasAlphas && (
          <div class="row">
            <span class="hint">Alphas only. For electrons, a medium or a target:</span>
            <button type="button" onClick={() => openExperiment("spheroid")}>
              Open as an experiment
            </button>
          </div>
        )}
      </Panel>
    </CaseLayout>
  );
}

function SpheroidResults({ result, amount }: { result: Spheroid; amount: Amount }) {
  const { shells, slice, parent_only_tcp } = result;
  return (
    <>
      <div class="readouts">
        <Readout
          label="Cells"
          value={formatFixed(result.cells, 0)}
          note={`${formatFixed(result.labelled_cells, 0)} labelled, ${formatResult(result.decays_per_cell)} decays each`}
        />
        <NumberReadout
          label="Mean dose"
          value={result.mean_dose_gy}
          parentOnly={result.parent_only_mean_dose_gy}
          unit="Gy"
        />
        <NumberReadout
          label="Cross-dose"
          value={result.cross_dose_gy}
          unit="Gy"
          note={`Self-dose ${formatResult(result.self_dose_gy)} Gy`}
        />
        <Readout label="Unhit cells" value={formatPercent(result.unhit_fraction)} />
        <NumberReadout
          label="Surviving fraction"
          value={result.survival}
          parentOnly={result.parent_only_survival}
        />
        <TcpReadout
          tcp={result.tcp}
          sd={result.tcp_sd}
          note={parent_only_tcp !== null && `Parent only: ${formatFixed(parent_only_tcp, 3)}`}
        />
      </div>
      <Notices messages={result.warnings} />
      <div class="halves">
        <DoseMapPlot
          title="Dose in the central slice"
          map={{ x_um: slice.position_um, y_um: slice.position_um, dose_gy: slice.dose_gy }}
        />
        <RadialPlot
          title="Dose against radius"
          label="Dose (Gy)"
          radiusUm={shells.radius_um}
          columns={{ "Self-dose": shells.self_dose_gy, "Cross-dose": shells.cross_dose_gy }}
        />
        <RadialPlot
          title="Surviving fraction against radius"
          label="Fraction"
          radiusUm={shells.radius_um}
          columns={{ Surviving: shells.survival ?? [], Unhit: shells.unhit_fraction }}
        />
        <SurvivalTcpPlot curve={result.curve} amount={amount} />
      </div>
    </>
  );
}
