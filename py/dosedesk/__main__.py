"""Starts the `dosedesk` command as a process of its own."""

import gc
import sys

_ALLOCATIONS_PER_COLLECTION = 200_000


def start_process() -> int:
    # Collecting garbage among modules, as they load and again at exit, costs more than a case does.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from dosedesk.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(start_process())
