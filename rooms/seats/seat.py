"""What every live seat offers the run loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from jamroom.engine.core.events import Exchange
from jamroom.engine.core.turn import Reply, Turn

if TYPE_CHECKING:
    from jamroom.engine.log.log import Log

OnText = Callable[[str], None]  # given the whole reply so far, as it streams in


class Failure(Exception):
    """Why a seat has no reply, in words for the transcript."""


class Seat(ABC):
    at_keyboard = False  # the screen collects this seat's replies itself
    is_free = False  # a call costs no money, so the screen may play to the end at full speed
    may_retry: Callable[[], bool] | None = None  # asked before each further request in a turn, where calls are limited

    @abstractmethod
    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        """Blocks until the reply is whole. A failure is a reply that records it, never an exception."""

    def attach(self, log: "Log") -> None:  # noqa: B027
        """Called as its room opens. Only a scorer keeps the log."""

    def close(self) -> None:  # noqa: B027
        """Give up any answer in progress, and leave nothing running. Any thread may call it."""


class HumanSeat(Seat):
    """The screen sees `at_keyboard` and asks the person itself, so `answer` is reached only without one."""

    at_keyboard = True

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        return Reply(None, Exchange(turn.tick, turn.agent, error="nobody is at the keyboard"))
