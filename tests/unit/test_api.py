import pytest

from dosedesk import __version__, api
from dosedesk.checks import InputError
from dosedesk.files import MAX_FILE_BYTES, File
from dosedesk.operation import Progress, operation, run_to_completion, scale_progress


@operation
def count_to(limit):
    for done in range(limit):
        yield Progress(done / limit)
    return limit


def test_operation_call_runs_to_completion():
    assert count_to(3) == 3


def test_scale_progress_maps_the_fractions():
    seen = []
    assert run_to_completion(scale_progress(count_to.run_steps(2), 0.5, 1), seen.append) == 2
    assert [progress.fraction for progress in seen] == [0.5, 0.75]


@pytest.mark.parametrize("name", ["alpha.nothing", "no.such.thing", "checks", "", "alpha..moments"])
def test_call_lists_the_operations_for_an_unknown_name(name):
    with pytest.raises(InputError, match=r"is not an operation.*cards"):
        api.call(name, {})


def test_file_read_names_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mcc cannot be read"):
        File.read(tmp_path / "gone.mcc")


def test_file_read_rejects_an_oversized_file(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        File.read(tmp_path / "huge")


@pytest.mark.parametrize("words", [[], ["gamma"], ["alpha"], ["alpha", "_console"], ["--bogus"]])
def test_command_reports_a_typo_with_status_2(command, words):
    outcome = command(*words)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert outcome.stderr.count("\n") == 1
    assert "--help" in outcome.stderr


@pytest.mark.parametrize(
    ("words", "expected"),
    [(["--version"], __version__), (["--help"], "beam"), (["beam", "--help"], "library")],
)
def test_command_prints_help_and_version(command, capsys, words, expected):
    with pytest.raises(SystemExit, match="0"):
        command(*words)
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "field"),
    [
        *(("alpha.moments", field) for field in ("energy_mev", "source", "lines", "exposure")),
        ("beam.fit", "scans"),
    ],
)
def test_call_rejects_a_deeply_nested_list(name, field):
    nested = []
    for _ in range(200_000):
        nested = [nested]
    with pytest.raises(InputError) as raised:
        api.call(name, {field: nested})
    assert raised.value.field.startswith(field)
