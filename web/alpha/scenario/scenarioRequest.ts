/** A scenario as the `cell` operations take it. Inputs that do not apply are not sent. */

import type { RequestOf } from "../../hooks/useOperation";
import {
  buildCaseRequest,
  buildCellExposure,
  type CaseInputs,
  findApplicableInputs,
  requireAmount,
} from "../case/caseRequest";
import { getTableFile } from "../tables/TableInput";
import type { Scenario } from "./scenario";

type DoseRequest = RequestOf<"cell.compute_dose">;

export function pickMembers<T extends object, K extends keyof T>(
  source: T,
  ...members: K[]
): Pick<T, K> {
  return Object.fromEntries(members.map((member) => [member, source[member]])) as Pick<T, K>;
}

/** Which parts of the time course apply. The others are kept, but neither shown nor sent. */
export function findApplicableKinetics({ inputs, experiment }: Scenario) {
  const { isInCells, isCluster } = findApplicableInputs(inputs);
  const kinetics = experiment.kinetics === "phases" && !isInCells ? "case" : experiment.kinetics;
  const isTimed = kinetics !== "case" || (isInCells && inputs.amount === "activity");
  const isPercent = kinetics === "phases" && experiment.uptake_unit === "uptake_percent";
  // Imported cells have no medium, but a percentage still needs the activity that was added.
  const hasMedium =
    !isCluster && (experiment.geometry !== "positions" || isPercent || kinetics === "table");
  const isInMedium = hasMedium && Boolean(inputs.medium_kbq_per_ml);
  return {
    kinetics,
    isInCells,
    hasMedium,
    isTimed,
    isPercent,
    isInMedium,
    hasHalfLife: inputs.emitter !== "nuclide" && (isTimed || isInMedium),
    hasStockAge: inputs.emitter === "nuclide" && hasMedium && (isInMedium || kinetics === "table"),
    canReplate: isTimed && isInCells && experiment.geometry !== "suspension",
  };
}

/** Whether the dose depends on a replating that the user has neither given nor ruled out. */
export function isReplatingUnstated(scenario: Scenario): boolean {
  const { replating, replate_h } = scenario.experiment;
  const isStated = replating === "no" || (replating === "yes" && replate_h.trim() !== "");
  return findApplicableKinetics(scenario).canReplate && !isStated;
}

export function buildExposureRequest(scenario: Scenario): NonNullable<DoseRequest["exposure"]> {
  const { inputs, experiment } = scenario;
  const applies = findApplicableKinetics(scenario);
  const cellExposure = {
    case: applies.isInCells && buildCellExposure(inputs),
    phases: {
      ...(applies.isPercent
        ? pickMembers(experiment, "uptake_percent")
        : pickMembers(inputs, "activity_bq_per_cell")),
      ...pickMembers(experiment, "uptake_half_time_h", "washed_off_fraction"),
      ...pickMembers(experiment, "efflux_half_time_h", "efflux_plateau_fraction"),
    },
    table: { time_course: getTableFile(scenario.timeCourse, "The pasted time course") },
  }[applies.kinetics];
  return {
    ...cellExposure,
    ...(applies.kinetics !== "case" && {
      ...pickMembers(inputs, "exposure_h", "incubation_h"),
      is_decay_corrected: experiment.decay_correction === "corrected",
    }),
    ...(applies.isInMedium && pickMembers(inputs, "medium_kbq_per_ml", "incubation_h")),
    ...(applies.hasStockAge && pickMembers(inputs, "stock_age_h")),
    ...(applies.hasHalfLife && pickMembers(inputs, "half_life_h")),
    ...(applies.isTimed && pickMembers(experiment, "doubling_time_h")),
    ...(applies.isTimed &&
      applies.hasMedium &&
      pickMembers(experiment, "medium_volume_ml", "cell_count")),
    ...(applies.canReplate &&
      experiment.replating === "yes" &&
      pickMembers(experiment, "replate_h")),
  };
}

export function buildGeometryRequest(scenario: Scenario): DoseRequest {
  const { inputs, spheroid, experiment, positions } = scenario;
  const { geometry } = experiment;
  const layer = pickMembers(experiment, experiment.density, "well_diameter_mm", "medium_depth_mm");
  const radialUptake = {
    step: () => pickMembers(spheroid, "penetration_um"),
    exponential: () => pickMembers(experiment, "uptake_length_um"),
    table: () => ({
      radial_uptake: getTableFile(scenario.radialUptake, "The pasted radial uptake"),
    }),
  }[experiment.radial_uptake];
  const fields = {
    suspension: () => pickMembers(inputs, "cells"),
    monolayer: () => ({ ...layer, ...pickMembers(inputs, "cells") }),
    colony: () => ({ ...layer, ...pickMembers(experiment, "colony_radius_um") }),
    spheroid: () => ({
      ...pickMembers(spheroid, "spheroid_radius_um", "packing_fraction"),
      ...pickMembers(experiment, "cold_core_radius_um"),
      ...pickMembers(inputs, "lattice"),
      ...radialUptake(),
    }),
    positions: () => ({
      positions: getTableFile(positions, "The pasted positions"),
      ...pickMembers(positions, "pixel_size_um", "slice_spacing_um", "activity_column", "image"),
      position_columns: [positions.x_column, positions.y_column, positions.z_column].filter(
        Boolean,
      ),
    }),
  }[geometry]();
  const uptake = pickMembers(
    spheroid,
    "labelled_fraction",
    "uptake_spread",
    "activity_basis",
    "seed",
  );
  return { geometry, ...fields, ...uptake };
}

/** The emitter, cell, source, geometry and time course: what every `cell` operation shares. */
export function buildScenarioRequest(scenario: Scenario) {
  const { medium, ...caseFields } = buildCaseRequest(scenario.inputs);
  return {
    ...caseFields,
    // Every other geometry places the medium itself.
    ...(scenario.experiment.geometry === "suspension" && medium && { medium }),
    ...buildGeometryRequest(scenario),
    exposure: buildExposureRequest(scenario),
    repair_half_time_h: scenario.experiment.repair_half_time_h,
  };
}

export function canEmitElectrons({ emitter }: CaseInputs): boolean {
  return emitter === "nuclide" || emitter === "electron";
}

export function buildResponseRequest({ inputs, experiment }: Scenario) {
  return {
    z0_gy: inputs.z0_gy,
    ...(canEmitElectrons(inputs) && pickMembers(experiment, "lq_alpha_per_gy", "lq_beta_per_gy2")),
  };
}

export function requireScenarioAmount(scenario: Scenario): Scenario {
  return { ...scenario, inputs: requireAmount(scenario.inputs) };
}

export function buildDoseRequest(scenario: Scenario): DoseRequest {
  const { experiment } = scenario;
  return {
    ...buildScenarioRequest(requireScenarioAmount(scenario)),
    ...buildResponseRequest(scenario),
    ...(experiment.target !== "none" && pickMembers(experiment, experiment.target)),
  };
}

/** The tables that the scenario reads. */
export function listUsedTables(scenario: Scenario) {
  const { geometry, radial_uptake, kinetics } = scenario.experiment;
  const tables = [
    geometry === "positions" && (["positions", "cell positions"] as const),
    geometry === "spheroid" &&
      radial_uptake === "table" &&
      (["radialUptake", "radial uptake"] as const),
    kinetics === "table" && (["timeCourse", "time course"] as const),
  ];
  return tables
    .filter((entry) => entry !== false)
    .map(([part, subject]) => ({ part, subject, table: scenario[part] }));
}

/** Names a table that the scenario needs and does not have yet, if there is one. */
export function findMissingTable(scenario: Scenario): string | null {
  return (
    listUsedTables(scenario).find(({ table }) => !table.file && !table.text.trim())?.subject ?? null
  );
}
