import { useHasFieldError } from "../../components/fields/fieldErrors";
import { SelectField } from "../../components/fields/SelectField";
import { Disclosure } from "../../components/layout/Disclosure";
import { FieldGroup } from "../../components/layout/FieldGroup";
import type { PositionsSummary } from "../../generated/api";
import { GEOMETRY_LABELS } from "../../generated/api";
import { LatticeField } from "../case/CaseFields";
import { alphaCase } from "../case/caseRequest";
import { CaseField, ExperimentField, SpheroidField } from "../case/numberFields";
import { hasChanges } from "../case/storeChanges";
import { LabellingFields } from "../spheroid/SpheroidFields";
import { LABELLING_MEMBERS, spheroidInputs } from "../spheroid/spheroidInputs";
import { TableInput } from "../tables/TableInput";
import { PositionsFields } from "./PositionsFields";
import {
  DENSITY_LABELS,
  DOSE_FIELDS,
  experimentInputs,
  RADIAL_UPTAKE_LABELS,
  radialUptakeTable,
} from "./scenarioInputs";

export function GeometryFields({ positions }: { positions?: PositionsSummary | null }) {
  const { geometry } = experimentInputs.value;
  return (
    <FieldGroup title="Geometry">
      <SelectField
        label="Arrangement"
        path="geometry"
        options={GEOMETRY_LABELS}
        {...experimentInputs.bind("geometry")}
      />
      {geometry === "colony" && <ExperimentField name="colony_radius_um" />}
      {(geometry === "monolayer" || geometry === "colony") && <LayerFields />}
      {geometry === "suspension" && (
        <CaseField name="cells" spec={DOSE_FIELDS.cells} placeholder="none" />
      )}
      {geometry === "spheroid" && <SpheroidGeometryFields />}
      {geometry === "positions" && <PositionsFields summary={positions} />}
      <Disclosure title="Non-uniform uptake" open={hasChanges(spheroidInputs, LABELLING_MEMBERS)}>
        <LabellingFields />
      </Disclosure>
    </FieldGroup>
  );
}

function LayerFields() {
  const { density, geometry } = experimentInputs.value;
  const hasWell =
    hasChanges(experimentInputs, ["well_diameter_mm", "medium_depth_mm"]) ||
    hasChanges(alphaCase, ["cells"]);
  return (
    <>
      <SelectField
        label="Density given as"
        options={DENSITY_LABELS}
        {...experimentInputs.bind("density")}
      />
      <ExperimentField name={density} />
      <Disclosure
        title={geometry === "monolayer" ? "Well, medium and cell count" : "Well and medium"}
        open={useHasFieldError("well_diameter_mm", "medium_depth_mm", "cells") || hasWell}
      >
        <ExperimentField name="well_diameter_mm" />
        <ExperimentField name="medium_depth_mm" />
        {geometry === "monolayer" && (
          <CaseField name="cells" spec={DOSE_FIELDS.cells} placeholder="full well" />
        )}
      </Disclosure>
    </>
  );
}

function SpheroidGeometryFields() {
  const profile = experimentInputs.value.radial_uptake;
  const hasStructure =
    hasChanges(experimentInputs, ["cold_core_radius_um"]) ||
    hasChanges(spheroidInputs, ["packing_fraction"]) ||
    hasChanges(alphaCase, ["lattice"]);
  return (
    <>
      <SpheroidField name="spheroid_radius_um" />
      <SelectField
        label="Radial uptake"
        options={RADIAL_UPTAKE_LABELS}
        {...experimentInputs.bind("radial_uptake")}
      />
      {profile === "step" && <SpheroidField name="penetration_um" placeholder="all" />}
      {profile === "exponential" && <ExperimentField name="uptake_length_um" />}
      {profile === "table" && (
        <TableInput
          store={radialUptakeTable}
          subject="radial uptake"
          placeholder={"depth_um,relative_activity\n0,1\n50,0.4\n200,0.05"}
          hint="Columns: depth_um or radius_um, and relative_activity."
        />
      )}
      <Disclosure title="Core and packing" open={hasStructure}>
        <ExperimentField name="cold_core_radius_um" placeholder="none" />
        <SpheroidField name="packing_fraction" placeholder="touching" />
        <LatticeField />
      </Disclosure>
    </>
  );
}
