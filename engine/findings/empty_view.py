"""A recorded agent is called with none of the talk or the task."""

from array import array
from collections.abc import Iterable

from jamroom.engine.core.events import CallBodies, Exchange, Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.llm.content import HANDOFF_TOOL
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import FEWEST_WORDS, gist


class EmptyView(Detector):
    kind = "empty_view"
    advice = "Look at the filter or the handoff that builds this agent's input, and pass it the task at least."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._informative = array("i", [0])  # how many of the first so many messages are part of the talk
        self._first = 0  # the number of this chat's first message
        self._empty_calls: dict[str, tuple[int, int, int, int]] = {}  # first tick, last tick, calls, messages missed

    def read(self, batch: Batch) -> None:
        if not self.state.sent and self.state.tick:  # not a recording, and most logs should not pay for this
            return
        for event in batch.events:
            if type(event) is Message:
                self._first = event.seq - len(self._informative) + 1
                self._informative.append(self._informative[-1] + self._informs(event))
            elif type(event) is Exchange and event.wire and event.purpose == "turn" and self._is_empty(event.wire):
                first, _, calls, missed = self._empty_calls.get(
                    event.seat, (event.tick, 0, 0, len(self._informative) - 1)
                )
                self._empty_calls[event.seat] = first, event.tick, calls + 1, missed

    def _informs(self, message: Message) -> bool:
        """A handoff, a framework's remark or a bare "Continue." is no part of the talk."""
        if message.tool:
            return not HANDOFF_TOOL.fullmatch(message.tool.name)
        if message.kind == "note":
            return False
        return not self._informative[-1] or message.author in self.state.roster.agents or _says_much(message)

    def _is_empty(self, wire: CallBodies) -> bool:
        informative, last = self._informative, len(self._informative) - 1
        runs = ([min(max(0, seq - self._first), last) for seq in run] for run in wire.given)
        had = any(informative[end] > informative[first] for first, end in runs)
        has_a_brief = wire.lineage is not None and (wire.lineage.task is not None or wire.lineage.summary is not None)
        return informative[-1] > 0 and not (had or has_a_brief or wire.cut or wire.partial)

    def findings(self) -> Iterable[Finding]:
        for who, (first, last, calls, missed) in list(self._empty_calls.items())[:MOST_OF_A_KIND]:
            times = f" {calls:,} times" if calls > 1 else ""
            detail = f"{who} was called{times} with none of the talk or the task, after {counted(missed, 'message')}."
            yield self.found(first, last, [who], detail, first)


def _says_much(message: Message) -> bool:
    return len(gist(message.text)) >= FEWEST_WORDS
