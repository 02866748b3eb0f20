"""Every operation, with the name of its function in `import dosedesk`.

The operation `a.b` is the function `b` in the module `dosedesk.a.b`, imported on first use.
"""

OPERATIONS = {
    "alpha.moments": "compute_moments",
    "alpha.verify": "verify_moments",
    "alpha.spectrum": "compute_spectrum",
    "alpha.multi_hit": "compute_multi_hit",
    "alpha.survival": "compute_survival",
    "alpha.spheroid": "compute_spheroid",
    "alpha.fit_z0": "fit_z0",
    "alpha.table": "compute_moment_table",
    "alpha.grid": "compute_moment_grid",
    "alpha.inspect_table": "inspect_table",
    "alpha.emitters": "list_emitters",
    "alpha.chain": "describe_chain",
    "cell.compute_dose": "compute_dose",
    "cell.fit_assay": "fit_assay",
    "cell.compute_uncertainty": "compute_uncertainty",
    "cell.compute_s_values": "compute_s_values",
    "cell.compute_s_value_table": "compute_s_value_table",
    "cell.build_example": "build_cell_example",
    "beam.scans": "read_scans",
    "beam.describe_scans": "describe_scans",
    "beam.example": "build_beam_example",
    "beam.analyse_scans": "analyse_scans",
    "beam.review": "review_scans",
    "beam.fit": "fit_beam",
    "beam.methods": "compare_fit_methods",
    "beam.compare": "compare_scans",
    "beam.compare_output_factors": "compare_output_factors",
    "beam.open_model": "open_model",
    "beam.library.plan": "plan_runs",
    "beam.library.write_campaign": "write_campaign",
    "beam.library.table": "read_run_table",
    "beam.library.build": "build_library",
    "beam.library.open": "open_library",
    "beam.library.refine": "refine_library",
    "selfcheck": "run_selfcheck",
    "cards": "list_model_cards",
    "tables.export_csv": "export_csv",
}

# The classes that `import dosedesk` exports, with their modules.
CLASSES = {
    "Exposure": "dosedesk.alpha.exposure",
    "File": "dosedesk.files",
    "InputError": "dosedesk.checks",
    "Progress": "dosedesk.operation",
    "Scan": "dosedesk.beam.curves.scan",
}
