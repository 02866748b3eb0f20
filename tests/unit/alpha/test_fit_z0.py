import json

import numpy as np
import pytest
from scipy import stats

from dosedesk import api
from dosedesk.alpha.exposure import Exposure
from dosedesk.alpha.fit_z0 import Z0Request, fit_z0
from dosedesk.alpha.survival import SurvivalRequest, survival
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.numerics import distributions
from tests.support.table_writers import TABLE_DIRECTORY, create_text_file, read_fixture

CASE = {"source": "surface", "nuclide": "At-211", "nucleus_radius_um": 4, "cell_radius_um": 6}
DOSES_GY = np.array([0.5, 1, 1.5, 2, 3, 4])


def fit_columns(*columns, header="dose_gy,survival", text=None, **changes):
    text = text or "\n".join(
        [header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]
    )
    return fit_z0(Z0Request(**CASE | changes, file=File("assay.csv", text.encode())))


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 5, 30, 4000])
def test_distributions_match_scipy(degrees_of_freedom):
    for level in (0.975, 0.995):
        assert distributions.compute_student_t_quantile(level, degrees_of_freedom) == pytest.approx(
            stats.t.ppf(level, degrees_of_freedom), rel=1e-4
        )
    assert distributions.compute_chi_squared_tail(
        1.1 * degrees_of_freedom, degrees_of_freedom
    ) == pytest.approx(stats.chi2.sf(1.1 * degrees_of_freedom, degrees_of_freedom))


@pytest.mark.parametrize("size_spread", [0, 0.2])
def test_fit_z0_recovers_z0_from_dose_and_activity(size_spread):
    case = {"size_spread": size_spread, "exposure": Exposure(activity_bq_per_cell=1, exposure_h=4)}
    curve = survival(SurvivalRequest(**CASE, **case, z0_gy=0.43))
    by_dose = fit_columns(curve.dose_gy[::10], curve.survival[::10], **case)
    activity = curve.amounts.activity_bq_per_cell
    by_activity = fit_columns(activity[::10], curve.survival[::10], header="Bq/cell,SF", **case)
    for result in (by_dose, by_activity):
        assert result.verdict == "good"
        assert (result.z0_gy, result.d0_gy) == pytest.approx((0.43, curve.d0_gy), rel=5e-4)


def test_fit_z0_intervals_cover_the_true_value():
    d0_gy, rng = survival(SurvivalRequest(**CASE, z0_gy=0.6)).d0_gy, np.random.default_rng(0)
    fits = [fit_columns(DOSES_GY, np.exp(rng.normal(-DOSES_GY / d0_gy, 0.15))) for _ in range(200)]
    assert (
        0.91
        <= np.mean([low <= 0.6 <= high for low, high in (f.interval95_gy for f in fits)])
        <= 0.99
    )
    assert np.mean([result.verdict == "good" for result in fits]) > 0.96


@pytest.mark.parametrize(
    ("log_survival", "verdict"),
    [(-DOSES_GY / 0.1, "too-steep"), (0 * DOSES_GY, "no-kill"), (-0.4 * DOSES_GY**2, "poor-fit")],
)
def test_fit_z0_names_data_that_no_z0_explains(log_survival, verdict):
    result = fit_columns(DOSES_GY, np.exp(log_survival))
    assert (result.verdict, result.z0_gy is None) == (verdict, verdict != "poor-fit")
    assert result.warnings[0].startswith("No z0 explains")


def test_fit_z0_reports_scatter_beyond_the_stated_errors():
    surviving = np.exp(-DOSES_GY + [0.2, -0.2] * 3)
    assert (
        fit_columns(DOSES_GY, surviving, surviving / 50, header="dose_gy,survival,sd").verdict
        == "poor-fit"
    )
    assert (
        fit_columns(DOSES_GY, surviving, surviving / 5, header="dose_gy,survival,sd").verdict
        == "good"
    )


def test_fit_z0_is_independent_of_the_saved_format():
    saved = (
        "\ufeffMy assay\r\n\r\nDose (Gy);Survival (%)\r\n0;100\r\n0,5;52\r\n\r\n1,5;16,5\r\n9;0\r\n"
    )
    result = fit_columns(text=saved)
    assert result.z0_gy == pytest.approx(fit_columns([0.5, 1.5], [0.52, 0.165]).z0_gy)
    assert "left out" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("dose,survival\n1,0.5\n2,0.2", "dose_gy"),
        ("dose_gy,survival\n1,50\n2,20", "percent"),
        ("dose_gy,survival\n1,0.5", "from 2"),
        ("dose_gy,survival\n0,0.6\n1,0.3\n2,0.1", "plating efficiency"),
        ("bq_per_cell,survival\n1,0.5\n2,0.2", "exposure time is needed"),
    ],
)
def test_fit_z0_rejects_an_unusable_table(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        fit_columns(text=text)


SURVIVING = np.array([0.58, 0.29, 0.19, 0.1, 0.028, 0.011])


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Absorbed dose [cGy],Mean SF", (100 * DOSES_GY, SURVIVING)),
        ("Dose (Gy),Survival", (DOSES_GY, [f"{100 * s:.1f}%" for s in SURVIVING])),
        ("dose_gy,SF 1,SF 2", (DOSES_GY, SURVIVING * 1.1, SURVIVING / 1.1)),
        ("dose_gy,survival", ([*DOSES_GY, 5], [*SURVIVING, ""])),
        ("dose_gy,Dose SD (Gy),survival", (DOSES_GY, DOSES_GY / 9, SURVIVING)),
    ],
)
def test_fit_z0_is_independent_of_the_layout(header, columns):
    expected = fit_columns(DOSES_GY, SURVIVING).z0_gy
    assert fit_columns(*columns, header=header).z0_gy == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("title", ["Std dev", "SF error", "SEM"])
def test_fit_z0_weights_points_by_any_usual_sd_column(title):
    columns = DOSES_GY, SURVIVING, np.full(6, 0.02)
    expected = fit_columns(*columns, header="dose_gy,survival,survival_sd").z0_gy
    assert fit_columns(*columns, header=f"dose_gy,survival,{title}").z0_gy == expected
    assert expected != fit_columns(DOSES_GY, SURVIVING).z0_gy


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("Dose,survival,note", "unit in 'Dose' is missing"),
        ("dose_gy,survival,SD (%)", "SD as a fraction"),
        ("dose_gy,SF treated,SF blocked", "2 series, by the columns 'SF treated'"),
        ("dose_gy,ln SF,note", "logarithm"),
    ],
)
def test_fit_z0_rejects_ambiguous_titles(header, message):
    with pytest.raises(InputError, match=message):
        fit_columns(DOSES_GY, SURVIVING, SURVIVING, header=header)


def test_fit_z0_command_needs_only_a_time_for_activities(command, tmp_path):
    (tmp_path / "a.csv").write_text("mBq/cell,SF\n0.5,0.58\n1,0.29\n2,0.1\n", "ascii")
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in CASE.items())
    outcome = command(
        "alpha", "fit-z0", str(tmp_path / "a.csv"), *flags, "--exposure-h=9", "--json"
    )
    expected = fit_columns(
        [0.0005, 0.001, 0.002],
        [0.58, 0.29, 0.1],
        header="activity_bq_per_cell,survival",
        exposure=Exposure(activity_bq_per_cell=7, exposure_h=9),
    )
    assert json.loads(outcome.stdout)["z0_gy"] == pytest.approx(expected.z0_gy)


@pytest.mark.parametrize(
    ("name", "series", "expected_gy"),
    [
        ("assay_percent_format.xlsx", None, 3.247),
        ("assay_percent_format.csv", None, 3.247),
        ("assay_hidden_sheet.xlsx", None, 0.703),
        ("assay_other_sd.csv", None, 0.626),
        ("assay_two_lines.csv", "LNCaP", 0.703),
        ("assay_two_times.csv", "72 h", 0.703),
    ],
)
def test_fit_z0_reads_the_intended_sheet_and_columns(name, series, expected_gy):
    request = Z0Request(**CASE | {"cell_radius_um": 7}, file=read_fixture(name), series=series)
    assert fit_z0(request).z0_gy == pytest.approx(expected_gy, abs=6e-4)


def test_fit_z0_names_the_column_that_splits_the_series():
    with pytest.raises(InputError, match="2 series, by the column 'Cell line': PC3; LNCaP"):
        fit_z0(Z0Request(**CASE, file=read_fixture("assay_two_lines.csv")))


def test_fit_z0_carries_the_warnings_of_the_scenario():
    request = CASE | {"nuclide": "Th-227", "file": read_fixture("assay_th227.csv")}
    result = api.call("alpha.fit_z0", request | {"exposure": {"residence_h": 24}})
    assert any("Every decay of Ra-223" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("source", "title", "exposure", "field", "expected_message"),
    [
        ("surface", "kBq/mL", {}, "exposure.activity_bq_per_cell", "their ratio is needed"),
        ("surface", "kBq/mL", {"incubation_h": 4}, "exposure.activity_bq_per_cell", "ratio"),
        ("medium", "kBq/mL", {}, "exposure.incubation_h", "the incubation time is needed"),
        ("medium", "Bq/cell", {"exposure_h": 4}, "source", "but the source is the medium"),
    ],
)
def test_fit_z0_says_at_once_what_an_activity_needs(
    source, title, exposure, field, expected_message
):
    file = create_text_file(f"{title},SF\n1,0.5\n2,0.2")
    with pytest.raises(InputError, match=expected_message) as caught:
        api.call("alpha.fit_z0", CASE | {"source": source, "file": file, "exposure": exposure})
    assert caught.value.field == field
    assert "_" not in caught.value.message


def test_fit_z0_command_shows_and_changes_the_columns(command):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in CASE.items()]
    arguments = ["alpha", "fit-z0", TABLE_DIRECTORY / "assay_hidden_sheet.xlsx", *flags]
    outcome = command(*arguments, "--column", "dose_gy=amount:cGy")
    assert "sheet current: 4 rows from line 2" in outcome.stderr
    assert "dose_gy   amount, cGy" in outcome.stderr
    assert "too-steep" in outcome.stdout
    assert "Use --sheet NAME" in command(*arguments, "--sheet", "old").stderr
