"""A command for one case or a small table starts without the modules that it does not use."""

import subprocess
import sys


def list_imported_modules(*argv):
    script = "import sys, dosedesk.cli; assert not dosedesk.cli.main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "alpha", *argv]
    return set(subprocess.check_output(command, encoding="utf-8").split())


def test_table_command_defers_the_scenario_and_encoding_detection(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("source,energy_mev,nucleus_radius_um,cell_radius_um\nsurface,5,4,6\n")
    module_names = list_imported_modules("table", path)
    assert not {"charset_normalizer", "dosedesk.dosimetry.scenario"} & module_names


def test_moments_command_defers_the_kinetics_and_the_help():
    flags = "--source surface --nuclide Ac-225 --nucleus-radius-um 4 --cell-radius-um 7"
    module_names = list_imported_modules("moments", *flags.split())
    assert not {"dosedesk.dosimetry.kinetics.bateman", "dosedesk.keyword_api"} & module_names
