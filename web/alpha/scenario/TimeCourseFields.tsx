import { useHasFieldError } from "../../components/fields/fieldErrors";
import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { alphaCase, type CaseInputs } from "../case/caseRequest";
import { CELL_AMOUNT_LABELS, CellAmountFields, DecayFields } from "../case/ExposureFields";
import { CaseField, ExperimentField } from "../case/numberFields";
import { hasChanges } from "../case/storeChanges";
import { TableInput } from "../tables/TableInput";
import type { Scenario } from "./scenario";
import {
  DECAY_CORRECTION_LABELS,
  experimentInputs,
  KINETICS_LABELS,
  REPLATING_LABELS,
  timeCourseTable,
  UPTAKE_UNIT_LABELS,
} from "./scenarioInputs";
import { findApplicableKinetics, isReplatingUnstated } from "./scenarioRequest";

function selectAmount(choice: CaseInputs["amount"] | keyof typeof KINETICS_LABELS): void {
  if (choice === "phases" || choice === "table") {
    experimentInputs.set({ kinetics: choice });
  } else {
    experimentInputs.set({ kinetics: "case" });
    alphaCase.set({ amount: choice });
  }
}

/** Answers the question on replating. Cells are usually replated at the wash. */
export function setReplating(replating: keyof typeof REPLATING_LABELS): void {
  const replate_h = experimentInputs.value.replate_h || alphaCase.value.incubation_h;
  experimentInputs.set(replating === "yes" ? { replating, replate_h } : { replating });
}

export function TimeCourseFields({
  scenario,
  isAmountOptional,
}: {
  scenario: Scenario;
  isAmountOptional: boolean;
}) {
  const { inputs, experiment } = scenario;
  const applies = findApplicableKinetics(scenario);
  const { kinetics, isInCells } = applies;
  const needsWell = useHasFieldError("medium_volume_ml", "cell_count");
  const options = isInCells
    ? { ...(isAmountOptional && { none: "Not given" }), ...CELL_AMOUNT_LABELS, ...KINETICS_LABELS }
    : { [inputs.amount]: CELL_AMOUNT_LABELS.activity, table: KINETICS_LABELS.table };
  return (
    <FieldGroup title="Time course">
      {isAmountOptional && (
        <p class="hint">
          The assay gives the amounts. Values here set only the shape of the time course, and the
          ratio of cells to medium.
        </p>
      )}
      <SelectField
        label="Activity given as"
        options={options}
        value={kinetics === "case" ? inputs.amount : kinetics}
        onChange={selectAmount}
      />
      {kinetics === "case" && isInCells && <CellAmountFields inputs={inputs} />}
      {kinetics === "phases" && <PhaseFields isPercent={applies.isPercent} />}
      {kinetics === "table" && (
        <TableInput
          store={timeCourseTable}
          subject="time course"
          placeholder={"Time (h),Activity (mBq/cell)\n0,0\n4,2.1\n24,0.8"}
          hint="Time, with Bq/cell or Uptake (%), and/or Medium (kBq/mL). Each title needs its unit."
        />
      )}
      {kinetics !== "case" && (
        <>
          <SelectField
            label="Decay correction"
            options={DECAY_CORRECTION_LABELS}
            {...experimentInputs.bind("decay_correction")}
          />
          <CaseField name="exposure_h" hint="Later decays are not counted." />
        </>
      )}
      {applies.hasMedium && (
        <CaseField
          name="medium_kbq_per_ml"
          placeholder={kinetics === "table" ? "as in table" : "none"}
        />
      )}
      {kinetics !== "phases" && (applies.isInMedium || kinetics === "table") && (
        <CaseField
          name="incubation_h"
          placeholder={kinetics === "table" ? "as in table" : undefined}
        />
      )}
      <DecayFields {...applies} />
      {applies.canReplate && (
        <>
          <SelectField
            label="Replated sparsely?"
            hint={isReplatingUnstated(scenario) && "Replating ends the dose from neighbours."}
            options={REPLATING_LABELS}
            value={experiment.replating}
            onChange={setReplating}
          />
          {experiment.replating === "yes" && <ExperimentField name="replate_h" />}
        </>
      )}
      {applies.isTimed && (
        <Disclosure
          title={applies.hasMedium ? "Cell division and medium volume" : "Cell division"}
          open={
            needsWell ||
            applies.isPercent ||
            hasChanges(experimentInputs, ["doubling_time_h", "medium_volume_ml", "cell_count"])
          }
        >
          <ExperimentField name="doubling_time_h" placeholder="none" />
          {applies.hasMedium && (
            <>
              <ExperimentField name="medium_volume_ml" placeholder="none" />
              <ExperimentField name="cell_count" placeholder="none" />
            </>
          )}
        </Disclosure>
      )}
    </FieldGroup>
  );
}

function PhaseFields({ isPercent }: { isPercent: boolean }) {
  const hasUptakePhase = experimentInputs.value.uptake_half_time_h.trim() !== "";
  const hint = hasUptakePhase ? "Just before the wash." : "At time 0.";
  return (
    <>
      <SelectField
        label="Uptake unit"
        options={UPTAKE_UNIT_LABELS}
        {...experimentInputs.bind("uptake_unit")}
      />
      {isPercent ? (
        <ExperimentField name="uptake_percent" unit="%" hint={hint} />
      ) : (
        <CaseField name="activity_bq_per_cell" hint={hint} />
      )}
      <ExperimentField name="uptake_half_time_h" placeholder="instant" />
      <CaseField name="incubation_h" hint="Until the wash." placeholder="none" />
      <ExperimentField name="washed_off_fraction" placeholder="0" />
      <ExperimentField name="efflux_half_time_h" placeholder="none" />
      <ExperimentField name="efflux_plateau_fraction" placeholder="0" />
    </>
  );
}
