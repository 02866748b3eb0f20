import type { Property } from "../../components/layout/PropertyList";
import { ACTIVITY_BASIS_LABELS, FIELDS, LATTICE_LABELS } from "../../generated/api";
import type { RequestOf } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { buildCaseRequest, type CaseInputs, requireAmount } from "../case/caseRequest";
import { listCaseProperties, listFieldProperties } from "../case/caseSummary";
import { hasChanges } from "../case/storeChanges";

export const SPHEROID_FIELDS = FIELDS.SpheroidRequest;

export const spheroidInputs = stored("alpha.spheroid", {
  spheroid_radius_um: "200",
  labelled_fraction: String(SPHEROID_FIELDS.labelled_fraction.default),
  penetration_um: "",
  uptake_spread: String(SPHEROID_FIELDS.uptake_spread.default),
  activity_basis: SPHEROID_FIELDS.activity_basis.default as keyof typeof ACTIVITY_BASIS_LABELS,
  packing_fraction: "",
  seed: String(SPHEROID_FIELDS.seed.default),
});

export type SpheroidInputs = typeof spheroidInputs.initial;

export const LABELLING_MEMBERS: Array<keyof SpheroidInputs> = [
  "labelled_fraction",
  "activity_basis",
  "uptake_spread",
  "seed",
];

/** The alpha spheroid always has an amount in its cells, and no medium. */
export function adaptToSpheroid(inputs: CaseInputs): CaseInputs {
  return { ...requireAmount(inputs), medium_kbq_per_ml: "", incubation_h: "" };
}

export function buildSpheroidRequest(
  inputs: CaseInputs,
  spheroid: SpheroidInputs,
): RequestOf<"alpha.spheroid"> {
  return {
    ...buildCaseRequest(adaptToSpheroid(inputs)),
    ...spheroid,
    lattice: inputs.lattice,
    z0_gy: inputs.z0_gy,
  };
}

export function listSpheroidProperties(inputs: CaseInputs, spheroid: SpheroidInputs): Property[] {
  const { spheroid_radius_um, penetration_um, packing_fraction } = spheroid;
  return [
    ...listCaseProperties(adaptToSpheroid(inputs)),
    ...listFieldProperties(SPHEROID_FIELDS, {
      z0_gy: inputs.z0_gy,
      spheroid_radius_um,
      penetration_um,
      packing_fraction,
    }),
    ...listLabellingProperties(spheroid),
    ["Lattice", LATTICE_LABELS[inputs.lattice]],
  ];
}

/** How uptake differs between cells. Nothing, while those inputs have their initial values. */
export function listLabellingProperties(spheroid: SpheroidInputs): Property[] {
  if (!hasChanges({ value: spheroid, initial: spheroidInputs.initial }, LABELLING_MEMBERS))
    return [];
  const { labelled_fraction, uptake_spread, seed, activity_basis } = spheroid;
  return [
    ...listFieldProperties(SPHEROID_FIELDS, { labelled_fraction, uptake_spread, seed }),
    ["Activity averaged over", ACTIVITY_BASIS_LABELS[activity_basis].toLowerCase()],
  ];
}
