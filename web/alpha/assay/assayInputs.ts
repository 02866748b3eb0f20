/** The assay, its reference, and the choices of the fit. */

import type { Property } from "../../components/layout/PropertyList";
import type { AssayFit } from "../../generated/api";
import { ASSAY_MODEL_LABELS, FIELDS } from "../../generated/api";
import { stored } from "../../work/store";
import { listFieldProperties, omitAbsent } from "../case/caseSummary";
import type { Scenario } from "../scenario/scenario";
import { buildScenarioRequest, findMissingTable, pickMembers } from "../scenario/scenarioRequest";
import { listTableProperties } from "../tables/MappedTableInput";
import { buildTableRequest, EMPTY_MAPPED_TABLE } from "../tables/mappedTable";

export const MODEL_LABELS = { automatic: "By emitter", ...ASSAY_MODEL_LABELS };
export const REFERENCE_LABELS = {
  none: "None",
  table: "X-ray assay",
  parameters: "Known α and β",
  series: "One of the series",
};

export const assayInputs = stored("alpha.assay", EMPTY_MAPPED_TABLE);
export const referenceInputs = stored("alpha.assay-reference", EMPTY_MAPPED_TABLE);
export const fitInputs = stored("alpha.assay-fit", {
  model: "automatic" as keyof typeof MODEL_LABELS,
  holds_z0: false,
  reference: "none" as keyof typeof REFERENCE_LABELS,
  reference_series: "",
  reference_alpha_per_gy: "",
  reference_beta_per_gy2: "",
});

/** Returns the fields of `AssayFields`, or null while there is no assay. */
export function buildAssayRequest() {
  const table = buildTableRequest(assayInputs.value);
  const { model } = fitInputs.value;
  return table && { ...table, model: model === "automatic" ? null : model };
}

function buildReferenceRequest() {
  const { reference, reference_series, reference_alpha_per_gy, reference_beta_per_gy2 } =
    fitInputs.value;
  return {
    none: {},
    table: { reference: buildTableRequest(referenceInputs.value) },
    parameters: { reference_alpha_per_gy, reference_beta_per_gy2 },
    series: { reference_series },
  }[reference];
}

/** The response parameters that the fit does not vary. */
function buildHeldResponse({ inputs, experiment }: Scenario) {
  const { model, holds_z0 } = fitInputs.value;
  if (model === "linear-quadratic") return holds_z0 ? { z0_gy: inputs.z0_gy } : {};
  return pickMembers(experiment, "lq_alpha_per_gy", "lq_beta_per_gy2");
}

/** Returns the request of `cell.fit_assay`, or null while one of its tables is missing. */
export function buildFitRequest(scenario: Scenario) {
  const assay = buildAssayRequest();
  if (!assay || findMissingTable(scenario)) return null;
  return {
    ...buildScenarioRequest(scenario),
    ...buildHeldResponse(scenario),
    ...assay,
    ...buildReferenceRequest(),
  };
}

/** The inputs that decide `fit`, apart from the scenario. */
export function listFitProperties(scenario: Scenario, fit: AssayFit | null): Property[] {
  const { model, reference, reference_series } = fitInputs.value;
  // By emitter, a beta emitter's α and β are fitted, whatever the scenario has.
  const isAnyHeld = model !== "automatic" || fit?.series.some((series) => series.model === "z0");
  const held = isAnyHeld
    ? listFieldProperties(FIELDS.AssayRequest, buildHeldResponse(scenario))
    : [];
  return omitAbsent([
    ["Model", MODEL_LABELS[model]],
    ...held.map(([label, value]): Property => [`Held ${label}`, value]),
    ...listFieldProperties(FIELDS.AssayRequest, {
      repair_half_time_h: scenario.experiment.repair_half_time_h,
      ...(reference === "parameters" && buildReferenceRequest()),
    }),
    reference === "series" && ["Reference series", reference_series],
    ...(fit ? listTableProperties("Assay", fit.table) : []),
    ...(fit?.reference_table ? listTableProperties("Reference", fit.reference_table) : []),
  ]);
}
