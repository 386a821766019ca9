"""Transcribing a fork of a recording, which begins by making its parent's calls again."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from jamroom.engine.core.events import Event, Heading, Message, OtherRequest, Stop, StopReason
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.llm.call import Call
from jamroom.engine.provenance.transcriber import CUT_OFF, CallOutcome, CallTranscriber, OpenCall


class ForkTranscriber(CallTranscriber):
    """While the calls repeat the parent's exactly and in order, the log is a copy of the parent's.

    Those calls are transcribed only once something else happens, and all at once, which takes half the time.
    """

    def __init__(
        self, parent_room: RoomSpec, parent_events: Iterable[Event],
        title: str, names: Sequence[tuple[str, str]], remembered: Mapping[str, str],
    ) -> None:  # fmt: skip
        super().__init__(title, names, remembered)
        self._own_room, self._parent_room = self.room, replace(parent_room, name=title)
        self._uncopied = deque(event for event in parent_events if not isinstance(event, Stop | OtherRequest))
        self._is_a_copy = True
        self._put_off: deque[tuple[OpenCall, CallOutcome]] = deque()
        self._begun: OpenCall | None = None

    @property
    def tick(self) -> int:
        return len(self._put_off) if self._is_a_copy else super().tick

    def begin(self, call: OpenCall) -> None:
        if self._is_a_copy and not self._begun and call.repeats and call.repeats.tick == self.tick + 1:
            self._begun = call
        else:
            self._catch_up()
            super().begin(call)

    def end(self, call: OpenCall, outcome: CallOutcome) -> None:
        if call is self._begun and call.repeats:
            call.request = replace(call.request)  # without its cached text, which would fill memory
            self._put_off.append((call, outcome))
            self._begun = None
            self._copy(call.repeats)
        else:
            self._catch_up()
            super().end(call, outcome)

    def remark(self, text: str) -> None:
        self._catch_up()
        super().remark(text)

    def stop(self, reason: StopReason, detail: str, last_events: Sequence[Event] = ()) -> None:
        if self._is_a_copy and not self._uncopied:
            self.events += [*last_events, Stop(self.tick, reason, detail)]
        else:
            self._catch_up()  # the parent's room has agents and names that only its later calls gave it
            super().stop(reason, detail, last_events)

    def _copy(self, call: Call) -> None:
        if self.room is self._own_room:
            self.room, self.events = self._parent_room, []
        self.last_trouble = call.exchange.error
        while self._uncopied and (event := self._uncopied[0]).tick <= call.tick:
            if type(event) is Message and event.seq >= call.replies.stop:  # it is from the next request
                break
            if type(event) is Heading and event.tick == call.tick and event.text.startswith(CUT_OFF):
                self.last_trouble = event.text
            self.events.append(self._uncopied.popleft())

    def _catch_up(self) -> None:
        if not self._is_a_copy:
            return
        self._is_a_copy, self.room, self.events = False, self._own_room, []
        self._uncopied.clear()
        while self._put_off:
            call, outcome = self._put_off.popleft()
            super().begin(call)
            super().end(call, outcome)
        if self._begun:
            super().begin(self._begun)
            self._begun = None
