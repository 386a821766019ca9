"""`--set KEY=VALUE`: changes to a room's parsed TOML, made before it is checked."""

import json
import re
import tomllib
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import inspect as types

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.core.spec import ROOM_WIDE, STAGED
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.engine.stages.kinds import protocol_of
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.roomfile.schema import keys_of, keys_under, schema_of, union_members
from jamroom.rooms.roomfile.syntax import has_too_deep_key

_VALUE = re.compile(r"""(?:\s*"[^"]*"|\[[^\]]*\]|\{[^}]*\}|[^,])+""")


class TypedValue(str):
    """A value from the command line, which is read as TOML unless its key holds text."""


def parse_settings(pairs: Iterable[str], flag: str = "--set") -> dict[str, object]:
    settings: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = well_formed(pair).partition("=")
        if not equals or not key.strip():
            raise BadInput(f"{flag} {pair}: write it as KEY=VALUE, as in max_ticks=40.".lstrip())
        settings[key.strip()] = TypedValue(value)
    return settings


def parse_grid(pairs: Iterable[str]) -> dict[str, list[object]]:
    """`KEY=A,B,C`. A value that holds a comma goes in quotes or brackets."""
    grid: dict[str, list[object]] = {}
    for pair in pairs:
        for key, values in parse_settings([pair], "--vary").items():
            grid.setdefault(key, []).extend(TypedValue(value.strip()) for value in _VALUE.findall(str(values)))
    return grid


def literal(value: object) -> object:
    """A value as JSON should give it back: a number or a flag if it was typed as one."""
    return _read(value, types.AnyType()) if isinstance(value, TypedValue) else value


def as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def apply_setting(room: dict[str, Any], kind: str, key: str, value: object) -> list[Place]:
    """Set a policy key, a top-level key or a dotted path such as `agents.ada.brief`; return where.

    `agents.*.brief` sets it for every agent. None takes the key back to its default.
    """
    for number, stage, _ in _stages(room):
        if "." in (name := str(stage.get("name"))):
            key = key.replace(f"stages.{name}.", f"stages.{number}.")
    steps = key.replace("[", ".").replace("]", "").split(".")
    if len(steps) > limits.NESTING:
        raise limits.too_deep()
    schema, policy_keys = schema_of(kind), keys_under(kind, "policy")
    if steps[0] == "stages" and len(steps) > 1 and kind != STAGED:
        raise BadInput("this room has no [[stages]]. Name the key alone.")
    if kind == STAGED:
        if places := _set_in_stages(room, steps, value):
            return places
        policy_keys = {
            key: held for _, _, protocol in _stages(room) for key, held in keys_under(protocol, "policy").items()
        }
    if steps[0] in policy_keys:
        steps.insert(0, "policy")
    elif steps[0] not in keys_of(schema):
        raise unknown("setting", steps[0], [*policy_keys, *keys_of(schema)])
    if steps[1:2] == ["*"] and isinstance(entries := room.get(steps[0]), list):
        return [_set(room, schema, [steps[0], index, *steps[2:]], value) for index in range(len(entries))]
    return [_set(room, schema, steps, value)]


def _stages(room: dict[str, Any]) -> list[tuple[int, dict[str, Any], str]]:
    """Each with its number and protocol. One that is malformed is left for the checks to refuse."""
    stages = enumerate(room["stages"] if isinstance(room.get("stages"), list) else ())
    named = [(n, stage, protocol_of(stage, room)) for n, stage in stages if isinstance(stage, dict)]
    return [(number, stage, protocol if protocol in PROTOCOLS else "chat") for number, stage, protocol in named]


def _set_in_stages(room: dict[str, Any], steps: list[str], value: object) -> list[Place]:
    """A policy key, in the stage that the steps name, or else in every stage that has it."""
    stages, named = _stages(room), steps[0] == "stages" and len(steps) > 2
    if named and stages and steps[1] != "*":
        number = _index_in(room["stages"], steps[1])
        stages = [stage for stage in stages if stage[0] == number]
    keys = steps[2:] if named else steps
    if keys[0] == "policy" and len(keys) > 1:
        keys = keys[1:]
    elif keys[0] in keys_under(STAGED, "stages" if named else ""):
        return []
    having = [stage for stage in stages if keys[0] in keys_under(stage[2], "policy")]
    if not named and (keys[0] in ROOM_WIDE or not having):
        return []
    return [
        ("stages", number, *_set(stage, schema_of(protocol), ["policy", *keys], value))
        for number, stage, protocol in having or stages
    ]


def _set(room: dict[str, Any], schema: types.Type, steps: Sequence[str | int], value: object) -> Place:
    place: list[str | int] = []
    holder: Any = room
    for step in steps:
        if place:
            if isinstance(holder, dict) and not isinstance(holder.get(place[-1]), dict | list):
                holder[place[-1]] = [] if isinstance(schema, types.VarTupleType) else {}
            holder = holder[place[-1]]
        if not isinstance(holder, dict | list):
            raise BadInput(f'"{place[-1]}" has no keys of its own.')
        place.append(_index_in(holder, step) if isinstance(holder, list) and isinstance(step, str) else step)
        schema = _inside(schema, str(step))
    if value is None and isinstance(holder, dict):
        holder.pop(place[-1], None)
    else:
        if (
            isinstance(value, TypedValue) and "," in value and place[-1] != "script"
        ):  # a line of a script may hold a comma
            schema = next(
                (option for option in union_members(schema) if isinstance(option, types.VarTupleType)), schema
            )
        holder[place[-1]] = _read(value, schema) if isinstance(value, TypedValue) else _plain(value)
    return tuple(place)


def _index_in(items: list[Any], step: str) -> int:
    ids = [
        str(item.get("id", item.get("name", index)) if isinstance(item, dict) else index)
        for index, item in enumerate(items)
    ]
    if step in ids:
        return ids.index(step)
    if step.isdecimal() and int(step) < len(items):
        return int(step)
    raise unknown("entry", step, ids)


def _inside(schema: types.Type, step: str) -> types.Type:
    for option in union_members(schema):
        if isinstance(option, types.VarTupleType):
            return option.item_type
        if step in keys_of(option):
            return keys_of(option)[step]
    return types.AnyType()


def _read(text: str, schema: types.Type) -> object:
    if has_too_deep_key(text):
        raise limits.too_deep()
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError, ValueError):
        if isinstance(schema, types.VarTupleType):
            return [item.strip() for item in text.strip("[]").split(",") if item.strip()]
        return {"true": True, "false": False}.get(text.lower(), str(text)) if not _is_text(schema) else str(text)
    return str(text) if _is_text(schema) and not isinstance(value, str) else value


def _is_text(schema: types.Type) -> bool:
    return all(isinstance(option, types.StrType | types.NoneType) for option in union_members(schema))


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value
