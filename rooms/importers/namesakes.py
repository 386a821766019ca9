"""Keeping apart people who go by the same name."""

from collections import Counter


def told_apart(names: dict[str, str]) -> dict[str, str]:
    """The name of each id. The second of a name, and each after it, is numbered."""
    used: Counter[str] = Counter()
    distinct = {}
    for id, name in names.items():
        used[name] += 1
        distinct[id] = f"{name}-{used[name]}" if name and used[name] > 1 else name
    return distinct
