"""The columns and rows of a run table."""

import pytest

from dosedesk.beam.library.table import RunTableRequest, table
from dosedesk.checks import InputError
from dosedesk.files import File


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("e,s\n1,2\n2,3", "no column file"),
        ("e,file\n1,a\n2,a", "line 3: a is already listed on line 2"),
        ("e,file\n1,a\n2,b\nsix,c", "line 4"),
        ("e,file\n1,a\n2,", "line 3: file is empty"),
        ("e,file,field_mm\n1,a,100\n2,b,-3", "line 3: field_mm"),
        ("e,spot_cm,file\n1,0 cm,a\n2,2 mm,b", "line 3: spot_cm is '2 mm'"),
        ("e,spot,file\n1,0 cm,a\n2,2 cm,b", "line 2: spot is '0 cm'"),
        ("e,spot_cm,file\n1,small,a\n2,large,b", "line 2: spot_cm"),
        ("e,file,ssd_cm\n1,a,90\n2,b,90", "give it in mm, as ssd_mm"),
        ("note,file\nx,a\ny,b", "0 columns of numbers"),
    ],
)
def test_table_error_names_line_or_column(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        table(RunTableRequest(File("runs.csv", text.encode())))


@pytest.mark.parametrize(
    ("text", "expected_names", "expected_ignored"),
    [
        ("e_mev,spot_cm,file\n1,0 cm,a\n2,0.5cm,b", ["e_mev", "spot_cm"], []),
        ("seed1,cpu_s,e_mev,file\n7,9,1,a\n8,5,2,b", ["e_mev"], ["seed1", "cpu_s"]),
        ("e_mev,file,rng,spot_cm\n1,a,7,1\n2,b,8,2", ["e_mev", "spot_cm"], ["rng"]),
        ("e_mev,file,density\n1,a,7\n1,b,8\n2,c,7", ["e_mev", "density"], []),
        ("file,p,q\na,1,2\nb,2,1", ["p", "q"], []),
    ],
)
def test_table_separates_parameters_from_notes(text, expected_names, expected_ignored):
    result = table(RunTableRequest(File("runs.csv", text.encode())))
    assert [parameter.name for parameter in result.parameters] == expected_names
    assert list(result.ignored_columns) == expected_ignored
