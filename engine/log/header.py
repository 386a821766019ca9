"""What a log says about itself before its first event."""

from msgspec import Struct

from jamroom.engine.core.spec import RoomSpec


class ForkOrigin(Struct, frozen=True):
    """The transcript that a fork came from, and the tick at which it branched off."""

    parent: str
    tick: int


class RecordedProgram(Struct, frozen=True):
    """What was recorded. Where its calls went is left out: a transcript must not be able to redirect a key."""

    command: tuple[str, ...]  # empty if it was started by hand
    started: str = ""  # in ISO 8601, with its machine's time zone; a replay tells the clock's values by it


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
    def has_requests(self) -> bool:
        return self.program is not None or (self.source is not None and self.source.records_requests)

    @property
    def has_prompts(self) -> bool:
        """Whether the log may hold what a model or a program was sent, which is nobody else's to read."""
        return self.has_requests or bool(self.room.live_seats() or self.forks)  # a fork may add live seats

    @property
    def is_a_channel(self) -> bool:
        return self.source is not None and self.source.is_a_channel
