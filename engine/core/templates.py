"""Renders and checks prompt templates, ours and the user's, in Jinja's sandbox."""

import traceback
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from jamroom.engine.core.errors import BadInput, Place, unknown

LONGEST_PROMPT = 8_000_000  # characters
MOST_REPEATED = 10_000

Variables = Mapping[str, Collection[str] | None]  # each with its attributes, if they are fixed


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [abs(each) if isinstance(each, int | float) else len(each) for each in (left, right)]
        is_repeat = not (isinstance(left, int | float) and isinstance(right, int | float))
        if (is_repeat and sizes[0] * sizes[1] > MOST_REPEATED) or (operator == "**" and max(sizes) > 1000):
            raise SecurityError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


def _as_text(value: object) -> object:
    """A case's list or empty cell reads as it does in a task."""
    return ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else value


_SANDBOX = _Sandbox(trim_blocks=True, undefined=StrictUndefined, finalize=_as_text)


@lru_cache(maxsize=256)
def _compiled(template: str) -> Template:
    return _SANDBOX.from_string(template)


@lru_cache(maxsize=256)
def variables_in(template: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_SANDBOX.parse(template)))


@lru_cache(maxsize=256)
def _attributes_in(template: str) -> list[tuple[str, str]]:
    """Each `name.attribute`. The name is blank where the attribute is of anything else."""
    found = _SANDBOX.parse(template).find_all(nodes.Getattr)
    return [(each.node.name if isinstance(each.node, nodes.Name) else "", each.attr) for each in found]


def render(template: str, values: Mapping[str, object]) -> str:
    """Raises BadInput, which names the line of the template."""
    pieces, size = [], 0
    try:
        for piece in _compiled(template).generate(values):
            pieces.append(piece)
            if (size := size + len(piece)) > LONGEST_PROMPT:
                raise SecurityError(f"it comes to over {LONGEST_PROMPT:,} characters")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        raise BadInput(f"{f'line {lines[-1]} of ' if lines else ''}the template: {error}") from None
    return "".join(pieces).removesuffix("\n")


def check(template: str, known_of: Callable[[Collection[str]], Variables], place: Place) -> None:
    """Refuse what could never render, without rendering it. `known_of` is given the names that it uses."""
    try:
        _compiled(template)
    except TemplateSyntaxError as error:
        raise BadInput(f"line {error.lineno} of the template: {str(error.message).rstrip('.')}.", place) from None
    except (RecursionError, SyntaxError):
        raise BadInput("the template is nested too deeply.", place) from None
    if any(_SANDBOX.parse(template).find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends))):
        raise BadInput("a template cannot read other files.", place)
    known = known_of(variables_in(template))
    for name in sorted(variables_in(template) - known.keys()):
        raise unknown("variable or column", name, known, place)
    for name, attribute in _attributes_in(template):
        if attribute.startswith("__"):
            raise BadInput(f'a template may not use "{attribute}".', place)
        if name in variables_in(template) and (has := known[name]) is not None and attribute not in has:
            raise unknown("variable", f"{name}.{attribute}", [f"{name}.{each}" for each in has], place)
