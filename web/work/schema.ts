// Every key of stored work, with its members. `stored` accepts only these, so renaming one is a
// type error until this file changes; that change needs a step in migrations.ts. Adding one is free.

export type WorkSchema = {
  "alpha.amount-axes": "cell" | "experiment" | "spheroid" | "comparison";
  "alpha.assay": "text" | "file" | "sheet" | "columns";
  "alpha.assay-fit":
    | "model"
    | "holds_z0"
    | "reference"
    | "reference_series"
    | "reference_alpha_per_gy"
    | "reference_beta_per_gy2";
  "alpha.assay-reference": "text" | "file" | "sheet" | "columns";
  "alpha.batch": "text" | "file" | "sheet" | "columns";
  "alpha.case":
    | "source"
    | "mixture"
    | "emitter"
    | "energy_mev"
    | "electron_kev"
    | "nuclide"
    | "retain"
    | "lines"
    | "shape"
    | "nucleus_radius_um"
    | "cell_radius_um"
    | "nucleus_a"
    | "nucleus_b"
    | "nucleus_c"
    | "cell_a"
    | "cell_b"
    | "cell_c"
    | "size_spread"
    | "lattice"
    | "medium"
    | "method"
    | "seed"
    | "precision"
    | "z0_gy"
    | "cells"
    | "amount"
    | "decays_per_cell"
    | "activity_bq_per_cell"
    | "exposure_h"
    | "biological_half_life_h"
    | "residence_h"
    | "medium_kbq_per_ml"
    | "incubation_h"
    | "half_life_h"
    | "stock_age_h";
  "alpha.comparison": "entries";
  "alpha.experiment":
    | "geometry"
    | "density"
    | "cell_spacing_um"
    | "cells_per_cm2"
    | "well_diameter_mm"
    | "medium_depth_mm"
    | "colony_radius_um"
    | "radial_uptake"
    | "uptake_length_um"
    | "cold_core_radius_um"
    | "kinetics"
    | "uptake_unit"
    | "uptake_percent"
    | "decay_correction"
    | "uptake_half_time_h"
    | "washed_off_fraction"
    | "efflux_half_time_h"
    | "efflux_plateau_fraction"
    | "medium_volume_ml"
    | "cell_count"
    | "doubling_time_h"
    | "replating"
    | "replate_h"
    | "lq_alpha_per_gy"
    | "lq_beta_per_gy2"
    | "repair_half_time_h"
    | "target"
    | "target_dose_gy"
    | "target_survival"
    | "target_tcp";
  "alpha.grid":
    | "source"
    | "method"
    | "lattice"
    | "energies_mev"
    | "nucleus_radii_um"
    | "cell_radii_um";
  "alpha.multi-hit": "open" | "dose_gy";
  "alpha.positions":
    | "text"
    | "file"
    | "pixel_size_um"
    | "slice_spacing_um"
    | "x_column"
    | "y_column"
    | "z_column"
    | "activity_column"
    | "image";
  "alpha.radial-uptake": "text" | "file";
  "alpha.replaced-case": "parts" | "linkView" | "linkQuery";
  "alpha.s-value-batch": "text" | "file";
  "alpha.s-values": "neighbour_distance_um";
  "alpha.spheroid":
    | "spheroid_radius_um"
    | "labelled_fraction"
    | "penetration_um"
    | "uptake_spread"
    | "activity_basis"
    | "packing_fraction"
    | "seed";
  "alpha.time-course": "text" | "file";
  "alpha.uncertainty": "open" | "low" | "high" | "use_assay" | "series";
  "beam.about": "code" | "machine" | "radiation" | "energy_mv" | "filter" | "notes";
  "beam.acceptance": "tolerances" | "min_pass_percent";
  "beam.campaign":
    | "plan"
    | "code"
    | "templates"
    | "field_mm"
    | "ssd_mm"
    | "jobs_per_run"
    | "seed"
    | "command"
    | "output"
    | "existing"
    | "downloaded";
  "beam.compare": "normalise" | "centre" | "blur";
  "beam.curves": "strip";
  "beam.example": "name" | "note" | "simulation_name";
  "beam.fit":
    | "method"
    | "detector"
    | "detector_files"
    | "exact_setup"
    | "core_only"
    | "hold"
    | "hold_library";
  "beam.gamma": "dose_percent" | "distance_mm" | "normalisation" | "threshold_percent";
  "beam.library": "library" | "model";
  "beam.metrics": "protocol";
  "beam.output-factors": "table" | "reference_field_mm" | "depth_mm" | "tolerance_percent";
  "beam.plan": "parameters" | "runs" | "candidates";
  "beam.refine": "runs";
  "beam.run-table": "file" | "typed" | "campaign" | "parameters";
  "beam.trade-off": "pair";
} & Record<`${ScanFileKey}.contents`, "files"> &
  Record<`${ScanFileKey}.readings`, "entries"> &
  Record<`${ScanFileKey}.typed`, "notes">;

export type ScanFileKey = "beam.measured" | "beam.simulated" | "beam.baseline" | "beam.runs";

/** `T`, if its members are exactly those of `Key`. */
export type Conforming<Key extends keyof WorkSchema, T> = T &
  Record<WorkSchema[Key], unknown> &
  Record<Exclude<keyof T, WorkSchema[Key]>, never>;
