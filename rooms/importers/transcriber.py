"""From an importer's records to our events: one record, one tick."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from engine import limits
from engine.chat.spec import ChatPolicy, ChatSpec
from engine.events import GENERAL, Event, Exchange, Floor, Mention, Message, Stop
from engine.header import Header, Source
from engine.roster import Roster
from engine.spec import Desk, Person, Speaker
from rooms.importers.importer import Importer
from rooms.importers.records import Ended, Record

REMEMBERED_CALLS = 64

Callers = tuple[tuple[str, str], ...]  # (call id, author), the latest first


def credited(record: Record, callers: Callers) -> tuple[Record, Callers]:
    """Give a tool's result to the agent that called it."""
    if record.answers is not None and callers:
        caller = next((author for call, author in callers if call == record.answers), callers[0][1])
        record = replace(record, author=caller, person=False)
    if record.calls:
        callers = (*((call, record.author) for call in record.calls), *callers)[:REMEMBERED_CALLS]
    return record, callers


class Cast:
    """The speakers and desks met so far, and the room that they make."""

    def __init__(self, name: str, importer: Importer) -> None:
        self._name = name
        self._source = Source(importer.name, importer.records_sight)
        self._is_agent: dict[str, bool] = {}
        self._desks: dict[str, dict[str, None]] = {}
        self._roster: Roster | None = None

    def meet(self, record: Record) -> None:
        limits.check_message(record.text)
        acts = not record.person and record.kind != "note"
        known = self._is_agent.get(record.author)
        if known is None or (acts and not known):
            self._is_agent[record.author], self._roster = acts, None
        for reader in record.to:
            if reader not in self._is_agent:
                self._is_agent[reader], self._roster = False, None
        if len(self._is_agent) > limits.SPEAKERS:
            raise limits.OverLimit(f"it has more than the limit of {limits.SPEAKERS:,} speakers.")
        if record.desk != GENERAL and record.author not in self._desks.setdefault(record.desk, {}):
            self._desks[record.desk][record.author], self._roster = None, None

    @property
    def roster(self) -> Roster:
        if self._roster is None:
            spec = ChatSpec(
                name=self._name,
                policy=ChatPolicy(speaker="relay", window=0, max_ticks=0),
                agents=tuple(Speaker(id=who) for who, acts in self._is_agent.items() if acts),
                people=tuple(Person(id=who) for who, acts in self._is_agent.items() if not acts),
                desks=tuple(Desk(id=desk, members=tuple(members)) for desk, members in self._desks.items()),
            )
            self._roster = Roster.opening(spec)
        return self._roster

    @property
    def header(self) -> Header:
        return Header(self.roster.spec, source=self._source)


def transcribe(entries: Iterable[Record | Ended], seq: int, roster: Roster) -> Iterator[Event]:
    """The events of entries whose first record is message number `seq`."""
    for entry in entries:
        if type(entry) is Ended:
            yield Stop(max(0, seq - 1), entry.reason, entry.detail)
        elif type(entry) is Record:
            if entry.reason:
                yield Floor(seq, entry.author, "source", entry.reason, entry.desk)
            if entry.tokens_in > 0 or entry.tokens_out > 0:
                used, made = max(0, entry.tokens_in), max(0, entry.tokens_out)
                yield Exchange(seq, entry.author, tokens_in=used, tokens_out=made)
            yield _message(entry, seq, roster)
            seq += 1


def _message(record: Record, seq: int, roster: Roster) -> Message:
    # What a tool printed is data: an @ in it addresses nobody.
    spans = roster.mentions(record.text, record.author) if record.kind == "message" else ()
    for name in reversed(record.addressees):
        target = name if name in roster.names else roster.aliases.target(name)
        if target and target != record.author:
            rest = (replace(span, pings=False) if span.target == target else span for span in spans)
            spans = (Mention(0, 0, target, True), *rest)
    # A desk's members are only known from who spoke there, so a desk hides nothing.
    audience = tuple(sorted({record.author, *record.to})) if record.to else None
    return Message(
        seq,
        seq,
        record.author,
        record.text,
        record.desk,
        record.to,
        spans,
        audience,
        record.kind,
        record.tool,
    )
