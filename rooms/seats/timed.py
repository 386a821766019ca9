"""The seats that answer from outside this process: each call is timed and recorded, and can be cancelled."""

import threading
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from jamroom.engine.core import limits
from jamroom.engine.core.events import Exchange
from jamroom.engine.core.turn import Reply, ToolRequest, Turn
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.prompt import Prompt
from jamroom.rooms.seats.reply_cleaning import own_words, without_thoughts
from jamroom.rooms.seats.seat import Failure, OnText, Seat

STREAM_SECONDS = 0.05
CUT_OFF = ("length", "content_filter", "abort", "error", "model_length", "max_tokens")
LONGEST_ERROR = 300
LONGEST_PRINTED = 2000
LONGEST_FAILED_REPLY = 20_000


@dataclass
class SeatCall:
    """A call in progress. Its worker fills it in, and whatever is there when it ends is recorded."""

    deadline: float
    prompt: Prompt = ()
    pieces: list[str] = field(default_factory=list)
    characters: int = 0
    tool_calls: list[ToolRequest] = field(default_factory=list)
    printed: str = ""
    tokens: tuple[int, int] = (0, 0)
    cached: int | None = None  # of the tokens read
    estimated: bool = False
    dropped: int = 0
    requests: int = 0
    waiting_on: str = ""  # the refusal after which the client is pausing
    finish: str = ""  # why the reply ended, in the server's word
    has_thought: bool = False  # the server sent reasoning apart from the reply
    warning: str = ""
    error: str = ""
    over: threading.Event = field(default_factory=threading.Event)
    _lock: threading.RLock = field(default_factory=threading.RLock)
    _stop: Callable[[], object] | None = None

    def add_text(self, text: str) -> None:
        self.characters += len(text)
        if self.characters > limits.MESSAGE_BYTES // 4:
            raise Failure(f"its reply is over the limit of {limits.MESSAGE_BYTES // 4:,} characters")
        self.pieces.append(text)

    def stop_with(self, stop: Callable[[], object]) -> None:
        """Set how to stop the work if the call fails or is cancelled."""
        with self._lock:
            self._stop = stop
            if self.error:
                stop()

    def end(self, error: str = "") -> None:
        """Only the first call of this counts: a timeout and a late reply may race."""
        with self._lock:
            if not self.over.is_set():
                self.error = error
                if error and self._stop:
                    self._stop()
                self.over.set()


class TimedSeat(Seat):
    def __init__(self, timeout: float, secrets: Secrets) -> None:
        self._timeout = timeout
        self._secrets = secrets
        self._call: SeatCall | None = None
        self._closed = False

    @abstractmethod
    def fetch(self, turn: Turn, call: SeatCall) -> None:
        """Get the reply into `call`, or raise. It runs on a thread of its own, and may block."""

    def said(self, raw: str, turn: Turn) -> str:
        """The part of a raw reply that goes into the room."""
        return own_words(without_thoughts(raw), turn)

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        began = monotonic()
        call = self._call = SeatCall(began + self._timeout)
        shown = 0
        try:
            if not self._closed:
                threading.Thread(target=self._work, args=(turn, call), daemon=True).start()
            while not self._closed and not call.over.wait(min(STREAM_SECONDS, call.deadline - monotonic())):
                if monotonic() >= call.deadline:
                    call.end(self._timed_out(call))
                elif shown != call.characters:
                    shown = call.characters
                    on_text(self.said(self._secrets.hidden_so_far(well_formed("".join(call.pieces))), turn))
        finally:
            call.end("the room was closed")
        return self._reply(turn, call, round((monotonic() - began) * 1000))

    def _timed_out(self, call: SeatCall) -> str:
        missing = "whole reply" if call.characters else "reply"
        error = f"no {missing} within {self._timeout:g} s (timeout)"
        return f"{error}; {call.waiting_on}" if call.waiting_on else error

    def _work(self, turn: Turn, call: SeatCall) -> None:
        try:
            self.fetch(turn, call)
        except Exception as error:
            call.end(str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}")
        else:
            call.end()

    def _reply(self, turn: Turn, call: SeatCall, millis: int) -> Reply:
        hidden, raw = self._secrets.hidden, well_formed("".join(call.pieces))
        raw = self._secrets.hidden_so_far(raw)[:LONGEST_FAILED_REPLY] if call.error else hidden(raw)
        exchange = Exchange(
            turn.tick,
            turn.agent,
            prompt=tuple((role, hidden(content)) for role, content in call.prompt),
            reply=raw,
            error=excerpt(hidden(well_formed(call.error)), LONGEST_ERROR),
            tokens_in=call.tokens[0],
            tokens_out=call.tokens[1],
            cached=call.cached,
            millis=millis,
            dropped=call.dropped,
            retries=max(0, call.requests - 1),
            estimated=call.estimated,
            cut=call.finish if call.finish in CUT_OFF else "",
            warning=call.warning,
            printed=hidden(call.printed).strip()[-LONGEST_PRINTED:],
        )
        if call.error:
            return Reply(None, exchange)
        excuse = "it wrote nothing in its own voice" if without_thoughts(raw) else ""
        tools = tuple(
            ToolRequest(hidden(well_formed(each.name)), hidden(well_formed(each.arguments)), each.id)
            for each in call.tool_calls
        )
        return Reply(self.said(raw, turn), exchange, excuse, tool_calls=tools)

    def close(self) -> None:
        self._closed = True
        if self._call:
            self._call.end("the room was closed")
