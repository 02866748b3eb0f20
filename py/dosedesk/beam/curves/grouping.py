"""Groups scans, or records about them, by a key."""

from collections.abc import Callable, Hashable, Iterable


def group_items[Item, Key: Hashable](
    items: Iterable[Item], get_key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    """Return the `items` by key. Keys and items keep their order, and need not be adjacent."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(get_key(item), []).append(item)
    return groups
