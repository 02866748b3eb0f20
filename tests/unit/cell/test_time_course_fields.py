"""From a lab's table or phases to decay counts, against integrals done by hand."""

import math

import pytest

from dosedesk.cell.time_course_fields import TimeCourseFields
from dosedesk.cell.time_course_summary import summarise_time_course
from dosedesk.checks import InputError
from dosedesk.dosimetry.kinetics.time_activity import integrate_time_course
from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.files import File

CHAIN = build_chain(nuclide="Lu-177")
RATE_PER_H = math.log(2) / (6.6443 * 24)
CELLS = "time_h,activity_bq_per_cell\n"
BOTH = "time_h,activity_bq_per_cell,medium_kbq_per_ml\n"
WELL = {"medium_kbq_per_ml": 100, "incubation_h": 4, "medium_volume_ml": 2, "cell_count": 1e5}


def summarise_fields(text=None, **fields):
    table = text and File("uptake.csv", text.encode())
    exposure = TimeCourseFields(time_course=table, **fields)
    exposure.check_complete()
    course = exposure.build_time_course(CHAIN)
    return summarise_time_course(course, integrate_time_course(CHAIN, course))


def count_decays(text=None, **fields):
    parent = summarise_fields(text, **fields).members[0]
    return parent.decays_per_cell, parent.decays_per_ml


def integrate_decay(duration_h, rate_per_h=RATE_PER_H):
    return -3600 * math.expm1(-rate_per_h * duration_h) / rate_per_h


def test_table_is_interpolated_stepped_and_extended():
    text = BOTH + "0,0,10\n2,4,\n2,2,\n6,1,10\n"
    summary = summarise_fields(text, exposure_h=100, replate_h=2)
    parent = summary.members[0]
    expected = 3600 * (4 + 4 / math.log(2)) + integrate_decay(94)
    assert parent.decays_per_cell == pytest.approx(expected)
    assert parent.decays_per_cell_before_replating == pytest.approx(3600 * 4)
    assert parent.decays_per_ml == pytest.approx(1e4 * 2 * 3600)
    assert summary.cells.activity[summary.cells.time_h == 2] == pytest.approx([4, 2])
    assert summary.cells.point_activity.tolist() == [0, 4, 2, 1]


@pytest.mark.parametrize(
    ("incubation_h", "expected"), [(None, 7200), (1, 3600), (5, 7200 + integrate_decay(3))]
)
def test_medium_is_removed_at_its_last_point_or_the_incubation_time(incubation_h, expected):
    text = "time_h,medium_kbq_per_ml\n0,1\n2,1\n"
    assert count_decays(text, incubation_h=incubation_h)[1] == pytest.approx(1000 * expected)


def test_decay_corrected_points_equal_the_plain_exposure():
    corrected = count_decays(CELLS + "0,2\n50,2\n", exposure_h=168, is_decay_corrected=True)
    assert corrected[0] == pytest.approx(2 * integrate_decay(168))
    assert corrected == pytest.approx(count_decays(activity_bq_per_cell=2, exposure_h=168))
    assert corrected == pytest.approx(count_decays(CELLS + "0,2\n", exposure_h=168))


@pytest.mark.parametrize(
    "text",
    [
        "Uptake\n\nTime (min);Activity (mBq/cell);SD;Medium (MBq/mL)\n0;0;0;0,01\n90;500;9;0,01\n",
        "Medium (Bq/mL)\tTIME [d]\tActivity (µBq per cell)\n10000\t0\t0\n\n10000\t0.0625\t500000\n",
    ],
)
def test_table_layout_and_units_do_not_change_the_result(text):
    assert count_decays(text) == pytest.approx(count_decays(BOTH + "0,0,10\n1.5,0.5,10\n"))


def test_replicate_columns_are_averaged_over_their_values():
    text = "Time (min),mBq/cell rep1,mBq/cell rep2\n0,100,300\n60,,150\n90,,\n120,90,110\n"
    assert count_decays(text) == pytest.approx(count_decays(CELLS + "0,0.2\n1,0.15\n2,0.1\n"))


@pytest.mark.parametrize(
    ("rows", "fields", "expected_warnings"),
    [
        ("0,2\n72,1\n", {"exposure_h": 72}, []),
        ("0,2\n72,1\n", {"exposure_h": 24}, ["runs to 72 h, but the exposure time is 24 h"]),
        ("0,0\n4,2\n400,1\n", {"exposure_h": 400}, ["From 4 h to 400 h"]),
        ("0,0\n4,2\n400,1\n", {"exposure_h": 400, "is_decay_corrected": True}, []),
    ],
)
def test_points_that_are_truncated_or_outlast_decay_give_a_warning(rows, fields, expected_warnings):
    exposure = TimeCourseFields(time_course=File("uptake.csv", (CELLS + rows).encode()), **fields)
    warnings = exposure.build_time_course(CHAIN).warnings
    assert all(text in warning for text, warning in zip(expected_warnings, warnings, strict=True))


def test_title_that_says_corrected_gives_a_warning():
    file = File("uptake.csv", b"time_h,Decay-corrected uptake (%)\n0,2\n24,1\n")
    fields = {"time_course": file, "exposure_h": 24, **WELL}
    (warning,) = TimeCourseFields(**fields).build_time_course(CHAIN).warnings
    assert "taken as measured" in warning
    assert not TimeCourseFields(**fields, is_decay_corrected=True).build_time_course(CHAIN).warnings


def test_percent_of_added_activity_is_converted_and_depletes_the_medium():
    expected = 0.2 * integrate_decay(24), 0.9e5 * integrate_decay(4)
    assert count_decays(uptake_percent=10, exposure_h=24, **WELL) == pytest.approx(expected)
    text = "Time (h),Uptake (%)\n0,10%\n4,10%\n"
    from_table = count_decays(text, exposure_h=24, is_decay_corrected=True, **WELL)
    assert from_table == pytest.approx(expected)


def test_phases_reach_the_measured_activity_at_the_wash():
    phases = {"uptake_half_time_h": 1, "washed_off_fraction": 0.25, "efflux_half_time_h": 2}
    cells = summarise_fields(
        activity_bq_per_cell=2, incubation_h=3, exposure_h=7, efflux_plateau_fraction=0.2, **phases
    ).cells
    assert cells.activity[0] == 0
    assert cells.activity[cells.time_h == 3] == pytest.approx([2, 1.5])
    assert cells.activity[-1] == pytest.approx(1.5 * 0.4 * math.exp(-4 * RATE_PER_H))


def test_division_dilutes_like_a_biological_half_life():
    expected = integrate_decay(96, RATE_PER_H + math.log(2) / 24)
    for name in ("doubling_time_h", "biological_half_life_h"):
        decays, _ = count_decays(activity_bq_per_cell=1, exposure_h=96, **{name: 24})
        assert decays == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "fields", "expected_message"),
    [
        (CELLS + "0,1\n4,1\n2,1\n", {}, "line 4: Time is 2 h, after 4 h"),
        (CELLS + "-1,1\n4,1\n", {}, "line 2: Time is -1 h"),
        (CELLS + "0,1\n4,-1\n", {}, "line 3: Activity per cell is -1 Bq"),
        (CELLS + "0,1\n4,1\n4,2\n4,3\n", {}, "line 5: Time 4 h occurs three times"),
        ("time_h,mBq/cell,Bq/cell\n0,1,1\n", {}, "mBq/cell, Bq/cell give the same quantity"),
        ("time_h,Uptake (%/10^6 cells)\n0,1\n4,1\n", WELL, "is normalised"),
        ("time_h,% added activity per mg\n0,1\n4,1\n", WELL, "is normalised"),
        ("time_h,Uptake (% of control)\n0,100\n4,50\n", WELL, "is normalised"),
        (CELLS + "0,0\n4,0\n", {}, "Every activity"),
        (CELLS + "0,1\n", {}, "requires exposure_h"),
        (CELLS + "0,1\n" * 501, {}, "limit is 500"),
        ("time_h,activity_bq_per_cell,Medium (MBq)\n0,1,1\n", {}, r"'Medium \(MBq\)' is not known"),
        ("time,activity_bq_per_cell\n0,1\n4,1\n", {}, "needs the column time_h"),
        (CELLS + "0,1\n4,1\n", {"activity_bq_per_cell": 1, "exposure_h": 4}, "keep one"),
        ("time_h,uptake_percent\n0,1\n4,1\n", {}, "requires medium_kbq_per_ml"),
        (None, {"decays_per_cell": 5, "replate_h": 4}, "replate_h requires exposure_h"),
        (
            None,
            {"activity_bq_per_cell": 9, "exposure_h": 4, **WELL},
            "more activity than was added",
        ),
    ],
)
def test_invalid_time_course_names_its_cause(text, fields, expected_message):
    with pytest.raises(InputError, match=expected_message):
        count_decays(text, **fields)


def test_replating_at_time_zero_leaves_no_medium():
    decays = count_decays(activity_bq_per_cell=1, exposure_h=24, replate_h=0, **WELL)
    assert decays == pytest.approx((integrate_decay(24), 0))
