"""A seat answered by the person at the keyboard."""

from jamroom.engine.core.events import Exchange
from jamroom.engine.core.turn import Reply, Turn
from jamroom.rooms.seats.seat import OnText, Seat


class HumanSeat(Seat):
    """Whoever has the terminal sees `at_keyboard` and asks the person. This answer is for when nobody does."""

    at_keyboard = True

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        return Reply(None, Exchange(turn.tick, turn.agent, error="nobody is at the keyboard"))
