"""Trains the models, and writes them with their cards to models/."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from dosedesk.training.registry import TRAINER_MODULES
from tools.project import ROOT, SHARED, print_step


def main() -> None:
    known = list(TRAINER_MODULES)
    parser = argparse.ArgumentParser("build.py train", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"{', '.join(known)} (all)")
    parser.add_argument(
        "--data", type=Path, default=SHARED, metavar="DIR", help="has beam/DeepBeam"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "models", metavar="DIR")
    arguments = parser.parse_args()
    for name in set(arguments.models) - set(known):
        parser.error(f"{name} is no model; the models are {', '.join(known)}")

    arguments.out.mkdir(parents=True, exist_ok=True)
    deepbeam = arguments.data / "beam" / "DeepBeam"
    skipped = []
    for name in arguments.models or known:
        if name.startswith("beam") and not deepbeam.is_dir():
            skipped.append(name)
        else:
            print_step(f"Training {name}")
            import_module(TRAINER_MODULES[name]).train_model(arguments.out, arguments.data)
    if skipped:
        sys.exit(
            f"Not trained: {', '.join(skipped)}. Clone github.com/taborzbislaw/DeepBeam as "
            f"{deepbeam}, or pass --data."
        )


if __name__ == "__main__":
    main()
