"""A mutated file gives scans, or an error that names it; a scan table round-trips."""

import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.checks import InputError
from tests.support.dose_writers import SIMULATED, compute_phantom_dose
from tests.support.scan_writers import MEASURED, write_varian_workbook

ROUND_COUNT = int(os.environ.get("DOSEDESK_FUZZ_ROUNDS", "80"))
SEEDS = {name: writer() for name, writer in MEASURED.items()}
SEEDS |= {name: writer(compute_phantom_dose((4, 3, 5), 40)) for name, writer in SIMULATED.items()}
SEEDS["workbook"] = write_varian_workbook()
SEEDS["clipboard"] = "Delivery System\tU9\nScan Type\tPDD\nDepth\t\n\t5 cm : a\n0\t8\n1\t9\n2\t7\n"
SEEDS["ptw rows"] = "".join(f"\t{x}.00\t\t{9 - x}86.85E-03\t\t2.7648E+00\n" for x in range(8))
SEEDS["primo curve"] = "#FLSZ 030*030\n#PNTS 4\n" + "".join(f"{x} 0 1.4 5\n" for x in range(4))
SEEDS["bare columns"] = ",3,4,5\n" + "".join(f"{x},{9 - x},5,{x}\n" for x in range(8))
TOKENS = [
    b"",
    b"nan",
    b"-inf",
    b"1e308",
    b"-1e99",
    b"1e-320",
    b"0",
    b"-1",
    b"9" * 40,
    b"\0",
    b"\xff",
]
TOKENS += [bytes([mark]) for mark in b'\n\t ,;."#=<>%x-']


def mutate_content(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        separator = rng.choice([b"\n", b"\n", b"\t", b" ", b","])
        parts = content.split(separator)
        index = min(rng.randrange(rng.choice([12, len(parts)])), len(parts) - 1)
        offset = rng.randrange(len(parts[index]) + 1)
        parts[index : index + rng.choice([1, 1, 1, 3, 10_000])] = rng.choice(
            [
                [],
                [parts[index]] * 2,
                [rng.choice(TOKENS)],
                [rng.choice(parts)],
                [parts[index][:offset] + rng.choice(TOKENS) + parts[index][offset + 1 :]],
            ]
        )
        content = separator.join(parts)
    return content


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_file_gives_scans_or_a_named_error(read, name):
    seed = SEEDS[name].encode() if isinstance(SEEDS[name], str) else SEEDS[name]
    assert read(seed).scans
    rng = random.Random(name)
    for _ in range(ROUND_COUNT):
        try:
            outcome = read(mutate_content(seed, rng))
        except InputError as error:
            outcome = error
        if isinstance(outcome, InputError):
            assert outcome.message.startswith("file")
            assert len(outcome.message) < 500
        else:
            assert all(np.isfinite(scan.dose).all() for scan in outcome.scans)


def generate_tenths(low, high):
    return st.integers(10 * low, 10 * high).map(lambda number: number / 10)


@st.composite
def generate_scans(draw):
    position_mm = sorted(draw(st.sets(generate_tenths(-300, 300), min_size=3, max_size=12)))
    dose = [draw(st.floats(1e-20, 1e6)) for _ in position_mm]
    axis = draw(st.sampled_from(["depth", "crossplane", "inplane", "diagonal"]))
    return Scan(
        np.array(position_mm),
        np.array(dose),
        axis,
        field_mm=draw(st.none() | st.tuples(generate_tenths(1, 400), generate_tenths(1, 400))),
        ssd_mm=draw(st.none() | generate_tenths(500, 1500)),
        depth_mm=None if axis == "depth" else draw(generate_tenths(0, 300)),
        radiation=draw(st.sampled_from([None, "photon", "electron", "proton", "cobalt"])),
        filter=draw(st.sampled_from([None, "FF", "FFF"])),
        wedge=draw(st.none() | st.booleans()),
        machine=draw(st.sampled_from([None, 'Linac "2", left', "Größe; µ"])),
        scan_offset_mm=draw(st.tuples(generate_tenths(-9, 9), generate_tenths(-9, 9))),
    )


@given(st.lists(generate_scans(), min_size=1, max_size=4))
def test_scan_table_round_trips(read, written):
    metadata = ("axis", "field_mm", "ssd_mm", "depth_mm", "radiation", "filter", "wedge", "machine")
    for before, after in zip(written, read(format_scan_table(written)).scans, strict=True):
        np.testing.assert_allclose(after.position_mm, before.position_mm)
        np.testing.assert_allclose(after.dose, before.dose, rtol=1e-11)
        for name in (*metadata, "scan_offset_mm"):
            assert getattr(after, name) == getattr(before, name)


@given(st.randoms(use_true_random=False))
def test_scan_table_ignores_row_order(read, rng):
    header, *rows = SEEDS["scan_table"].splitlines()
    shuffled = read("\n".join([header, *random.Random(rng.random()).sample(rows, len(rows)), ""]))
    expected = {scan.axis: scan.dose.tolist() for scan in read(SEEDS["scan_table"]).scans}
    assert {scan.axis: scan.dose.tolist() for scan in shuffled.scans} == expected
