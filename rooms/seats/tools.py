"""Runs a Python function as a tool, and describes it to a model from its signature and docstring."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any

import msgspec

from jamroom.engine.core.turn import Teammate, ToolRequest
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.seats.function import awaited
from jamroom.rooms.seats.seat import Failure

Schema = dict[str, Any]  # a function's name, description and parameters, as the chat API takes them


def teammate_schema(name: str, teammate: Teammate) -> Schema:
    about = f"Ask {teammate} a question. They are sent only the question, and their answer comes back to you alone."
    parameters = {"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}
    return {"name": name, "description": about, "parameters": parameters}


def _parameters(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    every = inspect.signature(function, eval_str=True).parameters
    return {name: each for name, each in every.items() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}


def _type_of(parameter: inspect.Parameter) -> Any:
    return Any if parameter.annotation is parameter.empty else parameter.annotation


def describe_tool(function: Callable[..., object]) -> Schema:
    parameters, doc = _parameters(function), inspect.getdoc(function) or ""
    schemas, shared = msgspec.json.schema_components(map(_type_of, parameters.values()))
    properties = {}
    for name, schema in zip(parameters, schemas, strict=True):
        # Such as "city: Its name" and ":param city: Its name".
        about = re.search(rf"^\s*(?::param )?{name}(?: \(.*?\))?: +(.+)", doc, re.MULTILINE)
        properties[name] = ({"description": about[1]} if about else {}) | schema
    required = [name for name, each in parameters.items() if each.default is each.empty]
    whole = {"type": "object", "properties": properties, "required": required} | ({"$defs": shared} if shared else {})
    return {"description": doc, "parameters": whole}


def call_tool(function: Callable[..., object], call: ToolRequest) -> str:
    parameters, given = _parameters(function), {}
    for name, value in _arguments(call.arguments.strip(), list(parameters)).items():
        if name not in parameters:
            raise Failure(f'it has no argument "{excerpt(name)}". It takes: {", ".join(parameters) or "none"}')
        try:
            given[name] = msgspec.convert(value, _type_of(parameters[name]), strict=False)
        except msgspec.ValidationError as error:
            raise Failure(f'the argument "{name}" is wrong: {error}') from None
    if missing := [name for name, each in parameters.items() if each.default is each.empty and name not in given]:
        raise Failure(f'the argument "{missing[0]}" is missing')
    in_order = [given.pop(name, each.default) for name, each in parameters.items() if each.kind is each.POSITIONAL_ONLY]
    result = awaited(function(*in_order, **given))
    return well_formed(result) if isinstance(result, str) else msgspec.json.encode(result, enc_hook=str).decode()


def _arguments(written: str, names: list[str]) -> dict[str, object]:
    """A JSON object, or else plain text for the first argument."""
    if not written.startswith("{"):
        return {names[0]: written} if names and written else {}
    try:
        return dict(json.loads(written))
    except ValueError as error:
        raise Failure(f"the arguments are not valid JSON: {error}") from None
