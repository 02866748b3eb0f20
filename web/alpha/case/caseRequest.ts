/** The case as it was typed, and as the operations take it. */

import { FIELDS } from "../../generated/api";
import type { RequestOf } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import type { Source } from "./sourceRegions";
import { isClusterSource, SOURCES } from "./sourceRegions";

export const CASE_FIELDS = FIELDS.SurvivalRequest;
export const EMITTER_LABELS = {
  energy: "Monoenergetic",
  nuclide: "Radionuclide",
  lines: "Lines",
  electron: "Electron",
};

/**
 * Every member is text, so that the address can hold it. The first visit shows this case.
 * Links omit initial values, so changing one changes the link format.
 */
export const alphaCase = stored("alpha.case", {
  source: "surface" as Source,
  /** Fractions as `name=value` pairs, in place of the source. */
  mixture: "",
  emitter: "energy" as keyof typeof EMITTER_LABELS,
  energy_mev: "5.43",
  electron_kev: "100",
  nuclide: "Ac-225",
  retain: "",
  lines: "5.87 0.42\n7.45 0.58",
  shape: "round" as "round" | "ellipsoid",
  nucleus_radius_um: "8.1",
  cell_radius_um: "12.5",
  nucleus_a: "8",
  nucleus_b: "6",
  nucleus_c: "3",
  cell_a: "16",
  cell_b: "12",
  cell_c: "4.5",
  size_spread: "",
  lattice: CASE_FIELDS.lattice.default as (typeof CASE_FIELDS.lattice.choices)[number],
  medium: CASE_FIELDS.medium.default as (typeof CASE_FIELDS.medium.choices)[number],
  method: CASE_FIELDS.method.default as (typeof CASE_FIELDS.method.choices)[number],
  seed: String(CASE_FIELDS.seed.default),
  precision: String(CASE_FIELDS.precision.default),
  z0_gy: "0.7",
  cells: "",
  amount: "none" as "none" | "decays" | "activity" | "residence",
  decays_per_cell: "100",
  activity_bq_per_cell: "0.001",
  exposure_h: "24",
  biological_half_life_h: "",
  residence_h: "10",
  medium_kbq_per_ml: "",
  incubation_h: "",
  half_life_h: "",
  stock_age_h: "24",
});

export type CaseInputs = typeof alphaCase.initial;

export const SOLVER_MEMBERS = ["method", "precision", "seed"] as const;

export function parsePairs(text: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(text));
}

/** The pairs with one value changed. An empty value takes the pair out. */
export function setPair(text: string, name: string, value: string): string {
  const pairs = Object.entries({ ...parsePairs(text), [name]: value });
  return String(new URLSearchParams(pairs.filter(([, fraction]) => fraction.trim())));
}

export function listSources(inputs: CaseInputs): Source[] {
  const fractions = parsePairs(inputs.mixture);
  return inputs.mixture ? SOURCES.filter((source) => source in fractions) : [inputs.source];
}

/** Which inputs apply to this case. The others are kept, but neither shown nor sent. */
export function findApplicableInputs(inputs: CaseInputs) {
  const sources = listSources(inputs);
  const isCluster = sources.some(isClusterSource);
  const isInCells = sources.some((source) => source !== "medium");
  const isInMedium = !isCluster && Boolean(inputs.medium_kbq_per_ml);
  return {
    isCluster,
    isInCells,
    isInMedium,
    isEllipsoid: !isCluster && inputs.shape === "ellipsoid",
    hasMedium: sources.includes("medium") || isInMedium,
    hasStockAge: isInMedium && inputs.emitter === "nuclide",
    hasHalfLife:
      inputs.emitter !== "nuclide" && (isInMedium || (isInCells && inputs.amount === "activity")),
  };
}

/** A dose needs an amount, so a case without one takes its number of decays. */
export function requireAmount(inputs: CaseInputs): CaseInputs {
  return inputs.amount === "none" ? { ...inputs, amount: "decays" } : inputs;
}

export function buildEmitterRequest(inputs: CaseInputs) {
  if (inputs.emitter === "nuclide")
    return { nuclide: inputs.nuclide, retain: parsePairs(inputs.retain) };
  if (inputs.emitter === "energy") return { energy_mev: inputs.energy_mev };
  if (inputs.emitter === "electron") return { electron_kev: inputs.electron_kev };
  const rows = inputs.lines.split("\n").filter((row) => row.trim());
  return { lines: rows.map((row) => row.trim().split(/,?\s+|\s*;\s*/) as [string, string]) };
}

/** The members of the case that give the amount in the cells. */
export function buildCellExposure(inputs: CaseInputs) {
  const { decays_per_cell, activity_bq_per_cell, exposure_h, biological_half_life_h } = inputs;
  return {
    none: {},
    decays: { decays_per_cell },
    activity: { activity_bq_per_cell, exposure_h, biological_half_life_h },
    residence: { activity_bq_per_cell, residence_h: inputs.residence_h },
  }[inputs.amount];
}

export function buildCellRequest(inputs: CaseInputs, isEllipsoid = inputs.shape === "ellipsoid") {
  if (!isEllipsoid) {
    return { nucleus_radius_um: inputs.nucleus_radius_um, cell_radius_um: inputs.cell_radius_um };
  }
  return {
    nucleus_axes_um: [inputs.nucleus_a, inputs.nucleus_b, inputs.nucleus_c] as const,
    cell_axes_um: [inputs.cell_a, inputs.cell_b, inputs.cell_c] as const,
  };
}

export function buildCaseRequest(inputs: CaseInputs): RequestOf<"alpha.spectrum"> {
  const applies = findApplicableInputs(inputs);
  const { medium_kbq_per_ml, incubation_h } = inputs;
  return {
    ...buildEmitterRequest(inputs),
    ...(inputs.mixture ? { mixture: parsePairs(inputs.mixture) } : { source: inputs.source }),
    ...buildCellRequest(inputs, applies.isEllipsoid),
    ...(applies.isCluster ? { lattice: inputs.lattice } : { size_spread: inputs.size_spread || 0 }),
    ...(applies.hasMedium && { medium: inputs.medium }),
    exposure: {
      ...(applies.isInCells && buildCellExposure(inputs)),
      ...(applies.isInMedium && { medium_kbq_per_ml, incubation_h }),
      ...(applies.hasStockAge && { stock_age_h: inputs.stock_age_h }),
      ...(applies.hasHalfLife && { half_life_h: inputs.half_life_h }),
    },
  };
}

export function buildMomentsRequest(inputs: CaseInputs): RequestOf<"alpha.moments"> {
  return {
    ...buildCaseRequest(inputs),
    method: inputs.method,
    seed: inputs.seed,
    precision: inputs.precision,
  };
}

export function buildSurvivalRequest(inputs: CaseInputs): RequestOf<"alpha.survival"> {
  return { ...buildMomentsRequest(inputs), z0_gy: inputs.z0_gy, cells: inputs.cells };
}
