"""What a log's source records. Whatever it does not is shown as unknown, and never made up."""

from msgspec import Struct

from jamroom.engine.log.header import Header
from jamroom.engine.state import State

OUR_FORMAT, RECORDING = "jamroom", "recording"


class SourceCapabilities(Struct, frozen=True):
    format: str
    rules: bool  # the room's own settings, phases and briefings
    seed: bool
    sight: bool  # who saw what
    reasons: bool  # why anyone spoke
    stop: bool
    time: bool  # when messages were sent
    tokens: bool
    requests: bool  # the exact request of each turn, which is then what says who saw what
    forked_at: int | None = None  # after this tick our own rules played it, and recorded everything

    @classmethod
    def of(cls, header: Header, state: State) -> "SourceCapabilities":
        source = header.source
        return cls(
            format=source.format if source else OUR_FORMAT,
            rules=source is None,
            seed=source is None or (bool(header.forks) and header.program is None),
            sight=source is None or source.records_sight,
            reasons=state.floor is not None,
            stop=state.stop is not None,
            time=state.clock is not None,
            tokens=any(seat.tokens_in or seat.tokens_out for seat in state.usage.values()),
            requests=header.has_requests,
            forked_at=min((fork.tick for fork in header.forks), default=None),
        )

    def sight_at(self, tick: int) -> bool:
        return self.sight or (self.forked_at is not None and tick > self.forked_at)

    @property
    def origin(self) -> str:
        """In words, where the log came from; nothing for a room of our own."""
        return "" if self.rules else origin_of(self.format)


def origin_of(format: str) -> str:
    return "a recorded program" if format == RECORDING else f"imported from {format}"
