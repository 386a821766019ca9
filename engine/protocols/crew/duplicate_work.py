"""A part is built by more than one agent."""

from collections.abc import Iterable

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.wording import named

MOST_PARTS = 64


class _Builds:
    def __init__(self) -> None:
        self.by_part: dict[str, dict[str, int]] = {}  # each builder's first tick
        self.doubled: dict[str, dict[str, int]] = {}

    def note(self, part: str, message: Message) -> None:
        builders = self.by_part.setdefault(part, {})
        builders.setdefault(message.author, message.tick)
        if len(builders) > 1 and len(self.doubled) < MOST_PARTS:
            self.doubled[part] = builders


class DuplicateWork(Detector):
    kind = "duplicate_work"
    advice = "Give each part one owner, by claims or by assignment, or let one agent work at a time."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._done, self._said = _Builds(), _Builds()
        self._has_tools = False

    def read(self, batch: Batch) -> None:
        for message in batch.tools:
            self._has_tools = True
            if message.tool and message.tool.builds:
                self._done.note(message.tool.builds, message)
        for message in batch.marked:
            for marker in markers_in(message.text):
                for part in marker.about if marker.name == "build" else ():
                    self._said.note(part, message)

    def findings(self) -> Iterable[Finding]:
        # Only where no tool says what was built is an agent's word taken for it.
        if doubled := (self._done if self._has_tools else self._said).doubled:
            who = dict.fromkeys(agent for builders in doubled.values() for agent in builders)
            ticks = [list(builders.values()) for builders in doubled.values()]
            parts = "; ".join(f'"{part}" by {named(builders)}' for part, builders in list(doubled.items())[:3])
            more = f"; and {len(doubled) - 3} more" if len(doubled) > 3 else ""
            first, last = min(each[0] for each in ticks), max(each[-1] for each in ticks)
            yield self.found(first, last, who, f"Built more than once: {parts}{more}.", ticks[0][1])
