import { SelectField } from "../../components/fields/SelectField";
import type { FIELDS } from "../../generated/api";
import { adaptToSpheroid } from "../spheroid/spheroidInputs";
import type { CaseInputs } from "./caseRequest";
import { alphaCase, buildCellExposure, findApplicableInputs } from "./caseRequest";
import { CaseField } from "./numberFields";

export const CELL_AMOUNT_LABELS = {
  decays: "Decays",
  activity: "Activity and time",
  residence: "Residence time",
};

/** The fields of the amount that `inputs` has chosen for the cells. */
export function CellAmountFields({ inputs }: { inputs: CaseInputs }) {
  const names = Object.keys(buildCellExposure(inputs)) as Array<keyof typeof FIELDS.Exposure>;
  return (
    <>
      {names.map((name) => (
        <CaseField
          key={name}
          name={name}
          placeholder={name === "biological_half_life_h" ? "none" : ""}
        />
      ))}
    </>
  );
}

/** The fields on physical decay that a nuclide's data do not supply. */
export function DecayFields(props: { hasStockAge: boolean; hasHalfLife: boolean }) {
  return (
    <>
      {props.hasStockAge && (
        <CaseField
          name="stock_age_h"
          hint="Since purification. At 0 the medium starts with no daughters."
        />
      )}
      {props.hasHalfLife && <CaseField name="half_life_h" placeholder="none" />}
    </>
  );
}

export function ExposureFields({ isSpheroid = false }: { isSpheroid?: boolean }) {
  const inputs = isSpheroid ? adaptToSpheroid(alphaCase.value) : alphaCase.value;
  const applies = findApplicableInputs(inputs);
  return (
    <>
      {applies.isInCells && (
        <>
          <SelectField
            label="Activity given as"
            options={{ ...(!isSpheroid && { none: "Not given" }), ...CELL_AMOUNT_LABELS }}
            value={inputs.amount}
            onChange={(amount) => alphaCase.set({ amount })}
          />
          <CellAmountFields inputs={inputs} />
        </>
      )}
      {!isSpheroid && !applies.isCluster && (
        <>
          <CaseField name="medium_kbq_per_ml" placeholder="none" />
          <CaseField name="incubation_h" />
        </>
      )}
      <DecayFields {...applies} />
    </>
  );
}
