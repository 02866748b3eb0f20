"""Dose, survival and tumour control in a suspension, monolayer, colony, spheroid or image."""

import argparse

from dosedesk.cell.compute_dose import DoseRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import Column, Line, print_columns, print_lines, print_solution
from dosedesk.files import File
lazy from dosedesk.commands._output import validate_output_path, write_output

_LINES: tuple[Line, ...] = (
    ("Geometry", "geometry", ""),
    ("Cells", "cells", ""),
    ("Cell spacing", "cell_spacing_um", "µm"),
    ("Well diameter", "well_diameter_mm", "mm"),
    ("Medium depth", "medium_depth_mm", "mm"),
    ("Decays per cell", "decays_per_cell", ""),
    ("Decays per mL", "decays_per_ml", ""),
    ("Mean dose to the nucleus", "dose_gy", "Gy"),
    ("  Self-dose", "self_dose_gy", "Gy"),
    ("  Cross-dose", "cross_dose_gy", "Gy"),
    ("  From the medium", "medium_dose_gy", "Gy"),
    ("  From alphas", "alpha_dose_gy", "Gy"),
    ("  From electrons", "electron_dose_gy", "Gy"),
    ("Recoil dose, not included", "recoil_dose_gy", "Gy"),
    ("Lea-Catcheside factor", "lea_catcheside_factor", ""),
    ("Fraction with no alpha hit", "unhit_fraction", ""),
    ("Surviving fraction", "survival", "", "survival_se"),
    ("Tumour control probability", "tcp", "", "tcp_se"),
    ("  SD between labellings", "tcp_sd", ""),
)
_COLUMNS: tuple[Column, ...] = (
    ("Radius (µm)", "profile.radius_um"),
    ("Cells", "profile.cells"),
    ("Self-dose (Gy)", "profile.self_dose_gy"),
    ("Cross-dose (Gy)", "profile.cross_dose_gy"),
    ("From the medium (Gy)", "profile.medium_dose_gy"),
    ("Surviving fraction", "profile.survival"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    parser.add_argument("--cell-table", metavar="OUT.csv", help="write the results of each cell")
    add_request_flags(
        parser,
        DoseRequest,
        *CASE_EXAMPLE,
        "--geometry monolayer --cell-spacing-um 16",
        "--exposure-h 24 --z0-gy 0.7 --target-tcp 0.9",
    )


def run_command(arguments: argparse.Namespace) -> int:
    request = read_request(arguments, DoseRequest)
    if arguments.cell_table:
        request["include_cell_table"] = True
        values = (request | request["exposure"]).items()
        paths = [getattr(arguments, name) for name, value in values if isinstance(value, File)]
        validate_output_path(arguments.cell_table, paths)
    result = _console.run_operation("cell.compute_dose", request)
    if cell_table_csv := result.pop("cell_table_csv"):
        write_output(arguments.cell_table, cell_table_csv.encode())
    if arguments.json:
        _console.print_json(result)
        return 0
    print_lines(result | {"recoil_dose_gy": result["recoil_dose_gy"] or None}, _LINES)
    print_solution(result["solution"])
    print_columns(result, _COLUMNS)
    has_uncounted_dose = result["electron_dose_gy"] and not result["is_electron_dose_counted"]
    if result["survival"] is not None and has_uncounted_dose:
        print("\nSurvival counts the alphas alone; the electron dose is not counted in it.", end="")
    print("\nPhotons are not counted.")
    return 0
