"""The events that every room shares. A protocol may bring more of its own."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from jamroom.engine.core.lineage import Count as Count
from jamroom.engine.core.lineage import Lineage
from jamroom.engine.text.mentions import Mention

GENERAL = "general"
OPERATOR = "operator"

Kind = Literal["message", "tool", "note", "summary"]  # a summary is only ever in a view, never in a log
StopReason = Literal["converged", "deadlocked", "exhausted", "idle", "stale", "finished", "interrupted", "failed"]
WELL_ENDED = ("converged", "finished", "idle")


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    """Each kind of event states its `tag`, the `type` that it is saved under. A tag never changes."""

    tick: Count

    def caption(self) -> str:
        """A line to show between messages, if this event deserves one."""
        return ""


class ToolUse(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    builds: str = ""  # the part of the job that this call produced
    completes: bool = False  # with it, the whole job is built
    failed: bool = False
    result: bool = False  # it is what came back, where a source records that apart from the call
    call: str = ""  # of a result, the source's id for the call that it answers


class Route(Struct, frozen=True, omit_defaults=True, gc=False):
    """Whom a handoff, a delegation or a selector names to act next."""

    to: str  # as it was written
    unknown: bool = False  # the source shows that nobody has that name


class Message(Event, frozen=True, tag="message"):
    seq: Count
    author: str
    text: str
    desk: str = GENERAL
    to: tuple[str, ...] = ()
    spans: tuple[Mention, ...] = ()
    audience: tuple[str, ...] | None = None  # who could read it when it was sent; None is everyone
    kind: Kind = "message"
    tool: ToolUse | None = None
    time: float | None = None  # seconds since 1970, or since midnight, where a source recorded it
    route: Route | None = None
    cut: str = ""  # the server's reason, if the model did not end it by choice
    unlinked: tuple[str, ...] = ()  # agents left out of the audience only because they do not hear its author

    @property
    def mentions(self) -> list[str]:
        """The targets that this message pings, in reading order."""
        return [span.target for span in self.spans if span.pings]

    @property
    def failed(self) -> bool:
        return self.tool is not None and self.tool.failed

    @property
    def is_result(self) -> bool:
        return self.tool is not None and self.tool.result

    @property
    def kind_in_words(self) -> str:
        if self.failed:
            return "tool failed"
        return "tool result" if self.is_result else self.kind

    @property
    def cut_in_words(self) -> str:
        return f"cut off: {self.cut}" if self.cut else ""

    @property
    def privacy(self) -> str:
        """In words, who beside its author may read a private message."""
        readers = ", ".join(who for who in self.to if who != self.author)
        if readers:
            return f"private to {readers}"
        return "private" if self.to else ""


class FloorCandidate(Struct, frozen=True, array_like=True, gc=False):
    """One thing considered in giving the floor: a rung of the ladder, or a member's bid."""

    name: str
    note: str
    chosen: bool = False


class Floor(Event, frozen=True, tag="floor"):
    """The one turn of a tick: who has it and why."""

    agent: str
    reason: str
    detail: str = ""
    desk: str = GENERAL
    to: tuple[str, ...] = ()
    weighed: tuple[FloorCandidate, ...] = ()

    def is_hidden_from(self, viewer: str | None) -> bool:
        return bool(self.to) and viewer not in (None, self.agent, *self.to)


class Rest(Event, frozen=True, tag="rest"):
    detail: str = ""


class Passed(Event, frozen=True, tag="passed"):
    agent: str
    detail: str = ""
    blank: bool = False  # a live seat answered, and its answer was empty

    def caption(self) -> str:
        return f"{self.agent} passed: {self.detail}" if self.detail else f"{self.agent} passed"


class CueFired(Event, frozen=True, tag="cued"):
    """The room file's next cue, timed or untimed, takes this tick."""

    timed: bool


class DeskMove(Event, frozen=True, tag="moved"):
    agent: str
    move: Literal["join", "leave", "retire"]
    desk: str = GENERAL

    def caption(self) -> str:
        if self.move == "retire":
            return f"{self.agent} retired"
        return f"{self.agent} {'joined' if self.move == 'join' else 'left'} #{self.desk}"


class MessagesHidden(Event, frozen=True, tag="veiled"):
    """From now on `viewers` do not see messages numbered `since` and up, bar their own and `spare`'s."""

    viewers: tuple[str, ...]
    cause: str
    since: Count
    spare: tuple[str, ...] = ()


class MessagesRevealed(Event, frozen=True, tag="unveiled"):
    viewers: tuple[str, ...]


class MessagesDelivered(Event, frozen=True, tag="delivered"):
    """From now on `viewers` see the messages numbered `seqs`, whatever their audience, a veil or the window says."""

    seqs: tuple[Count, ...]
    viewers: tuple[str, ...]

    def caption(self) -> str:
        return f"{_numbered(self.seqs)} delivered to {', '.join(self.viewers)}"


class MessagesWithheld(Event, frozen=True, tag="withheld"):
    """From now on `viewers` do not see the messages numbered `seqs`."""

    seqs: tuple[Count, ...]
    viewers: tuple[str, ...]

    def caption(self) -> str:
        return f"{_numbered(self.seqs)} withheld from {', '.join(self.viewers)}"


class MessagesSummarised(Event, frozen=True, tag="summarised"):
    """From now on `viewers` read `text` in place of the messages before number `before` that have left their window."""

    viewers: tuple[str, ...]
    before: Count
    text: str

    def caption(self) -> str:
        return f"{', '.join(self.viewers)} summarised what left its window"


class TeammateAsked(Event, frozen=True, tag="consulted"):
    """`agent` answers a question within the turn of another, which has called it as a tool."""

    agent: str
    by: str


def _numbered(seqs: tuple[int, ...]) -> str:
    return f"message{'s' * (len(seqs) != 1)} {', '.join(map(str, seqs))}"


class Heading(Event, frozen=True, tag="heading"):
    """A protocol's announcement for whoever is watching. No agent reads it."""

    text: str

    def caption(self) -> str:
        return self.text


class NewChat(Event, frozen=True, tag="newchat"):
    """One of the separate runs that a file holds begins with this tick."""

    number: Count
    title: str = ""

    def caption(self) -> str:
        return f"chat {self.number:,}: {self.title}" if self.title else f"chat {self.number:,}"


# A text; a message by its number; (start, end) in the earlier body; or (message, start, end).
Piece = str | Count | Annotated[tuple[Count, ...], Meta(min_length=2, max_length=3)]


class Omitted(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a placeholder in a recorded reply stands for, so that a replay can put it back."""

    text: str = ""  # such as an image's data
    variable: str = ""  # the environment variable that held the secret; if none, it was in the call's request
    place: Count = 0  # which of the secrets there it was, from 1; 0 is the variable's whole value
    among: Count = 0  # how many secrets were there
    spelling: Count = 0  # as it is, or escaped for a URL or for JSON


class CallBodies(Struct, frozen=True, omit_defaults=True, gc=False):
    """A recorded call: which messages it was sent, and its two bodies in pieces."""

    given: tuple[tuple[Count, Count], ...]  # runs of whole messages, each from its first to one past its last
    request: tuple[Piece, ...]
    response: tuple[Piece, ...]
    check: Count  # of the two bodies
    back: Count = 0  # how many calls ago its earlier body was; 0 is none
    said: Count = 1  # the messages that its reply makes
    cut: tuple[tuple[Count, Count, Count], ...] = ()  # (message, start, end) for each stretch sent without the rest
    status: Count = 200  # 0 if there was no answer
    partial: bool = False  # some of what the model read is not on record: the server held it, or a trace lost it
    omitted: tuple[Omitted, ...] = ()  # for each placeholder in the response, in order
    lineage: Lineage | None = None  # None before version 4, and then it is worked out on opening


class Exchange(Event, frozen=True, tag="exchange"):
    """One call to a live seat or by a recorded program, kept so that a replay calls nothing."""

    seat: str
    purpose: str = "turn"
    prompt: tuple[tuple[str, str], ...] = ()  # (role, content)
    reply: str = ""
    error: str = ""
    tokens_in: Count = 0
    tokens_out: Count = 0
    millis: Count = 0
    dropped: Count = 0  # the oldest messages left out to fit the model's context
    retries: Count = 0  # requests sent again after a refusal
    estimated: bool = False  # the server reported no usage, so the tokens are counted from the length
    printed: str = ""  # the end of what a program wrote to standard error
    wire: CallBodies | None = None
    cut: str = ""  # the server's finish_reason, if the reply was cut off
    warning: str = ""  # how the call went otherwise than the room says
    model: str = ""  # where an imported log names it. A recorded call has this and the next two in its lineage
    cached: Count | None = None  # of `tokens_in`, those read from the provider's cache
    cache_written: Count | None = None

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def caption(self) -> str:
        return self.warning and f"{self.seat}: {self.warning}"


class SpecChanged(Event, frozen=True, tag="changed"):
    """A fork's new definition of the room, which holds from the next tick."""

    settings: tuple[str, ...]
    room: dict[str, Any]

    def caption(self) -> str:
        return f"changed: {', '.join(self.settings)}"


class OtherRequest(Event, frozen=True, tag="other_request"):
    """A recorded program's request for something other than a reply, such as an embedding. These end its last tick."""

    request: str  # its method and path
    digest: str  # of that and its body
    response: str  # as JSON


class Stop(Event, frozen=True, tag="stop"):
    reason: StopReason
    detail: str


class StageStop(Stop, frozen=True, tag="stagestop"):
    """A stage ends, and is not the last. It is a stop to its protocol, and not to the room."""

    name: str

    def caption(self) -> str:
        return f"{self.name} ends, {self.reason}: {self.detail}"


class Scored(Event, frozen=True, tag="scored"):
    """What the room's scorer returned, or why it failed. It follows the stop."""

    values: dict[str, bool | int | float] = {}
    error: str = ""

    @property
    def in_words(self) -> str:
        figures = (
            f"{name} {str(round(each, 4) if type(each) is float else each).lower()}"
            for name, each in self.values.items()
        )
        return f"the scorer failed: {self.error}" if self.error else " · ".join(figures) or "none"


class Handover(Struct, frozen=True, omit_defaults=True):
    """What the stages so far have produced."""

    pitches: tuple[str, ...] = ()  # the best first, if they are ranked
    decision: str = ""
    ranked: bool = False


class StageOpened(Event, frozen=True, tag="opened"):
    """A stage after the first begins with this tick."""

    number: Count  # from 0
    name: str
    protocol: str
    handed: Handover = Handover()

    def caption(self) -> str:
        return f"stage {self.number + 1}: {self.name} ({self.protocol})"


class Unknown(Event, frozen=True, tag="unknown"):
    """An event of a later release. It changes nothing, and is written back as it came."""

    line: str


CORE_EVENTS: tuple[type[Event], ...] = (
    Message, Floor, Rest, Passed, CueFired, DeskMove, MessagesHidden, MessagesRevealed, Heading, NewChat,
    Exchange, SpecChanged, Stop, StageStop, StageOpened, MessagesDelivered, MessagesWithheld, MessagesSummarised,
    TeammateAsked, Scored, OtherRequest,
)  # fmt: skip
