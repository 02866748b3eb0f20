import { useContext } from "preact/hooks";
import { InReport } from "../../components/Report";
import type { SeriesFit } from "../../generated/api";
import { isEqual } from "../../work/merge";
import type { Store } from "../../work/store";
import { applyUndoable } from "../../work/undo";
import { alphaCase } from "../case/caseRequest";
import { formatCaption, listFieldProperties } from "../case/caseSummary";
import { openExperiment } from "../case/ScopeNotice";
import { DOSE_FIELDS, experimentInputs } from "../scenario/scenarioInputs";

/** Returns the scenario's inputs that `series` estimates: z0, or α and β for electrons. */
function getFittedInputs(series: SeriesFit) {
  const { z0_gy, lq_alpha_per_gy: alpha, lq_beta_per_gy2: beta } = series;
  const formatInput = (value: number) => String(Number(value.toPrecision(3)));
  if (z0_gy !== null) {
    return { name: "this z0", store: alphaCase, values: { z0_gy: formatInput(z0_gy) } };
  }
  if (alpha === null || beta === null || !series.describes_electrons) return null;
  const values = { lq_alpha_per_gy: formatInput(alpha), lq_beta_per_gy2: formatInput(beta) };
  return { name: "these α, β", store: experimentInputs, values };
}

export function isFitInUse(series: SeriesFit): boolean {
  const fitted = getFittedInputs(series);
  return (
    fitted !== null && isEqual(fitted.store.value, { ...fitted.store.value, ...fitted.values })
  );
}

/** Copies a fit into the shared scenario, and then leads to its results. */
export function UseFitButton({ series }: { series: SeriesFit }) {
  const fitted = getFittedInputs(series);
  if (useContext(InReport) || !fitted) return null;
  const { name, store, values } = fitted;
  const isInUse = isFitInUse(series);
  const message = `The scenario now has ${formatCaption(listFieldProperties(DOSE_FIELDS, values))}.`;
  const applyFit = () => applyUndoable(message, () => (store as Store<object>).set(values));
  return (
    <button type="button" onClick={isInUse ? () => openExperiment() : applyFit}>
      {isInUse ? "In use: open Experiment" : `Use ${name}`}
    </button>
  );
}
