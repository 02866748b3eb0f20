/** Numeric inputs for the members of the scenario, with Python's labels and units. */

import type { FieldProps, FieldSpec } from "../../components/fields/Field";
import { NumberField } from "../../components/fields/NumberField";
import type { Binding, Store } from "../../work/store";
import {
  DOSE_FIELDS,
  experimentInputs,
  positionsTable,
  TIME_COURSE_FIELDS,
} from "../scenario/scenarioInputs";
import { SPHEROID_FIELDS, spheroidInputs } from "../spheroid/spheroidInputs";
import { alphaCase, CASE_FIELDS } from "./caseRequest";

type Options = Pick<FieldProps, "spec" | "hint"> & { placeholder?: string; unit?: string };

/** Returns a field for the members of `store` that `specs` describes. */
function createNumberField<T extends object, Specs extends Record<string, FieldSpec>>(
  store: Store<T>,
  specs: Specs,
) {
  return ({ name, ...options }: Options & { name: keyof T & keyof Specs }) => (
    <NumberField
      spec={specs[name]}
      {...options}
      {...(store.bind(name) as unknown as Binding<string>)}
    />
  );
}

const SCENARIO_FIELDS = { ...DOSE_FIELDS, ...TIME_COURSE_FIELDS };

export const CaseField = createNumberField(alphaCase, { ...SCENARIO_FIELDS, ...CASE_FIELDS });
export const SpheroidField = createNumberField(spheroidInputs, SPHEROID_FIELDS);
export const ExperimentField = createNumberField(experimentInputs, SCENARIO_FIELDS);
export const PositionsField = createNumberField(positionsTable, DOSE_FIELDS);
