/** A case in words, for legends and reports. */

import type { Property } from "../../components/layout/PropertyList";
import {
  type AMOUNT_LABELS,
  FIELDS,
  LATTICE_LABELS,
  LONG_LIVED_DAYS,
  MEDIUM_LABELS,
  METHOD_LABELS,
  SOURCE_LABELS,
} from "../../generated/api";
import {
  alphaCase,
  buildCaseRequest,
  buildCellRequest,
  CASE_FIELDS,
  type CaseInputs,
  findApplicableInputs,
  listSources,
  parsePairs,
  SOLVER_MEMBERS,
} from "./caseRequest";
import { hasChanges } from "./storeChanges";

export const ALPHA_PHYSICS =
  "Straight tracks and continuous slowing down in water (NIST ASTAR ranges; ENSDF decay data of " +
  "October 2023). Alphas only: betas and photons are not counted, and there is no RBE.";

export type Amount = keyof typeof AMOUNT_LABELS;

export function formatEmitter(inputs: CaseInputs): string {
  return {
    energy: `${inputs.energy_mev} MeV alphas`,
    nuclide: inputs.nuclide,
    lines: "Alpha line spectrum",
    electron: `${inputs.electron_kev} keV electrons`,
  }[inputs.emitter];
}

export function formatCaseName(inputs: CaseInputs): string {
  return `${formatEmitter(inputs)}, ${formatSources(inputs).toLowerCase()}`;
}

export function formatSources(inputs: CaseInputs): string {
  const fractions = parsePairs(inputs.mixture);
  return listSources(inputs)
    .map((source) => `${SOURCE_LABELS[source]} ${fractions[source] ?? ""}`.trim())
    .join(" : ");
}

export function listCaseProperties(inputs: CaseInputs): Property[] {
  const exposure = buildCaseRequest(inputs).exposure ?? {};
  return [...listCellProperties(inputs, true), ...listFieldProperties(FIELDS.Exposure, exposure)];
}

/** The source, emitter and cell. Only a cell that `isIsolated` has a choice of medium. */
export function listCellProperties(inputs: CaseInputs, isIsolated: boolean): Property[] {
  const applies = findApplicableInputs(inputs);
  return omitAbsent([
    ["Source", formatSources(inputs)],
    ...listEmitterProperties(inputs),
    describeCellSize(inputs, applies.isEllipsoid),
    applies.isCluster && ["Lattice", LATTICE_LABELS[inputs.lattice]],
    !applies.isCluster && inputs.size_spread && ["Size spread", inputs.size_spread],
    isIsolated && applies.hasMedium && ["Medium", MEDIUM_LABELS[inputs.medium]],
  ]);
}

export function listEmitterProperties(inputs: CaseInputs): Property[] {
  const lines = `MeV and yield: ${inputs.lines.trim().replace(/\n+/g, "; ")}`;
  const fractions = Object.entries(parsePairs(inputs.retain)).map((pair) => pair.join(": "));
  const others = `${fractions.length ? "all others" : "All"} with half-lives up to ${LONG_LIVED_DAYS} days`;
  return omitAbsent([
    ["Emitter", inputs.emitter === "lines" ? lines : formatEmitter(inputs)],
    inputs.emitter === "nuclide" && ["Retained daughters", [...fractions, others].join(", ")],
  ]);
}

export function describeCellSize(inputs: CaseInputs, isEllipsoid: boolean): Property {
  const [nucleus, cell] = Object.values(buildCellRequest(inputs, isEllipsoid)).map((size) =>
    [size].flat().join(" × "),
  );
  return [isEllipsoid ? "Semi-axes" : "Radii", `nucleus ${nucleus} µm, cell ${cell} µm`];
}

/** Every input that decides the results of the Cell tab. */
export function listSurvivalProperties(inputs: CaseInputs): Property[] {
  const { z0_gy, cells, method, precision, seed } = inputs;
  const hasSolverSettings = hasChanges(
    { value: inputs, initial: alphaCase.initial },
    SOLVER_MEMBERS,
  );
  return omitAbsent([
    ...listCaseProperties(inputs),
    ...listFieldProperties(CASE_FIELDS, {
      z0_gy,
      cells,
      ...(hasSolverSettings && { precision, seed }),
    }),
    hasSolverSettings && ["Solver", METHOD_LABELS[method]],
  ]);
}

/** Drops the entries whose condition was false. */
export function omitAbsent(entries: Array<Property | false | "" | null | undefined>): Property[] {
  return entries.filter((entry) => Array.isArray(entry));
}

/** Each value that was given, under the label and unit that Python has for it. */
export function listFieldProperties(
  specs: Record<string, { name: string; label?: string; unit?: string }>,
  values: object,
): Property[] {
  return Object.entries(values)
    .filter(([name, value]) => value && specs[name]?.label)
    .map(([name, value]) => [
      `${specs[name]?.label}`,
      `${value} ${specs[name]?.unit ?? ""}`.trim(),
    ]);
}

/** The inputs on one line, for an exported figure or table. */
export function formatCaption(properties: Property[]): string {
  return properties.map((property) => property.join(": ")).join(" · ");
}
