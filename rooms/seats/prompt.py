"""Words a turn for a live seat, using the templates in `engine/core/prompts.py`."""

from itertools import accumulate

from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.core.prompts import SYSTEM, TURN, render
from jamroom.engine.core.turn import Turn

Prompt = tuple[tuple[str, str], ...]  # (role, content)

LONGEST_VIEW = 2_000_000  # characters; beyond any model's context, and it keeps a transcript's lines readable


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
        return ("system", render(SYSTEM, turn=turn)), ("user", render(TURN, turn=turn, lines=lines, dropped=dropped))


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
