import csv
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk import api
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.source_regions import SOURCE_LABELS, SOURCES
from tests.support.table_writers import create_text_file, read_fixture

HEADER = "source,energy_mev,nucleus_radius_um,cell_radius_um"


def compute_table(file, **fields):
    result = api.call(
        "alpha.table", {"file": create_text_file(file) if isinstance(file, str) else file} | fields
    )
    return result | {"rows": list(csv.DictReader(io.StringIO(result["csv"])))}


def test_table_replaces_earlier_results():
    first = compute_table(read_fixture("cases_rerun.csv"))
    assert first["preview"][0].count("z1_gy") == first["preview"][0].count("method") == 1
    assert compute_table(first["csv"])["csv"] == first["csv"]


def test_table_keeps_the_users_own_method_column():
    (row,) = compute_table(f"{HEADER},method\nsurface,5,4,5,confocal")["rows"]
    assert (row["method (input)"], row["method"]) == ("confocal", "integral")


@pytest.mark.parametrize("method", ["integral", "monte-carlo"])
def test_table_uses_the_lattice_of_each_row(method):
    result = compute_table(read_fixture("cases_lattice.csv"), method=method, precision=0.002)
    case = {
        "source": "cluster-cytoplasm",
        "nuclide": "At-211",
        "nucleus_radius_um": 4,
        "cell_radius_um": 5,
    }
    for row in result["rows"][:2]:
        expected = api.call("alpha.moments", case | {"lattice": row["lattice"]})["z1_gy"]
        assert float(row["z1_gy"]) == pytest.approx(
            expected, rel=1e-5 if method == "integral" else 0.01
        )
    assert result["rows"][0]["z1_gy"] != result["rows"][1]["z1_gy"]
    assert any("Every decay of Ra-223" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("title", "row", "expected_message"),
    [
        ("note", "surface,5,43,4,5,a", "6 cells under 5 titles"),
        ("lattice", "surface,5,4,5,hexagonal", "Lattice is 'hexagonal'"),
        ("size_spread", "surface,5,4,5,0.2", "cannot apply size_spread"),
        ("note", "9,5,4,5,", "Source is '9'"),
    ],
)
def test_table_gives_an_invalid_row_its_own_message(title, row, expected_message):
    result = compute_table(f"{HEADER},{title}\nsurface,5,4,5,\n{row}\nsurface,6,4,5,")
    assert [bool(row["z1_gy"]) for row in result["rows"]] == [True, False, True]
    assert "line 3" in result["errors"][0]
    assert expected_message in result["rows"][1]["error"]


def test_table_keeps_a_shifted_row_invalid_in_its_output():
    result = compute_table(f"{HEADER}\nsurface,5,4,6,5\nsurface,5.867,4,5")
    assert result["error_count"] == compute_table(result["csv"])["error_count"] == 1


def test_table_reads_source_labels_and_numbers():
    lines = [
        f'"{spelling}",5.5,4,6'
        for number, name in enumerate(SOURCES, 1)
        for spelling in (name, SOURCE_LABELS[name], number)
    ]
    values = [row["z1_gy"] for row in compute_table("\n".join([HEADER, *lines]))["rows"]]
    assert values[0::3] == values[1::3] == values[2::3]
    assert len(set(values) - {""}) == len(SOURCES)


def test_table_asks_for_a_missing_unit_and_applies_the_choice():
    text = "Where,Energy (keV),Nucleus radius,Cell radius (nm)\nsurface,5430,4,5000"
    with pytest.raises(InputError, match="column 'Nucleus radius': Its unit is missing"):
        compute_table(text)
    columns = [
        {"title": "where", "role": "source"},
        {"title": "Nucleus radius", "role": "nucleus_radius_um", "unit": "um"},
    ]
    result = compute_table(text, columns=columns)
    assert (
        result["rows"][0]["z1_gy"]
        == compute_table(f"{HEADER}\nsurface,5.43,4,5")["rows"][0]["z1_gy"]
    )
    assert [column["unit"] for column in result["table"]["columns"]] == [None, "keV", "µm", "nm"]


@given(st.permutations(range(4)), st.sampled_from(",;\t"), st.booleans(), st.booleans())
def test_table_is_independent_of_the_layout(order, separator, has_unit_row, has_title):
    header = [["Source", "Energy", "Nucleus radius", "Cell radius"], ["", "MeV", "µm", "µm"]]
    rows = [*(header if has_unit_row else [HEADER.split(",")]), ["surface", "5.43", "4", "5.5"]]
    lines = [separator.join(row[index] for index in order) for row in rows]
    text = "\n".join(["My cells", ""] * has_title + lines).replace(
        ".", "," if separator == ";" else "."
    )
    expected = compute_table(f"{HEADER}\nsurface,5.43,4,5.5")["rows"][0]["z1_gy"]
    assert compute_table(text)["rows"][0]["z1_gy"] == expected


def test_table_memory_per_row_fits_a_million_rows_in_the_heap():
    row_count = 100_000
    lines = [f"medium,{4 + index / row_count:.5f},4.25,6.5" for index in range(row_count)]
    request = {"file": create_text_file("\n".join([HEADER, *lines])), "method": "surrogate"}
    compute_table(f"{HEADER}\nmedium,5,4,6", method="surrogate")
    tracemalloc.start()
    try:
        result = api.call("alpha.table", request)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result["error_count"] == 0
    assert [line.rsplit(",", 3)[0] for line in result["csv"].splitlines()[1:]] == lines
    assert peak_bytes / row_count < 250
