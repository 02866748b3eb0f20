"""Published data and reference cases. THIRD-PARTY-NOTICES.md credits each."""

import csv

from dosedesk import resources


def read_rows(name: str) -> list[dict[str, str]]:
    """Read the packaged table `name`.csv, as text keyed by column title."""
    text = resources.read_resource(__name__, f"{name}.csv").decode()
    return list(csv.DictReader(text.splitlines()))
