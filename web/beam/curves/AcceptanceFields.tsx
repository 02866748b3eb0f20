import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { type AcceptanceCriteria, FIELDS, TOLERANCE_PROTOCOL_LABELS } from "../../generated/api";
import { stored } from "../../work/store";

const SPECS = FIELDS.AcceptanceCriteria;

/** The criteria, which Fit and Compare share. */
export const acceptanceCriteria = stored("beam.acceptance", {
  tolerances: SPECS.tolerances.default as AcceptanceCriteria["tolerances"],
  min_pass_percent: String(SPECS.min_pass_percent.default),
});

export function AcceptanceFields() {
  return (
    <>
      <SelectField
        label="Tolerances"
        options={TOLERANCE_PROTOCOL_LABELS}
        {...acceptanceCriteria.bind("tolerances")}
      />
      <NumberField spec={SPECS.min_pass_percent} {...acceptanceCriteria.bind("min_pass_percent")} />
    </>
  );
}
