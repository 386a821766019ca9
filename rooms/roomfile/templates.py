"""Filling a room's `{{ columns }}` from one case. It is done in one pass, so a row's own braces stay text."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.text.words import column_key
from jamroom.rooms.roomfile.cases import Case

Tables = dict[str, Any]

PLACEHOLDER = re.compile(r"\{\{([^{}\n]*)\}\}")
_BRACES = re.compile(rf"""\{{\{{\s*"(\{{\{{)"\s*\}}\}}|{PLACEHOLDER.pattern}|\{{\{{""")
_FILLED_KEYS = {"agents": ("brief", "role", "script"), "cues": ("text",), "stages": ("task",)}
FILLED_TABLES = ("task", "question", "facts", *_FILLED_KEYS)
_LIST_KEYS = ("options", "script", "known_by", "marks")
_WHOLE_COLUMNS = ("options", "answer", "facts")


def columns_used(tables: Tables, settings: Collection[object]) -> frozenset[str]:
    text = json.dumps([tables, list(settings)], ensure_ascii=False, default=str)
    return frozenset([*map(column_key, PLACEHOLDER.findall(text)), *_WHOLE_COLUMNS])


def gives_options(case: Case) -> bool:
    return any(column_key(name) == "options" and value for name, value in case.row.items())


def fill(tables: Tables, case: Case, takes_a_question: bool, overridden: Collection[Place]) -> None:
    """A row's options, answer and facts replace the file's, unless those are templates or were given by --set."""
    row = {column_key(name): value for name, value in case.row.items()}
    written = question if isinstance(question := tables.get("question"), dict) else {}
    fixed = {key for key in written if "{{" in str(written[key]) or ("question", key) in overridden}
    has_task = bool(str(tables.get("task", "")).strip())
    for key in [key for key in tables if key in ("task", "question", "facts")]:
        tables[key] = _filled(tables[key], row, (key,))
    if has_task and not str(tables["task"]).strip():
        raise BadInput("the task comes out blank. Fill in the row, or take it out.", ("task",))
    for table, keys in _FILLED_KEYS.items():
        for index, entry in enumerate(tables[table] if isinstance(tables.get(table), list) else ()):
            for key in (key for key in keys if isinstance(entry, dict) and key in entry):
                entry[key] = _filled(entry[key], row, (table, index, key))
    given = {key: row[key] for key in _WHOLE_COLUMNS if row.get(key) not in (None, "") and key not in fixed}
    if takes_a_question and "options" in given:
        tables.setdefault("question", {})
    if isinstance(question := tables.get("question"), dict):
        _fill_question(question, given)
        if "facts" in given:
            tables["facts"] = _facts(given["facts"])


def _filled(value: Any, row: Tables, place: Place) -> Any:
    if isinstance(value, list):
        return [_filled(item, row, (*place, index)) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {_filled(key, row, place): _filled(item, row, (*place, key)) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if place[-1] in _LIST_KEYS and (whole := PLACEHOLDER.fullmatch(value.strip())):
        cell = _cell(whole[1], row, place)
        return _texts(cell) if isinstance(cell, list) or place[-1] != "script" else [_text(cell)]
    # A stage's task has {placeholders} of its own, which a row's text must not be taken for.
    escape: Callable[[str], str] = (
        (lambda text: re.sub(r"\{[\w .-]+\}", r"{\g<0>}", text)) if place[0] == "stages" else str
    )

    def replacement(found: re.Match[str]) -> str:
        if found[0] == "{{":
            raise BadInput('a {{ is not closed. Write {{ column }}, or {{ "{{" }} for the braces themselves.', place)
        return found[1] or escape(_text(_cell(found[2], row, place)))

    return _BRACES.sub(replacement, value)


def _cell(name: str, row: Tables, place: Place) -> Any:
    if column_key(name) in row:
        return row[column_key(name)]
    if not re.fullmatch(r"\s*\w[\w -]*\s*", name):
        raise BadInput(f"{{{{{name[:100]}}}}} is not a column. Only a column's name goes between the braces.", place)
    raise unknown("column", name.strip(), row, place)


def _text(value: object) -> str:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _items(cell: object, separators: str) -> list[Any]:
    """A list, or a spreadsheet's cell that holds one: as JSON, or divided by the first separator that it has."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if re.match(r"""\[\s*(["'{\d-]|\]).*""", cell) and cell.endswith("]"):
        try:
            return _items(json.loads(cell), separators)
        except (ValueError, RecursionError):
            raise BadInput(f'{cell[:40]} is not a JSON list. Write it as ["a", "b"], or as a|b.') from None
    separator = next((each for each in separators if each in cell), separators[0])
    return [item.strip() for item in cell.split(separator) if item.strip()]


def _texts(cell: object) -> list[str]:
    return list(map(_text, _items(cell, "|\n;,")))


def _fill_question(question: Tables, given: Tables) -> None:
    if "options" in given:
        question["options"] = _texts(given["options"])
    if "answer" in given:
        question["answer"] = _text(given["answer"])
    # A spreadsheet changes true to TRUE.
    options, answer = question.get("options"), question.get("answer")
    if isinstance(options, list) and isinstance(answer, str):
        question["answer"] = next(
            (each for each in options if str(each).casefold() == answer.strip().casefold()), answer
        )


def _facts(cell: object) -> list[object]:
    """Plain text is a fact that everyone knows."""
    facts = [{"text": fact} if isinstance(fact, str) else fact for fact in _items(cell, "|\n")]
    return [{"id": f"fact-{n}"} | fact if isinstance(fact, dict) else fact for n, fact in enumerate(facts, 1)]
