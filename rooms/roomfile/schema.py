"""Checking raw TOML against a room's types, with messages meant for the person who wrote it."""

import math
import re
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect as types

from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.stages.kinds import spec_type_of

_NOUNS: dict[type, str] = {
    str: "text", bool: "true or false", int: "a whole number", float: "a number",
    list: "a list", dict: "a table",
}  # fmt: skip
_PYTHON_TYPES: dict[type[types.Type], type] = {
    types.StrType: str, types.BoolType: bool, types.IntType: int, types.FloatType: float,
    types.VarTupleType: list, types.DictType: dict, types.StructType: dict,
}  # fmt: skip


@cache
def schema_of(kind: str) -> types.StructType:
    schema = types.type_info(spec_type_of(kind))
    assert isinstance(schema, types.StructType)
    return schema


def keys_of(schema: types.Type) -> dict[str, types.Type]:
    return {field.encode_name: field.type for field in schema.fields} if isinstance(schema, types.StructType) else {}


def union_members(schema: types.Type) -> tuple[types.Type, ...]:
    return schema.types if isinstance(schema, types.UnionType) else (schema,)


def keys_under(kind: str, table: str) -> dict[str, types.Type]:
    """Of `[policy]`, or of each `[[agents]]`."""
    schema = union_members(keys_of(schema_of(kind)).get(table, schema_of(kind)))[0]
    return keys_of(getattr(schema, "item_type", schema))


def normalise(value: Any, schema: types.Type, place: Place = ()) -> Any:
    """The value, ready to convert: choices in their own letter case, and a lone item as a list of one."""
    if isinstance(schema, types.AnyType):
        return value
    options = union_members(schema)
    for option in options:
        if _fits(value, option):
            return _checked(value, option, place)
    for option in options:
        if isinstance(option, types.VarTupleType) and isinstance(value, str) and _fits(value, option.item_type):
            return _checked([value], option, place)
    wanted = " or ".join(dict.fromkeys(filter(None, map(_expected, options))))
    found = f'the text "{value[:40]}"' if isinstance(value, str) else _found(value)
    raise BadInput(f"expected {wanted}, but found {found}.{_hint(value, options, place)}", place)


def _fits(value: Any, schema: types.Type) -> bool:
    if isinstance(schema, types.UnionType):
        return any(_fits(value, option) for option in schema.types)
    if isinstance(schema, types.LiteralType):
        return type(value) in map(type, schema.values)
    if isinstance(schema, types.NoneType):
        return value is None
    holds = _PYTHON_TYPES.get(type(schema))
    return type(value) is holds or (holds is float and type(value) is int)


def _checked(value: Any, schema: types.Type, place: Place) -> Any:
    match schema:
        case types.LiteralType():
            choice = value.strip().lower().replace("-", "_") if isinstance(value, str) else value
            if choice not in schema.values:
                raise unknown("value", str(value), filter(None, map(str, schema.values)), place)
            return choice
        case types.IntType() | types.FloatType():
            low, high = schema.ge, schema.le if schema.le is not None else 2**63 - 1
            if isinstance(value, float) and not math.isfinite(value):
                raise BadInput(f"expected a finite number, but found {value}.", place)
            if schema.gt is not None and value <= schema.gt:
                raise BadInput(f"{value} is too small: it must be above {schema.gt}.", place)
            if low is not None and value < low:
                raise BadInput(f"{value} is too small: the least is {low}.", place)
            if abs(value) > abs(high) and value < 0 and low is None:
                raise BadInput(f"{value} is too small.", place)
            if value > high:
                raise BadInput(f"{value} is too large: the most is {high}.", place)
        case types.StrType() if schema.min_length and not value.strip():
            raise BadInput("the text is blank. Fill it in, or take it out.", place)
        case types.VarTupleType():
            if len(value) < (schema.min_length or 0):
                raise BadInput(f"the list is too short: it needs at least {schema.min_length}.", place)
            if schema.max_length is not None and len(value) > schema.max_length:
                raise BadInput(f"the list is too long: the most is {schema.max_length}.", place)
            return [normalise(item, schema.item_type, (*place, index)) for index, item in enumerate(value)]
        case types.DictType():
            return {
                normalise(key, schema.key_type, place): normalise(item, schema.value_type, (*place, key))
                for key, item in value.items()
            }
        case types.StructType():
            return _checked_table(value, schema, place)
    return value


def _checked_table(table: dict[str, Any], schema: types.StructType, place: Place) -> dict[str, Any]:
    keys = keys_of(schema)
    for key in table:
        if key not in keys:
            raise UnknownKey(key, list(keys), (*place, key))
    for field in schema.fields:
        if field.required and field.encode_name not in table:
            raise BadInput(f'the key "{field.encode_name}" is missing. Add it.', place)
    return {key: normalise(value, keys[key], (*place, key)) for key, value in table.items()}


class UnknownKey(BadInput):
    def __init__(self, key: str, known: list[str], place: Place) -> None:
        super().__init__(str(unknown("key", key, known)), place)
        self.key = key


def _expected(schema: types.Type) -> str:
    if isinstance(schema, types.LiteralType):
        return f"one of {', '.join(map(str, schema.values))}"
    return _NOUNS.get(_PYTHON_TYPES.get(type(schema), object), "")


def _found(value: Any) -> str:
    if isinstance(value, bool | int | float):
        return str(value).lower()
    return _NOUNS.get(type(value), "a date or time")


def _hint(value: Any, options: tuple[types.Type, ...], place: Place) -> str:
    kinds = {_PYTHON_TYPES.get(type(option)) for option in options}
    if isinstance(value, dict) and list in kinds:
        return f" Write [[{place[-1]}]], with double brackets, once for each."
    if isinstance(value, list) and dict in kinds and len(place) == 1:
        return f" Write [{place[-1]}], with single brackets."
    if isinstance(value, str) and dict in kinds and len(place) == 2:
        key = "name" if place[0] == "stages" else "id"
        return f' Give each its own [[{place[0]}]] table, with a line such as {key} = "{value[:40]}".'
    if isinstance(value, str) and kinds & {int, float} and re.fullmatch(r"\d+(\.\.|-|:)\d+", value):
        return " There are no ranges: with --vary, list each value, as in 1,2,3."
    if isinstance(value, str) and kinds & {int, float, bool}:
        return " Numbers, true and false take no quotes."
    return " Put it in quotes." if str in kinds and not isinstance(value, list | dict) else ""


def tables_of(spec: msgspec.Struct) -> dict[str, Any]:
    """A definition, or a part of one, as a room file would give it."""
    tables: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(spec))
    return tables
