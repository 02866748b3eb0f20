import { FieldGroup } from "../../components/layout/FieldGroup";
import type { PositionsSummary } from "../../generated/api";
import { CaseFields, Z0Field } from "../case/CaseFields";
import { alphaCase } from "../case/caseRequest";
import { useEmitsAlphas } from "../case/EmitterFields";
import { ExperimentField } from "../case/numberFields";
import { GeometryFields } from "./GeometryFields";
import { getScenario } from "./scenario";
import { experimentInputs } from "./scenarioInputs";
import { canEmitElectrons, requireScenarioAmount } from "./scenarioRequest";
import { TimeCourseFields } from "./TimeCourseFields";

interface Props {
  /** For a dose. An assay's data give the amount, so there it may be left out. */
  isAmountRequired?: boolean;
  hasClusters?: boolean;
  /** What was last read from the table of positions. */
  positions?: PositionsSummary | null;
}

/** The geometry, source, emitter, cell and time course. */
export function ScenarioFields({ isAmountRequired = false, hasClusters, positions }: Props) {
  const scenario = isAmountRequired ? requireScenarioAmount(getScenario()) : getScenario();
  return (
    <div class="scenario">
      <GeometryFields positions={positions} />
      <CaseFields
        geometry={experimentInputs.value.geometry}
        hasElectrons
        hasClusters={hasClusters}
      />
      <TimeCourseFields scenario={scenario} isAmountOptional={!isAmountRequired} />
    </div>
  );
}

export function ElectronResponseFields({ hint }: { hint: string }) {
  return (
    <>
      <ExperimentField name="lq_alpha_per_gy" placeholder="none" />
      <ExperimentField name="lq_beta_per_gy2" placeholder="none" hint={hint} />
    </>
  );
}

export function ResponseFields() {
  return (
    <FieldGroup title="Response">
      {useEmitsAlphas(alphaCase.value) && <Z0Field />}
      {canEmitElectrons(alphaCase.value) && (
        <>
          <ElectronResponseFields hint="Electrons count towards survival only with α or β." />
          <ExperimentField name="repair_half_time_h" />
        </>
      )}
    </FieldGroup>
  );
}
