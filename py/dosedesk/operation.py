"""Operations: one dataclass in, one out, with progress along the way if they take long."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import update_wrapper
from typing import Any, overload


@dataclass(frozen=True)
class Progress:
    """How far a long computation has come. Yield one about every 50 ms."""

    fraction: float
    stage: str = ""


type ProgressGenerator[Result] = Generator[Progress, None, Result]


def run_to_completion[Result](
    steps: ProgressGenerator[Result], on_progress: Callable[[Progress], object] | None = None
) -> Result:
    """Run a long computation to its end, and return its result."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        if on_progress:
            on_progress(progress)


def scale_progress[Result](
    steps: ProgressGenerator[Result], start: float, end: float
) -> ProgressGenerator[Result]:
    """Report `steps` as the fractions `start` to `end` of a longer computation."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield Progress(start + (end - start) * progress.fraction, progress.stage)


class Operation[Request, Result]:
    """Call it for the result, or iterate `run_steps` to follow its progress and cancel it."""

    def __init__(self, function: Callable[[Request], Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, request: Request) -> Result:
        return run_to_completion(self.run_steps(request))

    def run_steps(self, request: Request) -> ProgressGenerator[Result]:
        outcome = self.function(request)
        result: Result = (yield from outcome) if isinstance(outcome, Generator) else outcome
        return result


@overload
def operation[Request, Result](
    function: Callable[[Request], ProgressGenerator[Result]],
) -> Operation[Request, Result]: ...
@overload
def operation[Request, Result](
    function: Callable[[Request], Result],
) -> Operation[Request, Result]: ...
def operation[Request](function: Callable[[Request], Any]) -> Operation[Request, Any]:
    """Make `function` an operation. It has its module's name, and a row in `registry`."""
    return Operation(function)
