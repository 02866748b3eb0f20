/** The inverse problem: the exposure that reaches a target. */

import { SelectField } from "../../components/fields/SelectField";
import { Panel } from "../../components/layout/Panel";
import { Notice } from "../../components/Notice";
import { formatFixed } from "../../formatting/numbers";
import type { CellDose, Solution } from "../../generated/api";
import type { Computation } from "../../hooks/useOperation";
import { ExperimentField } from "../case/numberFields";
import { formatResult, NumberReadout } from "../case/readouts";
import { DOSE_FIELDS, experimentInputs, TARGET_LABELS } from "../scenario/scenarioInputs";

/** The activities of `solution` that apply, per cell and in the medium. */
export function listRequiredActivities(solution: Solution | null | undefined) {
  return [
    { label: "Required activity", unit: "Bq per cell", value: solution?.activity_bq_per_cell ?? 0 },
    { label: "Required in the medium", unit: "kBq/mL", value: solution?.medium_kbq_per_ml ?? 0 },
  ].filter(({ value }) => value > 0);
}

export function TargetPanel({ of: { result, current, error } }: { of: Computation<CellDose> }) {
  const { target } = experimentInputs.value;
  const fields = (
    <>
      <SelectField label="Target" options={TARGET_LABELS} {...experimentInputs.bind("target")} />
      {target !== "none" && <ExperimentField name={target} />}
    </>
  );
  return (
    <Panel title="Activity for a target" actions={fields}>
      {result?.solution && !error && (
        <div class={current ? "stack" : "stack outdated"}>
          <SolutionReadouts solution={result.solution} />
        </div>
      )}
    </Panel>
  );
}

export function TargetSection({ solution }: { solution?: Solution | null }) {
  const { target, ...values } = experimentInputs.value;
  if (!solution || target === "none") return null;
  return (
    <>
      <h2>
        Activity for a target: {TARGET_LABELS[target].toLowerCase()} {values[target]}{" "}
        {DOSE_FIELDS[target].unit}
      </h2>
      <SolutionReadouts solution={solution} />
    </>
  );
}

/** The exposure that reaches the target, or the best that any exposure does. */
function SolutionReadouts({ solution }: { solution: Solution }) {
  const { dose_gy, decays_per_cell, survival, tcp } = solution;
  const outcomes = [
    dose_gy !== null && `dose ${formatResult(dose_gy)} Gy`,
    survival !== null && `surviving fraction ${formatResult(survival)}`,
    tcp !== null && `tumour control ${formatFixed(tcp, 3)}`,
  ];
  const outcome = outcomes.filter(Boolean).join(", ");
  if (!solution.is_reachable) {
    return (
      <Notice kind="warning">
        No activity reaches this target.
        {outcome && ` The best attainable is: ${outcome}.`}
      </Notice>
    );
  }
  const note = experimentInputs.value.kinetics === "table" && "At the peak of the time course";
  return (
    <>
      <div class="readouts">
        {listRequiredActivities(solution).map((activity) => (
          <NumberReadout key={activity.label} {...activity} note={note} />
        ))}
        {Boolean(decays_per_cell) && (
          <NumberReadout label="Required decays" value={decays_per_cell} unit="per cell" />
        )}
        <NumberReadout
          label="Exposure scale"
          value={solution.scale}
          note="Multiplies every activity given"
        />
      </div>
      <p class="hint">This gives {outcome}, if uptake stays proportional to the activity.</p>
    </>
  );
}
