"""TOPAS's binary scorer output: a .binheader with the CSV's comments, and a .bin of doubles.

The statistics vary fastest, then x, y and z.
"""

import math
import re
from collections.abc import Iterator

import numpy as np

from dosedesk.beam.readers.companions import split_extension
from dosedesk.beam.readers.dose_grid.grid import DoseGrid, reshape_x_fastest
from dosedesk.beam.readers.formats.topas import Scorer
from dosedesk.beam.readers.text_source import Source


def read_source(source: Source) -> Iterator[DoseGrid]:
    scorer = Scorer.from_header(source, source.text)
    stated = re.search(r"(?i)binary file: *(\S.{0,250})", source.text)
    default_name = f"{split_extension(source.file.name)[0]}.bin"
    data = source.find_voxel_data(stated[1].strip() if stated else default_name)
    statistic_count = len(scorer.statistics)
    expected_size = 8 * statistic_count * math.prod(scorer.shape)
    if len(data.content) != expected_size:
        evidence = f"{data.name} has {len(data.content):,} bytes, not {expected_size:,}"
        raise source.create_truncation_error(evidence)
    columns = np.frombuffer(data.content, "<f8").reshape(-1, statistic_count).T
    values = {
        name: reshape_x_fastest(column, scorer.shape)
        for name, column in zip(scorer.statistics, columns, strict=True)
    }
    yield scorer.build_grid(values, source.settings.histories)
