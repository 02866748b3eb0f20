import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import { ACTIVITY_BASIS_LABELS } from "../../generated/api";
import { CaseFields, LatticeField, Z0Field } from "../case/CaseFields";
import { alphaCase } from "../case/caseRequest";
import { ExposureFields } from "../case/ExposureFields";
import { SpheroidField } from "../case/numberFields";
import { hasChanges } from "../case/storeChanges";
import { LABELLING_MEMBERS, spheroidInputs } from "./spheroidInputs";

/** How the activity differs between cells. */
export function LabellingFields() {
  return (
    <>
      <SpheroidField name="labelled_fraction" />
      <SelectField
        label="Activity averaged over"
        hint="MIRDcell takes the mean of all cells."
        options={ACTIVITY_BASIS_LABELS}
        {...spheroidInputs.bind("activity_basis")}
      />
      <SpheroidField name="uptake_spread" />
      <SpheroidField name="seed" />
    </>
  );
}

export function SpheroidFields() {
  const hasSettings =
    hasChanges(spheroidInputs, [...LABELLING_MEMBERS, "penetration_um", "packing_fraction"]) ||
    hasChanges(alphaCase, ["lattice"]);
  return (
    <>
      <CaseFields geometry="spheroid" hasMedium={false} />
      <FieldGroup title="Spheroid">
        <SpheroidField name="spheroid_radius_um" />
        <ExposureFields isSpheroid />
        <Z0Field />
        <Disclosure title="Uptake and packing" open={hasSettings}>
          <SpheroidField name="penetration_um" placeholder="all" />
          <LabellingFields />
          <SpheroidField name="packing_fraction" placeholder="touching" />
          <LatticeField />
        </Disclosure>
      </FieldGroup>
    </>
  );
}
