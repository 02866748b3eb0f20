"""What `cell.compute_dose` rejects, and its command."""

import json

import pytest

from dosedesk.checks import InputError
from tests.support.dose_cases import (
    ALPHAS,
    GEOMETRIES,
    MONOLAYER,
    SPHEROID,
    compute_dose,
)
from tests.support.table_writers import create_text_file


@pytest.mark.parametrize(
    ("changes", "field", "expected_message"),
    [
        (
            {"geometry": "monolayer"},
            "cell_spacing_um",
            "give one of cell_spacing_um, cells_per_cm2",
        ),
        (MONOLAYER | {"cell_spacing_um": 13}, "cell_spacing_um", "diameter of 14 µm"),
        ({"geometry": "monolayer", "cells_per_cm2": 1e6}, "cells_per_cm2", "at most 589,132"),
        (MONOLAYER | {"medium_depth_mm": 0.01}, "medium_depth_mm", "height of 0.014 mm"),
        (MONOLAYER | {"size_spread": 0.1}, "size_spread", "one size"),
        ({"cell_spacing_um": 16}, "cell_spacing_um", "geometry='suspension'"),
        (GEOMETRIES["colony"] | {"colony_radius_um": 9000}, "colony_radius_um", "at most 7800 µm"),
        (SPHEROID | {"cold_core_radius_um": 30}, "cold_core_radius_um", "below the spheroid's"),
        (
            SPHEROID
            | {"radial_uptake": create_text_file("radius_um,relative_activity\n0,1\n5,-1\n")},
            "radial_uptake",
            "line 3",
        ),
        (
            SPHEROID
            | {"radial_uptake": create_text_file("radius_um,relative_activity\n0,1\n1,2\n")},
            "radial_uptake",
            "fractions of the radius",
        ),
        (
            SPHEROID
            | {"radial_uptake": create_text_file("depth_um,relative_activity\n9,1\n9,2\n")},
            "radial_uptake",
            "line 3",
        ),
        (SPHEROID | {"well_diameter_mm": 6}, "well_diameter_mm", "geometry='spheroid'"),
        ({"source": "cluster-shell"}, "source", "geometry spheroid"),
        ({"target_dose_gy": 1e6, "exposure": {"exposure_h": 0.01}}, "target_dose_gy", "the limit"),
        ({"target_tcp": 0.9}, "cells", "number of cells"),
        ({"target_dose_gy": 1, "target_survival": 0.1}, "target_survival", "only one target"),
        ({"target_survival": 0.1, "z0_gy": None}, "z0_gy", "requires z0_gy"),
        ({"target_survival": 0.1, "nuclide": "Lu-177"}, "lq_alpha_per_gy", "over a tenth"),
        (
            {"geometry": "positions", "positions": create_text_file("x_um,y_um\n0,0\n50,0\n3,4\n")},
            "positions",
            "rows 2 and 4 overlap.*5 µm apart",
        ),
        (
            GEOMETRIES["positions"]
            | {"exposure": {"decays_per_cell": 1, "medium_kbq_per_ml": 1, "incubation_h": 1}},
            "exposure.medium_kbq_per_ml",
            "no medium",
        ),
    ],
)
def test_invalid_request_names_its_field(changes, field, expected_message):
    with pytest.raises(InputError, match=expected_message) as caught:
        compute_dose(ALPHAS | changes)
    assert caught.value.field == field


def test_command_prints_the_documented_keys_and_writes_the_cell_table(command, tmp_path):
    positions, course, table = (tmp_path / name for name in ("cells.csv", "course.csv", "out.csv"))
    positions.write_bytes(GEOMETRIES["positions"]["positions"]["content"])
    course.write_text("time_h,activity_bq_per_cell\n0,0\n4,0.05\n24,0.02\n")
    argv = [
        *("cell", "dose", "--source", "surface", "--nuclide", "Lu-177"),
        *("--nucleus-radius-um", 4, "--cell-radius-um", 7),
        *("--geometry", "positions", "--positions", positions, "--time-course", course),
        *("--exposure-h", 168, "--replate-h", 4, "--target-dose-gy", 2),
    ]
    result = json.loads(command(*argv, "--json", "--cell-table", table).stdout)
    assert result["survival"] is result["tcp"] is None
    assert result["solution"]["activity_bq_per_cell"] == pytest.approx(0.05 * 2 / result["dose_gy"])
    assert table.read_text().startswith("row,x_um,y_um,relative_activity,dose_gy")
    assert "Mean dose to the nucleus  2 Gy" in command(*argv).stdout
    assert "would replace the input" in command(*argv, "--cell-table", positions).stderr
