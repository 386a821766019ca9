"""What a log says about itself before its first event, and what its source records."""

from msgspec import Struct

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.state import State

OUR_FORMAT, RECORDING = "jamroom", "recording"


class ForkOrigin(Struct, frozen=True):
    """The transcript that a fork came from, and the tick at which it branched off."""

    parent: str
    tick: int


class RecordedProgram(Struct, frozen=True):
    """What was recorded. Where its calls went is left out: a transcript must not be able to redirect a key."""

    command: tuple[str, ...]  # empty if it was started by hand
    started: str = ""  # in ISO 8601, with its machine's time zone; a replay tells the clock's values by it
    varies: tuple[str, ...] = ()  # a digest of the words around each value that `test --learn` saw change by itself
    names: tuple[tuple[str, str], ...] = ()  # each `--name`, as an agent's name and a text of its first request


class Source(Struct, frozen=True):
    """The format that an imported transcript came in."""

    format: str
    records_sight: bool = False  # whether it says who could see each message
    records_requests: bool = False  # whether it holds what each call of a model was sent
    is_a_channel: bool = False  # anyone may come and go, and it has no task or end


class Header(Struct, frozen=True):
    room: RoomSpec
    forks: tuple[ForkOrigin, ...] = ()
    source: Source | None = None
    folder: str = ""  # where a recorded program ran, or what the paths of command and Python seats are relative to
    program: RecordedProgram | None = None

    @property
    def given_names(self) -> tuple[tuple[str, str], ...]:
        return self.program.names if self.program else ()

    @property
    def has_requests(self) -> bool:
        return self.program is not None or (self.source is not None and self.source.records_requests)

    @property
    def has_prompts(self) -> bool:
        """Whether the log may hold what a model or a program was sent, which is nobody else's to read."""
        return self.has_requests or bool(self.room.live_seats() or self.forks)  # a fork may add live seats

    @property
    def is_a_channel(self) -> bool:
        return self.source is not None and self.source.is_a_channel


class SourceCapabilities(Struct, frozen=True):
    """What a log's source records. Whatever it does not is shown as unknown, and never made up."""

    format: str
    rules: bool  # the room's own settings, phases and briefings
    seed: bool
    views: bool  # who saw what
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
            views=source is None or source.records_sight,
            time=state.clock is not None,
            tokens=state.tokens > 0,
            requests=header.has_requests,
            forked_at=min((fork.tick for fork in header.forks), default=None),
        )

    def has_views_at(self, tick: int) -> bool:
        return self.views or (self.forked_at is not None and tick > self.forked_at)

    @property
    def origin(self) -> str:
        """In words, where the log came from; nothing for a room of our own."""
        return "" if self.rules else origin_of(self.format)


def origin_of(format: str) -> str:
    return "a recorded program" if format == RECORDING else f"imported from {format}"
