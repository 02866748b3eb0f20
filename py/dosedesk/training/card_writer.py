"""Writes a model's card beside the model."""

import json
from pathlib import Path

from dosedesk.cards import CARD_SUFFIX
from dosedesk.serialisation import serialise_record
from dosedesk.verification.reference_check import Card


def write_card(output_directory: Path, name: str, card: Card) -> None:
    # Five digits are more than a chart shows, and keep the page's download small.
    rounded = json.loads(
        json.dumps(serialise_record(card)), parse_float=lambda n: float(f"{float(n):.5g}")
    )
    text = json.dumps(rounded, ensure_ascii=False) + "\n"
    (output_directory / f"{name}{CARD_SUFFIX}").write_text(text, encoding="utf-8", newline="\n")
