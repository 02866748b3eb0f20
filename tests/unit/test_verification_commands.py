import json

from dosedesk import selfcheck
from dosedesk.verification.reference_check import Check, CheckGroup, SelfCheck


def test_selfcheck_command_prints_every_check_and_passes(command):
    outcome = command("selfcheck")
    check_count = outcome.stdout.count("  pass\n")
    assert outcome.status == 0
    assert check_count > 100
    assert outcome.stdout.endswith(f"PASS: {check_count} of {check_count} checks pass.\n")


def test_selfcheck_command_fails_with_status_1(command, monkeypatch):
    def run_failing_checks():
        yield from ()
        check = Check.from_values("case", "dose", "Gy", float("nan"), 1, 0.1)
        return SelfCheck((CheckGroup("Title", "Basis", (check,)),))

    monkeypatch.setattr(selfcheck, "PARTS", (run_failing_checks,))
    assert command("selfcheck", "--json").status == 1
    outcome = command("selfcheck")
    assert (outcome.status, outcome.stdout.splitlines()[-1]) == (1, "FAIL: 0 of 1 checks pass.")


def test_cards_command_prints_each_card(command):
    text = command("cards").stdout
    cards = json.loads(command("cards", "--json").stdout)["cards"]
    assert len(cards) > 1
    assert all(card["title"] in text and card["version"] in text for card in cards)
