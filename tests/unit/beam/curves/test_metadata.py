"""Field sizes, labels and detector names."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.beam.curves.detectors import get_detector, identify_detector
from dosedesk.beam.curves.field_size import parse_field_size
from dosedesk.beam.curves.scan import Scan, make_distinct_labels
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.checks import InputError
from dosedesk.serialisation import deserialise_record

SCAN = Scan(np.arange(3.0), np.ones(3), "depth", (100, 100), energy_mv=6)


@given(
    st.tuples(st.integers(1, 4000), st.integers(1, 4000)),
    st.sampled_from(["x", "X", " × ", "*", "/", " "]),
    st.sampled_from([("", 10), (" mm", 10), ("cm", 100), (" cm²", 100)]),
    st.sampled_from(".,"),
)
def test_field_size_is_independent_of_spelling(tenths_mm, separator, unit, decimal_mark):
    sides = (f"{side / unit[1]:g}".replace(".", decimal_mark) for side in tenths_mm)
    settings = {"file": "a", "field_mm": separator.join(sides) + unit[0]}
    actual = deserialise_record(ScanSettings, settings).field_mm
    assert actual == pytest.approx([side / 10 for side in tenths_mm])


@pytest.mark.parametrize("text", ["", "100x", "1x2x3", "-3", "0", "ten", "1,234", "300 cm"])
def test_field_size_rejects_invalid_text(text):
    with pytest.raises(InputError, match="Field size is"):
        parse_field_size(text)


def test_depth_list_rejects_an_ambiguous_comma():
    settings = deserialise_record(ScanSettings, {"file": "a", "depths_mm": "12,5; 15, 50"})
    assert settings.depths_mm == (12.5, 15, 50)
    with pytest.raises(InputError, match=r"write 15/50 or 15\.50"):
        deserialise_record(ScanSettings, {"file": "a", "depths_mm": "15,50"})


def test_labels_distinguish_beams_and_repeats():
    scans = [SCAN, replace(SCAN, filter="FFF"), SCAN, replace(SCAN, field_mm=(30, 30))]
    assert make_distinct_labels(scans) == [
        "100 × 100 mm depth dose, 6 MV, repeat 1",
        "100 × 100 mm depth dose, 6 MV FFF",
        "100 × 100 mm depth dose, 6 MV, repeat 2",
        "30 × 30 mm depth dose",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "PTW 31002 Semiflex": "semiflex",
        "Semiflex3D": "semiflex-3d",
        "T31021": "semiflex-3d",
        "PTW 31018 MicroLion": "microlion",
        "PTW 34001 Roos": "roos",
        "PTW 60016 Diode P": "ptw-diode",
        "60019": "microdiamond",
        "PTW 600019 Diamond": "microdiamond",
        "PTW 60003 Diamond": "diamond",
        "PinPoint 31014": "pinpoint-31014",
        "CC 04": "cc04",
        "IC04_FFF": "cc04",
        "CC08": "cc08",
        "CC25": "cc25",
        "IC15 F": "cc13",
        "PFD-3G": "pfd",
        "EFD3G s/n DEB002-3836": "pfd",
        "SNC125c": "snc125c",
        "Exradin A1SL": "exradin-a1sl",
        "Exradin A16": "exradin-a16",
        "Razor Nano Chamber": "razor-nano",
        "Razor Chamber": "cc01",
        "Razor Diode": "small-diode",
        "CC13 s/n 31021": "cc13",
        "CC04 (31010)": "cc04",
        "Chamber SN 60019": "unknown",
        "Chamber 1310105": "unknown",
    }.items(),
)
def test_detector_is_identified_by_its_model(text, expected):
    assert identify_detector(replace(SCAN, detector=text), 5.0).name == expected


def test_detector_of_unconfirmed_size_has_a_wider_prior():
    confirmed, unconfirmed = get_detector("CC13"), get_detector("CC08")
    assert unconfirmed.blur_mm2 == confirmed.blur_mm2
    assert unconfirmed.blur_sd_mm2 > 1.4 * confirmed.blur_sd_mm2
