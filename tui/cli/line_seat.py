"""A human seat in a run with no screen: it asks on standard error, and reads a line of standard input."""

import sys

from jamroom.engine.core.events import Exchange
from jamroom.engine.core.turn import Reply, Turn
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.seats.prompt import line_for
from jamroom.rooms.seats.seat import OnText, Seat
from jamroom.tui.text.safe import safe


class LineSeat(Seat):
    def __init__(self) -> None:
        self._briefing = ""
        self._shown: set[int] = set()

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        news = [turn.briefing] if turn.briefing != self._briefing else []
        news += [line_for(message, turn.agent) for message in turn.view if message.seq not in self._shown]
        self._briefing, self._shown = turn.briefing, {message.seq for message in turn.view}
        print(safe("\n".join(["", *news, turn.rules, f"{turn.agent}> "])), end="", file=sys.stderr, flush=True)
        try:
            typed = sys.stdin.readline() if sys.stdin else ""
        except (OSError, ValueError):
            typed = ""
        if not (typed and sys.stdin.isatty()):
            print(file=sys.stderr)
        error = "" if typed else "standard input has ended"
        return Reply(well_formed(typed.strip()), Exchange(turn.tick, turn.agent, error=error), "nothing to add")
