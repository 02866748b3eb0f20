/** How a fit was made, for its report and its exports. */

import { DETECTOR_LABELS, type FitResult } from "../../generated/api";
import { getChosenDetector } from "../scans/detectorChoice";
import { fitOptions } from "./fitOptions";

type TextProperty = [label: string, value: string];

export function listLikelihoodOptions(): TextProperty[] {
  const { exact_setup, core_only } = fitOptions.value;
  const detectorLabels: Partial<Record<string, string>> = DETECTOR_LABELS;
  return [
    ["Detector", detectorLabels[getChosenDetector()] ?? "As the files state"],
    ["Set-up errors", exact_setup ? "None assumed" : "Fitted"],
    ["Build-up, penumbra and tails", core_only ? "Excluded" : "Included"],
  ];
}

export function listFitProperties(result: FitResult): TextProperty[] {
  return [
    ["Method", result.method_label],
    ["Gamma", result.gamma_criteria],
    ...(result.method === "likelihood" ? listLikelihoodOptions() : []),
  ];
}

export const formatProperties = (properties: TextProperty[]) =>
  properties.map(([label, value]) => `${label}: ${value}.`).join(" ");
