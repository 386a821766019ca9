"""A turn in words: the briefing, the view, and the protocol's rules for this reply.

The view goes into one user message, with each speaker in the text. Servers ignore a message's `name`,
and they differ on assistant messages that come last or twice in a row.
"""

from itertools import accumulate

from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.core.turn import Turn

Prompt = tuple[tuple[str, str], ...]  # (role, content)

LONGEST_VIEW = 2_000_000  # characters; beyond any model's context, and it keeps a transcript's lines readable

_MANNERS = "Write only your own reply. Do not put your name in front of it, and never write lines for anyone else."


class TurnPrompts:
    """The prompts for one turn, with more or fewer of its oldest messages."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._lines = [line_for(message, turn.agent) for message in turn.view]

    def length(self, dropped: int) -> int:
        return sum(map(len, self._lines[dropped:]))

    def overflow(self, characters: int) -> int:
        """How many messages must go for the view to fit in so many characters. The newest always stays."""
        over = sum(total > characters for total in accumulate(map(len, reversed(self._lines))))
        return max(0, min(over, len(self._lines) - 1))

    def prompt(self, dropped: int) -> Prompt:
        turn, lines = self._turn, self._lines[dropped:]
        if not turn.facts.speaks:
            return ("system", turn.briefing), ("user", turn.rules)
        heading = f"The chat so far{', without its oldest messages' if dropped else ''}:"
        chat = "\n".join([heading, *lines]) if lines else "Nothing has been said to you yet."
        # Without a question at the end, small models copy the chat out instead of answering it.
        asked = f"{chat}\n\n{turn.rules}\nWhat do you, {turn.agent}, say?"
        return ("system", f"{turn.briefing}\n{_MANNERS}"), ("user", asked)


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
