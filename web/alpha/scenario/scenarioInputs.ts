/** The stored inputs that extend a case to a whole experiment. */

import { FIELDS, GEOMETRY_LABELS } from "../../generated/api";
import { stored } from "../../work/store";
import { EMPTY_TABLE } from "../tables/TableInput";

export const DOSE_FIELDS = FIELDS.DoseRequest;
export const TIME_COURSE_FIELDS = FIELDS.TimeCourseFields;
export type Geometry = (typeof DOSE_FIELDS.geometry.choices)[number];

export const DENSITY_LABELS = { cell_spacing_um: "Spacing", cells_per_cm2: "Cells per cm²" };
export const RADIAL_UPTAKE_LABELS = {
  step: "Step",
  exponential: "Exponential",
  table: "Measured",
};
export const KINETICS_LABELS = { phases: "Uptake and efflux", table: "Measured points" };
export const UPTAKE_UNIT_LABELS = {
  activity_bq_per_cell: "Bq per cell",
  uptake_percent: "% of added",
};
export const DECAY_CORRECTION_LABELS = { measured: "As measured", corrected: "Decay-corrected" };
export const REPLATING_LABELS = { unstated: "Not stated", no: "No", yes: "Yes" };
export const TARGET_LABELS = {
  none: "None",
  target_dose_gy: "Dose",
  target_survival: "Surviving fraction",
  target_tcp: "Tumour control",
};

/** The values of each member that is a choice. */
export const EXPERIMENT_CHOICES = {
  geometry: GEOMETRY_LABELS,
  density: DENSITY_LABELS,
  radial_uptake: RADIAL_UPTAKE_LABELS,
  kinetics: { case: "", ...KINETICS_LABELS },
  uptake_unit: UPTAKE_UNIT_LABELS,
  decay_correction: DECAY_CORRECTION_LABELS,
  replating: REPLATING_LABELS,
  target: TARGET_LABELS,
};

/** Every member is text. Links omit initial values, so changing one changes the link format. */
export const experimentInputs = stored("alpha.experiment", {
  geometry: "suspension" as Geometry,
  density: "cell_spacing_um" as keyof typeof DENSITY_LABELS,
  cell_spacing_um: "30",
  cells_per_cm2: "100000",
  well_diameter_mm: String(DOSE_FIELDS.well_diameter_mm.default),
  medium_depth_mm: String(DOSE_FIELDS.medium_depth_mm.default),
  colony_radius_um: "100",
  radial_uptake: "step" as keyof typeof RADIAL_UPTAKE_LABELS,
  uptake_length_um: "50",
  cold_core_radius_um: "",
  /** `case` takes the amount of `alpha.case`. */
  kinetics: "case" as "case" | keyof typeof KINETICS_LABELS,
  uptake_unit: "activity_bq_per_cell" as keyof typeof UPTAKE_UNIT_LABELS,
  uptake_percent: "1",
  decay_correction: "measured" as keyof typeof DECAY_CORRECTION_LABELS,
  uptake_half_time_h: "",
  washed_off_fraction: "",
  efflux_half_time_h: "",
  efflux_plateau_fraction: "",
  medium_volume_ml: "",
  cell_count: "",
  doubling_time_h: "",
  replating: "unstated" as keyof typeof REPLATING_LABELS,
  replate_h: "",
  lq_alpha_per_gy: "",
  lq_beta_per_gy2: "",
  repair_half_time_h: String(DOSE_FIELDS.repair_half_time_h.default),
  target: "none" as keyof typeof TARGET_LABELS,
  target_dose_gy: "2",
  target_survival: "0.1",
  target_tcp: "0.9",
});

export const timeCourseTable = stored("alpha.time-course", EMPTY_TABLE);
export const radialUptakeTable = stored("alpha.radial-uptake", EMPTY_TABLE);

/** The settings describe the table, so they are reset with it. */
export const positionsTable = stored("alpha.positions", {
  ...EMPTY_TABLE,
  pixel_size_um: "",
  slice_spacing_um: "",
  x_column: "",
  y_column: "",
  z_column: "",
  activity_column: "",
  image: "",
});
