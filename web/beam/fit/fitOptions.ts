import { FIELDS, type FitRequest } from "../../generated/api";
import { stored } from "../../work/store";

export const fitOptions = stored("beam.fit", {
  method: FIELDS.FitRequest.method.default as FitRequest["method"],
  detector: "",
  /** The ids of the files that were listed when `detector` was chosen. It applies to no others. */
  detector_files: [] as number[],
  exact_setup: FIELDS.FitRequest.exact_setup.default as boolean,
  core_only: FIELDS.FitRequest.core_only.default as boolean,
  hold: {} as Record<string, string>,
  /** The user's library that `hold` is for, by SHA-256 or file name; "" for the built-in one. */
  hold_library: "",
});
