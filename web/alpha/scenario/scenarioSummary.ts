/** A scenario in words, for legends, captions and reports. */

import type { Property } from "../../components/layout/PropertyList";
import { formatCount } from "../../formatting/numbers";
import { GEOMETRY_LABELS, LATTICE_LABELS } from "../../generated/api";
import {
  formatEmitter,
  formatSources,
  listCellProperties,
  listFieldProperties,
  omitAbsent,
} from "../case/caseSummary";
import { listLabellingProperties } from "../spheroid/spheroidInputs";
import type { TableSource } from "../tables/TableInput";
import { getTableFile } from "../tables/TableInput";
import type { Scenario } from "./scenario";
import { DECAY_CORRECTION_LABELS, DOSE_FIELDS, TIME_COURSE_FIELDS } from "./scenarioInputs";
import {
  buildExposureRequest,
  buildGeometryRequest,
  buildResponseRequest,
  findApplicableKinetics,
  isReplatingUnstated,
  requireScenarioAmount,
} from "./scenarioRequest";

export const EXPERIMENT_PHYSICS =
  "Alphas: straight tracks and continuous slowing down in water (NIST ASTAR), with the stochastic " +
  "z0 model. Electrons: point kernels in water (Geant4), with linear-quadratic survival and the " +
  "Lea-Catcheside factor of the dose rate. Daughters follow Bateman's equations (ENSDF data). " +
  "Doses are to the nucleus, and means over all cells. Photons are not counted.";

const MAX_QUOTED_BYTES = 1000;

/** A short text table is quoted whole, so that a report or an export reproduces it. */
function describeTable(table: TableSource): string {
  const { name = "", content = new Uint8Array() } = getTableFile(table, "Pasted") ?? {};
  if (content.length > MAX_QUOTED_BYTES) return `${name}, ${formatCount(content.length, "byte")}`;
  const lines = new TextDecoder()
    .decode(content)
    .trim()
    .split(/\s*\n\s*/);
  return `${name}: ${lines
    .join(" | ")
    .replace(/\t/g, "; ")
    .replace(/\p{Cc}/gu, "")}`;
}

/** The source region and the geometry: "cell surface, monolayer". */
export function formatArrangement({ inputs, experiment }: Scenario): string {
  return `${formatSources(inputs)}, ${GEOMETRY_LABELS[experiment.geometry]}`.toLowerCase();
}

export function formatScenarioName(scenario: Scenario): string {
  return `${formatEmitter(scenario.inputs)}, ${formatArrangement(scenario)}`;
}

export function listScenarioProperties(scenario: Scenario): Property[] {
  const { inputs, spheroid, experiment, positions } = scenario;
  const { geometry } = experiment;
  const { kinetics, canReplate } = findApplicableKinetics(scenario);
  const { radial_uptake, position_columns, activity_column, image, ...geometryFields } =
    buildGeometryRequest(scenario);
  return omitAbsent([
    ...listCellProperties(inputs, geometry === "suspension"),
    ["Geometry", GEOMETRY_LABELS[geometry]],
    ...listFieldProperties(DOSE_FIELDS, {
      ...geometryFields,
      labelled_fraction: null,
      uptake_spread: null,
      seed: null,
    }),
    ...listLabellingProperties(spheroid),
    geometry === "spheroid" && ["Lattice", LATTICE_LABELS[inputs.lattice]],
    radial_uptake && ["Radial uptake", describeTable(scenario.radialUptake)],
    geometry === "positions" && ["Positions", describeTable(positions)],
    Boolean(position_columns?.length) && ["Coordinate columns", position_columns?.join(", ")],
    activity_column && ["Activity column", activity_column],
    image && ["Image", image],
    kinetics === "table" && ["Time course", describeTable(scenario.timeCourse)],
    kinetics !== "case" && ["Activities", DECAY_CORRECTION_LABELS[experiment.decay_correction]],
    ...listFieldProperties(TIME_COURSE_FIELDS, buildExposureRequest(scenario)),
    isReplatingUnstated(scenario)
      ? ["Replating", "Not stated; none is assumed"]
      : canReplate && experiment.replating === "no" && ["Replating", "None"],
  ]);
}

/** The scenario with its amount and response: all that decides a dose and a survival. */
export function listDoseProperties(scenario: Scenario, hasAlphas = true): Property[] {
  const { z0_gy, ...linearQuadratic } = buildResponseRequest(scenario);
  const { repair_half_time_h, target } = scenario.experiment;
  return [
    ...listScenarioProperties(requireScenarioAmount(scenario)),
    ...listFieldProperties(DOSE_FIELDS, {
      ...(hasAlphas && { z0_gy }),
      ...linearQuadratic,
      ...(linearQuadratic.lq_beta_per_gy2 && { repair_half_time_h }),
      ...(target !== "none" && { [target]: scenario.experiment[target] }),
    }),
  ];
}
