"""A seat answered by a Python callable, sync or async."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable

from engine.events import Exchange
from engine.turn import Reply, Turn
from rooms.files import well_formed
from rooms.seats.seat import OnText, Seat

Answerer = Callable[[Turn], str | Awaitable[str | None] | None]


class FunctionSeat(Seat):
    """The caller's own agent. Nothing but its line is logged, so a seeded run stays byte-identical."""

    def __init__(self, function: Answerer) -> None:
        self._function = function

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        text = self._function(turn)
        assert not isawaitable(text)
        return Reply(text and well_formed(text), Exchange(0, ""))
