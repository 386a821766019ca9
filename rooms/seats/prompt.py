"""Words a turn for a live seat, using the templates in `engine/core/prompts.py`."""

import json
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

from msgspec import Struct

from jamroom.engine.core.errors import BadInput, Place
from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.core.prompts import SUMMARY, SYSTEM, TURN, WRITTEN_TOOLS, render
from jamroom.engine.core.turn import SUMMARISING, Turn
from jamroom.engine.text.words import column_key
from jamroom.rooms.seats.seat import Failure

Prompt = tuple[tuple[str, str], ...]  # (role, content)

LONGEST_VIEW = 2_000_000  # characters; beyond any model's context, and it keeps a transcript's lines readable


class PromptAgent(Struct, frozen=True):
    """What `agent` is in a template."""

    id: str
    name: str
    role: str
    brief: str

    def __str__(self) -> str:
        return self.id


def check_template(template: str, case: Mapping[str, object], place: Place) -> None:
    from jamroom.engine.core import templates  # Jinja is slow to import

    def known(used: Collection[str]) -> dict[str, Collection[str] | None]:
        own = {"agent": PromptAgent.__struct_fields__, "turn": [name for name in dir(Turn) if name[0] != "_"]}
        return dict.fromkeys([*map(column_key, case), *_columns(used, case), "task", "lines", "dropped", "case"]) | own

    templates.check(template, known, place)


def _columns(names: Collection[str], case: Mapping[str, object]) -> dict[str, object]:
    """Those of a template's variables that name a column."""
    row = {column_key(name): value for name, value in case.items()}
    return {name: row[column_key(name)] for name in names if column_key(name) in row}


class TurnPrompts:
    """The prompt for one turn. The oldest messages can be dropped to fit a model's context."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._lines = [line_for(message, turn.agent) for message in turn.view]

    def length(self, dropped: int) -> int:
        return sum(map(len, self._lines[dropped:]))

    def overflow(self, characters: int) -> int:
        """How many messages must go for the view to fit in `characters`. The newest always stays."""
        over = sum(total > characters for total in accumulate(map(len, reversed(self._lines))))
        return max(0, min(over, len(self._lines) - 1))

    def prompt(self, dropped: int) -> Prompt:
        turn, lines = self._turn, self._lines[dropped:]
        if not turn.facts.speaks:
            return ("system", turn.briefing), ("user", turn.rules)
        if turn.reason == SUMMARISING:
            return ("system", turn.briefing), ("user", render(SUMMARY, turn=turn, lines=lines))
        own = turn.prompts
        system = self._rendered("system", SYSTEM if own.system is None else own.system, dropped)
        user = self._rendered("turn", TURN if own.turn is None else own.turn, dropped)
        return (("system", system), ("user", user)) if system.strip() else (("user", user),)

    def _rendered(self, key: str, template: str, dropped: int) -> str:
        """A case's text is passed as a value, and so is never read as a template."""
        from jamroom.engine.core import templates

        turn, me = self._turn, self._turn.facts.me
        agent = PromptAgent(me.id, me.name, me.role, turn.facts.brief)
        own = {"turn": turn, "agent": agent, "lines": self._lines[dropped:], "dropped": dropped, "case": turn.case}
        columns = _columns(templates.variables_in(template), turn.case)
        try:
            return templates.render(template, {"task": turn.task, **columns, **own})
        except BadInput as error:
            raise Failure(f"prompts.{key}, {error}") from None


def written_tools(turn: Turn, schemas: list[dict[str, Any]]) -> Prompt:
    """How to call tools, and what they have returned, for a seat that reads and writes only text."""
    tools = [json.dumps(schema, ensure_ascii=False) for schema in schemas]
    return (("user", render(WRITTEN_TOOLS, turn=turn, tools=tools)),) if tools else ()


def as_text(prompt: Prompt) -> str:
    return "\n\n".join(content for _, content in prompt) + "\n"


def line_for(message: Message, viewer: str) -> str:
    notes = (["you"] if message.author == viewer else []) + ([message.kind] if message.kind != "message" else [])
    if message.desk != GENERAL:
        notes.append(f"at #{message.desk}")
    if message.to:
        notes.append(f"private to {', '.join(message.to)}")
    # Later lines are indented, so that no text can pass for another speaker's message.
    text = "\n    ".join(message.text.splitlines())
    about = f" ({', '.join(notes)})" if notes else ""
    return f"[{message.seq}] {message.author}{about}: {text}"
