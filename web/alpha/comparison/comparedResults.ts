/** The results of the compared cases, in one form for all three operations. */

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { DoseCurve } from "../../generated/api";
import { useStableValue } from "../../hooks/useOperation";
import { call, status } from "../../runtime/pythonClient";
import { isEqual } from "../../work/merge";
import type { ResponseCurve } from "../case/amountAxis";
import { buildEntryRequest, type Entry } from "./comparisonStore";

export const METRIC_LABELS = {
  cell_count: "Cells",
  decays_per_cell: "Decays per cell",
  z1_gy: "⟨z1⟩ (Gy)",
  d0_gy: "D0 (Gy)",
  s_value_gy_per_decay: "S value (Gy/decay)",
  parent_only_s_value_gy_per_decay: "S value, parent only",
  dose_gy: "Mean dose (Gy)",
  parent_only_dose_gy: "Dose, parent only",
  self_dose_gy: "Self-dose (Gy)",
  cross_dose_gy: "Cross-dose (Gy)",
  medium_dose_gy: "Medium dose (Gy)",
  alpha_dose_gy: "Alpha dose (Gy)",
  electron_dose_gy: "Electron dose (Gy)",
  survival: "Surviving fraction",
  tcp: "TCP",
  required_bq_per_cell: "Required activity (Bq per cell)",
  required_kbq_per_ml: "Required in the medium (kBq/mL)",
  required_decays_per_cell: "Required decays per cell",
};
export type Metric = keyof typeof METRIC_LABELS;

export interface ComparedResult {
  curve: ResponseCurve;
  metrics: Partial<Record<Metric, number | null>>;
  warnings: string[];
}

type EntryRequest = ReturnType<typeof buildEntryRequest>;
type Outcome = ComparedResult | Error;

const outcomes = signal<Array<{ request: EntryRequest; outcome: Outcome }>>([]);

function findOutcome(request: EntryRequest): Outcome | null {
  return outcomes.value.find((cached) => isEqual(cached.request, request))?.outcome ?? null;
}

/** Returns each entry's result or error, or null until it is computed. */
export function useOutcomes(entries: Entry[]): Array<Outcome | null> {
  const requests = useStableValue(entries.map(buildEntryRequest));
  useEffect(() => {
    const controller = new AbortController();
    void computeMissingOutcomes(requests, controller.signal);
    return () => controller.abort();
  }, [requests, status.value.state === "failed"]);
  return requests.map(findOutcome);
}

/** Computes the requests that have no result yet, one at a time, and drops all other results. */
async function computeMissingOutcomes(
  requests: EntryRequest[],
  signal: AbortSignal,
): Promise<void> {
  outcomes.value = outcomes.value.filter(
    ({ request, outcome }) =>
      !(outcome instanceof Error) && requests.some((other) => isEqual(other, request)),
  );
  for (const request of requests) {
    if (findOutcome(request)) continue;
    const outcome = await computeResult(request, signal).catch((error: Error) => error);
    if (signal.aborted) return;
    outcomes.value = [...outcomes.value, { request, outcome }];
  }
}

async function computeResult(
  { view, request }: EntryRequest,
  signal: AbortSignal,
): Promise<ComparedResult> {
  if (view === "cell") {
    const result = await call("alpha.survival", request, { signal });
    const { dose_gy, survival, tcp, amounts, ...scalars } = result;
    return {
      curve: result,
      metrics: { ...scalars, ...result.at_exposure },
      warnings: result.warnings,
    };
  }
  if (view === "spheroid") {
    const result = await call("alpha.spheroid", request, { signal });
    const doses = {
      dose_gy: result.mean_dose_gy,
      parent_only_dose_gy: result.parent_only_mean_dose_gy,
    };
    return { ...result, metrics: { ...result, ...doses, cell_count: result.cells } };
  }
  const result = await call("cell.compute_dose", request, { signal });
  const { solution } = result;
  const required = solution?.activity_bq_per_cell
    ? { required_bq_per_cell: solution.activity_bq_per_cell }
    : { required_decays_per_cell: solution?.decays_per_cell };
  return {
    ...result,
    curve: result.curve as DoseCurve,
    metrics: {
      ...result,
      ...required,
      required_kbq_per_ml: solution?.medium_kbq_per_ml,
      cell_count: result.cells,
    },
  };
}
