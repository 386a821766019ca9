"""Turns an importer's entries into events. Each record takes one tick."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.core.events import GENERAL, Event, Exchange, Floor, Heading, Message, NewChat, Route, Stop
from jamroom.engine.core.roster import Roster
from jamroom.engine.log.header import Header, Source
from jamroom.engine.protocols.chat.spec import watched_chat
from jamroom.engine.text.mentions import Mention
from jamroom.rooms.importers.importer import Importer
from jamroom.rooms.importers.records import ROLE_NAMES, Caption, ChatEntry, ChatStart, Record, SourceStop, TokenUse

UNNAMED_AGENTS = (
    'it does not name its agents, so "{}" may be any of them. After a handoff, only the first reply is credited to the '
    "agent that received it. A trace or a recording names them all."
)


class ImportedRoster:
    """The speakers and desks found so far, and the room that they make."""

    def __init__(self, name: str, importer: Importer) -> None:
        self._name = name
        self._source = Source(importer.name, importer.records_sight, is_a_channel=importer.is_a_channel)
        self._is_agent: dict[str, bool] = {}
        self._desks: dict[str, dict[str, None]] = {}
        self._roster: Roster | None = None
        self._is_a_team = False  # there are signs of more than one agent
        self._last: Record | None = None

    @property
    def notices(self) -> list[str]:
        nameless = [who for who, acts in self._is_agent.items() if acts and who in ROLE_NAMES]
        return [UNNAMED_AGENTS.format(nameless[0])] if nameless and self._is_a_team else []

    def add(self, record: Record) -> None:
        limits.check_message(record.text)
        if record.successor or (record.author in ROLE_NAMES and _is_same_speaker(self._last, record)):
            self._is_a_team = True
        self._last = record
        acts = not record.person and record.kind != "note"
        known = self._is_agent.get(record.author)
        if known is None or (acts and not known):
            self._is_agent[record.author], self._roster = acts, None
        for reader in record.to + record.addressees:
            if reader not in self._is_agent:
                self._is_agent[reader], self._roster = False, None
        if len(self._is_agent) > limits.SPEAKERS:
            raise limits.OverLimit(f"it has more than the limit of {limits.SPEAKERS:,} speakers.")
        if record.desk != GENERAL and record.author not in self._desks.setdefault(record.desk, {}):
            self._desks[record.desk][record.author], self._roster = None, None

    @property
    def roster(self) -> Roster:
        if self._roster is None:
            agents = [who for who, acts in self._is_agent.items() if acts]
            people = [who for who, acts in self._is_agent.items() if not acts]
            self._roster = Roster.opening(watched_chat(self._name, agents, people, self._desks))
        return self._roster

    @property
    def header(self) -> Header:
        return Header(self.roster.spec, source=self._source)


def _is_same_speaker(last: Record | None, record: Record) -> bool:
    return last is not None and last.author == record.author and last.kind == record.kind == "message"


def transcribe(entries: Iterable[ChatEntry], seq: int, roster: Roster) -> Iterator[Event]:
    """The events of entries whose first record is message number `seq`."""
    begun = 0  # the first tick of this chat
    for entry in entries:
        if type(entry) is SourceStop:
            yield Stop(max(begun, seq - 1), entry.reason, entry.detail)
        elif type(entry) is Caption:
            yield Heading(max(begun, seq - 1), entry.text)
        elif type(entry) is TokenUse and (entry.tokens_in or entry.tokens_out):
            yield Exchange(
                max(begun, seq - 1), entry.author, tokens_in=entry.tokens_in, tokens_out=entry.tokens_out,
                model=entry.model, cached=entry.cached, cache_written=entry.cache_written,
            )  # fmt: skip
        elif type(entry) is ChatStart:
            begun = seq
            yield NewChat(seq, entry.number, entry.title)
        elif type(entry) is Record:
            if entry.reason:
                yield Floor(seq, entry.author, "source", entry.reason, entry.desk)
            if entry.tokens_in or entry.tokens_out:
                yield Exchange(seq, entry.author, tokens_in=entry.tokens_in, tokens_out=entry.tokens_out)
            yield _message(entry, seq, roster)
            seq += 1


def _message(record: Record, seq: int, roster: Roster) -> Message:
    # What a tool printed is data: an @ in it addresses nobody.
    spans = roster.mentions(record.text, record.author) if record.kind == "message" else ()
    for name in reversed(record.addressees or ((record.successor,) if record.successor else ())):
        target = name if name in roster.names else roster.aliases.target(name)
        if target and target != record.author:
            rest = (replace(span, pings=False) if span.target == target else span for span in spans)
            leads = record.text[: len(name) + 1].lower() in (f"{name.lower()}:", f"{name.lower()},")
            spans = (Mention(0, len(name) if leads else 0, target, True), *rest)
    # A desk's members are only known from who spoke there, so a desk hides nothing.
    audience = tuple(sorted({record.author, *record.to, *record.witnesses})) if record.to else None
    tool = record.tool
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
        replace(tool, result=True, call=record.answers) if tool and record.answers is not None else tool,
        record.time,
        Route(record.successor, record.misrouted) if record.successor else None,
    )
