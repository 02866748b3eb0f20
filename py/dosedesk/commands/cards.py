"""Show each trained model's data, domain and errors."""

import argparse

from dosedesk.commands._console import add_json_flag, print_json, print_rows, run_operation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    result = run_operation("cards", {})
    if arguments.json:
        print_json(result)
        return 0
    for card in result["cards"]:
        print(f"{card['title']}\n{'=' * len(card['title'])}")
        print_rows([("Version", card["version"]), *card["facts"].items()])
        for table in card["tables"]:
            print(f"\n{table['title']}")
            print_rows([table["header"], *table["rows"]])
        print()
    return 0
