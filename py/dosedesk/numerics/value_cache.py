"""A least-recently-used cache for pure functions whose arguments hold arrays."""

import pickle
from collections.abc import Callable
from functools import wraps


def cache_by_value[**Parameters, Value](
    max_entries: int,
) -> Callable[[Callable[Parameters, Value]], Callable[Parameters, Value]]:
    """Cache `max_entries` results by their pickled arguments. Callers must not mutate a result."""

    def wrap_function(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
        entries: dict[bytes, Value] = {}

        @wraps(function)
        def call_cached(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
            key = pickle.dumps((args, kwargs))
            try:
                value = entries.pop(key)
            except KeyError:
                value = function(*args, **kwargs)
            entries[key] = value
            for stale_key in list(entries)[:-max_entries]:
                entries.pop(stale_key, None)
            return value

        return call_cached

    return wrap_function
