"""YAML as plain data. Nothing in it is run, and its depth and its aliases are bounded."""

from typing import Any

import yaml

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput

MOST_GROWTH = 50  # how many times its own size a text may be, once its aliases are written out


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """A Python object's tag is ignored, which leaves the data that it was saved with."""


def _untagged(loader: Any, tag: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return loader.construct_scalar(node)
    return loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else loader.construct_mapping(node)


_Loader.add_multi_constructor("tag:yaml.org,2002:python/", _untagged)


def parse_yaml(text: str) -> Any:
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except limits.OverLimit:
        raise
    except (yaml.YAMLError, ValueError) as error:  # its own message quotes the line, which may hold a key
        mark = getattr(error, "problem_mark", None)
        raise BadInput(f"its YAML is damaged or cut short{f' at line {mark.line + 1:,}' if mark else ''}.") from None


def _check_size(text: str) -> None:
    """Goes by the parser's events, so that nothing is built before the limits are known to hold."""
    total = 0
    sizes: dict[str | None, int] = {}  # by anchor
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, len(text) * MOST_GROWTH)  # one that is still open holds itself
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if len(opened) > limits.NESTING:
            raise limits.too_deep()
        if total > len(text) * MOST_GROWTH:
            raise limits.OverLimit(f"its YAML aliases make it over {MOST_GROWTH} times as large, which is the limit.")
