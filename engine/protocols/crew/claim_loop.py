"""The same part is claimed again and again, by more than one agent."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from jamroom.engine.findings.finding import Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.wording import named

CLAIMS = 4
MOST_PARTS = 64


@dataclass(slots=True)
class _Part:
    name: str
    first: int
    last: int = 0
    count: int = 0
    noticed: int | None = None
    claims: Counter[str] = field(default_factory=Counter)


class ClaimLoop(Detector):
    kind = "claim_loop"
    advice = "Agree on one list of parts before anyone claims, and let the first claim win."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._parts: dict[str, _Part] = {}
        self._fought_over: list[_Part] = []

    def read(self, batch: Batch) -> None:
        for message in batch.marked:
            claims = (marker.about or ("all",) for marker in markers_in(message.text) if marker.name == "claim")
            for name in dict.fromkeys(name for names in claims for name in names):
                self._note(self._parts.setdefault(name, _Part(name, message.tick)), message.author, message.tick)

    def _note(self, part: _Part, who: str, tick: int) -> None:
        part.last = tick
        part.count += 1
        part.claims[who] += 1
        # Many agents who each claim once have only raced. A loop needs one who comes back.
        loops = part.count >= CLAIMS and 1 < len(part.claims) < part.count
        if loops and part.noticed is None and len(self._fought_over) < MOST_PARTS:
            part.noticed = tick
            self._fought_over.append(part)

    def findings(self) -> Iterable[Finding]:
        if parts := self._fought_over:
            who = dict.fromkeys(agent for part in parts for agent in part.claims)
            counts = named(f'"{part.name}" {part.count:,} times' for part in parts)
            first, last = min(part.first for part in parts), max(part.last for part in parts)
            yield self.found(first, last, who, f"{named(who)} claimed {counts}.", parts[0].noticed or 0)
