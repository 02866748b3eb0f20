/**
 * The scenario in the address.
 *
 * A link lists the members that differ from their initial values. Those of `alpha.case` have their
 * own names, and those of other parts are written `part.member`.
 */

import { effect, untracked } from "@preact/signals";
import { route, showInAddress } from "../../app/router";
import { ACTIVITY_BASIS_LABELS } from "../../generated/api";
import { storageProblem } from "../../work/indexedDb";
import { isEqual } from "../../work/merge";
import { stored } from "../../work/store";
import { applyUndoable } from "../../work/undo";
import {
  completeScenario,
  getScenario,
  type PartialScenario,
  type Scenario,
  setScenario,
} from "../scenario/scenario";
import { EXPERIMENT_CHOICES } from "../scenario/scenarioInputs";
import { CASE_FIELDS, EMITTER_LABELS } from "./caseRequest";
import { SOURCES } from "./sourceRegions";

type Part = keyof Scenario;

/** The parts that decide each view's results. */
const LINKED_PARTS = {
  cell: ["inputs"],
  spheroid: ["inputs", "spheroid"],
  experiment: ["inputs", "spheroid", "experiment", "timeCourse", "radialUptake", "positions"],
} satisfies Record<string, Part[]>;

export type LinkedView = keyof typeof LINKED_PARTS;

/** `source` marks an address as a case, and `stock_age_h` as one that is later than version 1. */
const ALWAYS_LINKED = ["source", "stock_age_h"];
/** A longer pasted table is left out of a link, as a loaded file is. */
export const MAX_LINKED_CHARACTERS = 4000;
const VERSION_1_VALUES = { stock_age_h: "0" };

const CHOICES: Partial<Record<string, readonly string[]>> = {
  source: SOURCES,
  emitter: Object.keys(EMITTER_LABELS),
  shape: ["round", "ellipsoid"],
  amount: ["none", "decays", "activity", "residence"],
  lattice: CASE_FIELDS.lattice.choices,
  medium: CASE_FIELDS.medium.choices,
  method: CASE_FIELDS.method.choices,
  "spheroid.activity_basis": Object.keys(ACTIVITY_BASIS_LABELS),
  ...Object.fromEntries(
    Object.entries(EXPERIMENT_CHOICES).map(([member, labels]) => [
      `experiment.${member}`,
      Object.keys(labels),
    ]),
  ),
};

/** What links replaced, kept across reloads. `linkQuery` is the case that the last link set. */
export const replacedCase = stored("alpha.replaced-case", {
  parts: null as PartialScenario | null,
  linkView: "cell" as LinkedView,
  linkQuery: "",
});

function getParameterName(part: Part, member: string): string {
  return part === "inputs" ? member : `${part}.${member}`;
}

function encodeScenario(view: LinkedView, scenario: Scenario): Record<string, string> {
  const initial = completeScenario({});
  const parameters: Record<string, string> = {};
  for (const part of LINKED_PARTS[view]) {
    for (const [member, value] of Object.entries(scenario[part])) {
      const name = getParameterName(part, member);
      const isChanged = value !== Reflect.get(initial[part], member);
      if (
        typeof value === "string" &&
        value.length <= MAX_LINKED_CHARACTERS &&
        (isChanged || ALWAYS_LINKED.includes(name))
      ) {
        parameters[name] = value;
      }
    }
  }
  return parameters;
}

function decodeScenario(view: LinkedView, query: URLSearchParams): PartialScenario {
  const defaults = completeScenario({ inputs: VERSION_1_VALUES });
  const decodePart = (part: Part) =>
    Object.entries(defaults[part]).map(([member, defaultValue]) => {
      const name = getParameterName(part, member);
      const value = typeof defaultValue === "string" ? query.get(name) : null;
      const isValid = value !== null && (CHOICES[name]?.includes(value) ?? true);
      return [member, isValid ? value : defaultValue];
    });
  return Object.fromEntries(
    LINKED_PARTS[view].map((part) => [part, Object.fromEntries(decodePart(part))]),
  );
}

function formatQuery(view: LinkedView, scenario: Scenario): string {
  return String(new URLSearchParams(encodeScenario(view, scenario)));
}

export function formatCaseLink(view: LinkedView): string {
  return `${location.href.split("#")[0]}#/alpha/${view}?${formatQuery(view, getScenario())}`;
}

function openCaseLink(view: LinkedView, query: URLSearchParams): void {
  const current = getScenario();
  const linked = { ...current, ...decodeScenario(view, query) } as Scenario;
  if (isEqual(current, linked)) return;
  const initial = completeScenario({});
  const parts: Part[] = LINKED_PARTS[view];
  const previous = replacedCase.value;
  // After several links in a row, the case to restore is still the user's own.
  const isUneditedLink = previous.linkQuery === formatQuery(previous.linkView, current);
  const ownParts = {
    ...Object.fromEntries(parts.map((part) => [part, current[part]])),
    ...(isUneditedLink && previous.parts),
  };
  if (parts.every((part) => isEqual(current[part], initial[part]))) {
    setScenario(linked);
    return;
  }
  applyUndoable("Opened the case of a link.", () => {
    replacedCase.set({ parts: ownParts, linkView: view, linkQuery: formatQuery(view, linked) });
    setScenario(linked);
  });
}

export function restoreReplacedCase(): void {
  applyUndoable("Restored your own case.", () => {
    setScenario(completeScenario({ ...getScenario(), ...replacedCase.value.parts }));
    replacedCase.set(replacedCase.initial);
  });
}

function getLinkedView(): LinkedView | null {
  const { section, view } = route.value;
  if (!section) return "cell";
  if (section !== "alpha") return null;
  return Object.hasOwn(LINKED_PARTS, view || "cell") ? ((view || "cell") as LinkedView) : null;
}

/**
 * Opens the case of each link that the user follows, and keeps the address up to date.
 *
 * A history entry is marked when it is first shown, so Back, Forward and reload change no input.
 */
export function watchCaseLinks(): void {
  // Without storage, the address is all that a reload leaves.
  if (storageProblem.peek()) history.replaceState(null, "");
  effect(() => {
    const { section, query } = route.value;
    const view = getLinkedView() ?? "cell";
    if (section === "alpha" && query.has("source") && !history.state?.isVisited) {
      untracked(() => openCaseLink(view, query));
    }
    history.replaceState({ isVisited: true }, "");
  });
  effect(() => {
    const view = getLinkedView();
    const parameters = view && encodeScenario(view, getScenario());
    // An entry that is not yet marked is a link whose `hashchange` is still to come.
    if (parameters && history.state?.isVisited) showInAddress("alpha", view, parameters);
  });
}
