/** The cases to compare. Only their inputs are kept, so results always come from this version. */

import type { Property } from "../../components/layout/PropertyList";
import { stored } from "../../work/store";
import type { LinkedView } from "../case/caseLink";
import { alphaCase, buildSurvivalRequest, type CaseInputs } from "../case/caseRequest";
import { formatCaseName, listSurvivalProperties } from "../case/caseSummary";
import { completeScenario, type PartialScenario, type Scenario } from "../scenario/scenario";
import { buildDoseRequest, listUsedTables } from "../scenario/scenarioRequest";
import { formatScenarioName, listDoseProperties } from "../scenario/scenarioSummary";
import {
  adaptToSpheroid,
  buildSpheroidRequest,
  listSpheroidProperties,
  type SpheroidInputs,
  spheroidInputs,
} from "../spheroid/spheroidInputs";

/** The members are persisted. */
export interface Entry {
  name: string;
  inputs: CaseInputs;
  /** The inputs of a case from the Spheroid tab. */
  ball: SpheroidInputs | null;
  /** The other parts of a case from the Experiment tab. */
  scenario?: PartialScenario;
}

export const comparison = stored("alpha.comparison", { entries: [] as Entry[] }, ({ entries }) => ({
  entries: entries.map((entry) => ({
    ...entry,
    inputs: { ...alphaCase.initial, ...entry.inputs },
    ball: entry.ball && { ...spheroidInputs.initial, ...entry.ball },
  })),
}));

export function createEntry(view: LinkedView, scenario: Scenario): Entry {
  const { inputs, spheroid, experiment } = scenario;
  const name = formatCaseName(inputs);
  if (view === "cell") return { name, inputs, ball: null };
  if (view === "spheroid") {
    return {
      name: `${name}, ${spheroid.spheroid_radius_um} µm spheroid`,
      inputs: adaptToSpheroid(inputs),
      ball: spheroid,
    };
  }
  const tables = Object.fromEntries(
    listUsedTables(scenario).map(({ part, table }) => [part, table]),
  );
  return {
    name: formatScenarioName(scenario),
    inputs,
    ball: null,
    scenario: { spheroid, experiment, ...tables },
  };
}

function getEntryScenario({ inputs, scenario }: Entry): Scenario {
  return completeScenario({ ...scenario, inputs });
}

export function buildEntryRequest(entry: Entry) {
  const { inputs, ball, scenario } = entry;
  if (scenario)
    return { view: "experiment", request: buildDoseRequest(getEntryScenario(entry)) } as const;
  if (ball) return { view: "spheroid", request: buildSpheroidRequest(inputs, ball) } as const;
  return { view: "cell", request: buildSurvivalRequest(inputs) } as const;
}

/** Every input that decides the entry's results. */
export function listEntryProperties(entry: Entry, hasAlphas: boolean): Property[] {
  const { inputs, ball, scenario } = entry;
  if (scenario) return listDoseProperties(getEntryScenario(entry), hasAlphas);
  if (ball) return [...listSpheroidProperties(inputs, ball), ["Geometry", "Spheroid, alphas only"]];
  return [...listSurvivalProperties(inputs), ["Geometry", "One cell, alphas only"]];
}
