/** The ranges of uncertain inputs. */

import { formatTitleWithUnit } from "../../formatting/labels";
import { RANGE_FACTOR_LABELS } from "../../generated/api";
import { stored } from "../../work/store";
import { findApplicableInputs, parsePairs } from "../case/caseRequest";
import type { Scenario } from "../scenario/scenario";
import { DOSE_FIELDS, TIME_COURSE_FIELDS } from "../scenario/scenarioInputs";
import { buildDoseRequest } from "../scenario/scenarioRequest";

/** `low` and `high` hold `input=value` pairs. */
export const uncertaintyInputs = stored("alpha.uncertainty", {
  open: false,
  low: "",
  high: "",
  use_assay: false,
  series: "",
});

export interface RangedInput {
  /** Its key in the request's `ranges`. */
  name: string;
  label: string;
  value: string;
}

const SIZE_MEMBERS = [
  "nucleus_radius_um",
  "cell_radius_um",
  "cell_spacing_um",
  "cells_per_cm2",
] as const;
const RETENTION_MEMBERS = [
  "biological_half_life_h",
  "washed_off_fraction",
  "efflux_half_time_h",
  "efflux_plateau_fraction",
] as const;

/** The inputs of `scenario` that the page offers a range for. */
export function listRangedInputs(
  scenario: Scenario,
  daughters: Array<{ nuclide: string; retained: number }>,
): RangedInput[] {
  const request = buildDoseRequest(scenario);
  const describeField = (spec: { name: string; label: string; unit: string }, value: unknown) => ({
    name: spec.name,
    label: formatTitleWithUnit(spec),
    value: String(value ?? ""),
  });
  const describeFactor = (name: keyof typeof RANGE_FACTOR_LABELS) => ({
    name,
    label: RANGE_FACTOR_LABELS[name],
    value: "1",
  });
  const retained = parsePairs(scenario.inputs.retain);
  return [
    ...(findApplicableInputs(scenario.inputs).isEllipsoid
      ? [describeFactor("nucleus_size_factor"), describeFactor("cell_size_factor")]
      : []),
    ...SIZE_MEMBERS.map((name) => describeField(DOSE_FIELDS[name], request[name])),
    describeFactor("activity_factor"),
    ...RETENTION_MEMBERS.map((name) =>
      describeField(TIME_COURSE_FIELDS[name], request.exposure?.[name]),
    ),
    ...daughters.map((daughter) => ({
      name: `retain.${daughter.nuclide}`,
      label: `${daughter.nuclide} retained`,
      value: retained[daughter.nuclide] ?? String(daughter.retained),
    })),
  ].filter((input) => input.value.trim());
}

/** The ranges that have an end. Python reports one whose other end is missing. */
export function collectRanges(inputs: RangedInput[]): Record<string, [string, string]> {
  const [low, high] = [uncertaintyInputs.value.low, uncertaintyInputs.value.high].map(parsePairs);
  const ranges = inputs.map(({ name }): [string, [string, string]] => [
    name,
    [low?.[name] ?? "", high?.[name] ?? ""],
  ]);
  return Object.fromEntries(ranges.filter(([, ends]) => ends.some(Boolean)));
}
