"""The log is the room: its events, and every question that they can answer.

`Pages` store the events, `Checkpoints` fold them into states, `Columns` and `Projection` give the views, and
`DetectorRunner` gives the findings.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import OPERATOR, Event, Floor, Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.suspect import READ_EVENTS, Suspect, suspect_in, went_wrong
from jamroom.engine.log.checkpoints import Checkpoints
from jamroom.engine.log.detector_runner import DetectorRunner
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.header import Header, SourceCapabilities
from jamroom.engine.log.pages import IncrementalReader, MemoryPages, Pages, events_from, page_of
from jamroom.engine.log.results import result_of
from jamroom.engine.scoring.summary import Stopped, Summary
from jamroom.engine.state import State
from jamroom.engine.text.wording import named
from jamroom.engine.visibility.columns import Columns
from jamroom.engine.visibility.rules import LazyView, ViewRules

if TYPE_CHECKING:
    from jamroom.engine.log.calls import RecordedCalls
    from jamroom.engine.log.program_findings import ProgramFindings
    from jamroom.engine.visibility.projection import Projection


class Log:
    """A transcript, growing or finished. `head` is the state after all that has been loaded.

    A log that was read from a file holds that file open only inside a `with`.
    """

    def __init__(self, header: Header, pages: Pages | None = None, measured: bool = True) -> None:
        """A log that is not `measured` has no gauges and no findings, for a bench that scores only the outcome."""
        self._measured = measured
        self._memory = MemoryPages()
        self.pages: Pages = pages or self._memory
        self.notices: list[str] = []
        self.outside_findings: list[Finding] = []  # of one chat of a program: those that only the whole file shows
        self.is_damaged = False  # lines of its file are missing or could not be read
        self.start_over(header)

    @classmethod
    def of(cls, header: Header, events: Iterable[Event]) -> "Log":
        log = cls(header)
        for event in events:
            log.append(event)
        return log

    def start_over(self, header: Header) -> None:
        """Forget all that was loaded, so that a file's pages can be loaded again under another header."""
        self.header = header
        self._checkpoints = Checkpoints(header.room, self.pages, self._measured)
        self.head = self._checkpoints.head
        self.head.stance_changes = []
        self._columns: IncrementalReader[Columns] | None = None
        is_plain = self._measured and not header.has_requests
        self._detectors = IncrementalReader(DetectorRunner(self.head, header)) if is_plain else None
        self._program_findings: IncrementalReader[ProgramFindings] | None = None
        self._calls: IncrementalReader[RecordedCalls] | None = None
        self._suspected: tuple[int, Suspect | None] = 0, None  # with how many messages it was read from

    def __enter__(self) -> Self:
        self.pages.hold()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.pages.release()

    def append(self, event: Event) -> None:
        if self._memory.append(event):
            self._run_detectors()  # while the words of the last page are still cached
            self._checkpoints.begin_page()
        self.head.apply(event)

    def load_next_page(self) -> None:
        """For pages held in a file, which are loaded one by one instead of appended to."""
        self._checkpoints.fold_next_page()
        self._run_detectors()
        _ = self.columns  # while the page is still decoded

    @property
    def loaded_pages(self) -> int:
        return len(self._checkpoints)

    def is_loaded(self, tick: int) -> bool:
        """Whether the state and the views at this tick are known. Until then, only its messages can be shown."""
        return self._checkpoints.covers(tick)

    def _run_detectors(self) -> DetectorRunner | None:
        return self._detectors.caught_up(self.pages, self.loaded_pages) if self._detectors else None

    @property
    def appended(self) -> int:
        return len(self._memory.events)

    def take_new(self, seen: int) -> list[Event]:
        """The events appended after the first `seen`."""
        return self._memory.events[seen:]

    @property
    def ticks(self) -> int:
        """The number of the last tick."""
        return self.pages.last_tick

    @property
    def messages(self) -> Sequence[Message]:
        return self.pages.messages

    @property
    def events(self) -> list[Event]:
        return list(self.between(0, self.ticks))

    @property
    def columns(self) -> Columns:
        self._columns = self._columns or IncrementalReader(Columns())
        return self._columns.caught_up(self.pages, self.loaded_pages)

    @property
    def calls(self) -> "RecordedCalls":
        """The model calls of a recorded program."""
        from jamroom.engine.log.calls import RecordedCalls  # most logs have none

        self._calls = self._calls or IncrementalReader(RecordedCalls(self.messages))
        return self._calls.caught_up(self.pages, self.loaded_pages)

    def chat_of(self, seq: int) -> int | None:
        """The chat that a message is in, if a recorded program served several."""
        chats = self.calls.chats_of_messages if self.header.has_requests and self.calls.chats > 1 else []
        return chats[seq] if seq < len(chats) else None

    @property
    def findings(self) -> list[Finding]:
        if self._measured and self.header.has_requests:
            found = self.outside_findings + self._findings_of_calls(self.loaded_pages).findings(self.calls)
            return sorted(found, key=lambda each: each.ticks[0])
        return detectors.findings() if (detectors := self._run_detectors()) else []

    def steps_to_findings(self) -> Iterator[None]:
        """A recording's findings take long, so a screen goes through these steps before it asks for them."""
        for pages in range(self.loaded_pages):
            self._findings_of_calls(pages)
            yield
        yield from self._findings_of_calls(self.loaded_pages).steps(self.calls)

    def _findings_of_calls(self, pages: int) -> "ProgramFindings":
        from jamroom.engine.log.program_findings import ProgramFindings

        self._program_findings = self._program_findings or IncrementalReader(ProgramFindings(self.head, self.header))
        return self._program_findings.caught_up(self.pages, pages)

    @property
    def chats(self) -> int:
        return max(self.head.chats, self.calls.chats) if self.header.has_requests else self.head.chats

    @property
    def went_wrong(self) -> bool:
        """Whether the run is known to have gone wrong. Only then is its suspect shown without being asked for."""
        stop, question = self.head.stop, self.head.question_state
        scores = self.head.score.values if self.head.score else {}
        correct = scores.get("correct", question and question.result()["correct"])
        return stop is not None and went_wrong(stop.reason, correct)

    @property
    def suspect(self) -> Suspect | None:
        """Where to look first if the outcome was wrong. It is no finding: a healthy run may have one."""
        room, read = self.head.spec, min(self.head.messages, READ_EVENTS)
        if read != self._suspected[0] and self._measured and not self.header.is_a_channel:
            briefs = "\n".join([*(agent.brief for agent in room.agents), *(fact.text for fact in room.facts)])
            # A simulated agent's words are its room's own, and so never made up.
            real = {agent.id for agent in room.agents if self.header.source or not agent.simulated}
            self._suspected = read, suspect_in(self.between(0, self.head.tick), real, briefs)
        return self._suspected[1]

    @property
    def records(self) -> SourceCapabilities:
        return SourceCapabilities.of(self.header, self.head)

    @property
    def summary(self) -> Summary:
        return self.summarise(with_suspect=True)

    def summarise(self, with_suspect: bool = False) -> Summary:
        """The suspect takes long to find, and is seldom printed."""
        state, records = self.head, self.records
        if self._measured:  # the gauges count the last tick too, and the head must stay open for more of it
            state = state.copy()
            state.close_tick()
        result, speakers = result_of(state, self.state_at, self.between), self.speakers()
        if not records.rules:
            del result["stages"]
        if records.requests and state.chats == 1:
            result = {"given": [self.calls.given_to(who) for who in state.roster.agents]}
        return Summary(
            room=state.spec.name,
            protocol=state.spec.kind,
            seed=state.spec.seed if records.seed else None,
            format=records.format,
            ticks=state.tick,
            turns=state.turns,
            messages=len(self.messages),
            stop=Stopped(state.stop.reason, state.stop.detail) if state.stop else None,
            harmony=state.harmony.reading(),
            result=result,
            findings=self.findings,
            speakers=speakers,
            usage=state.usage,
            silent=[who for who in state.roster.agents if who not in speakers],
            unsaid=state.protocol.unsaid(self.between(0, state.tick)),
            chats=self.chats,
            suspect=self.suspect if with_suspect else None,
            score=state.score,
        )

    def participants(self) -> list[str]:
        """The ids of all who have a view. Our own rooms always have an operator; other sources may not."""
        if self.records.requests:
            return list(self.head.roster.agents)
        has_operator = self.records.rules or OPERATOR in self.head.spec.ids or self.header.forks
        return [who for who in self.head.roster.names if who != OPERATOR or has_operator]

    def viewer(self, name: str) -> str:
        """The id of a participant whose view is asked for."""
        who = self.head.roster.participant(name)
        if self.records.requests and who not in self.head.roster.agents:
            raise BadInput(
                f"{who} made no call, so has no view. The agents are {named(self.participants()) or 'none'}."
            )
        return who

    def speakers(self) -> dict[str, int]:
        """How many messages each author has, in order of first appearance."""
        if self.pages is self._memory:
            return dict(Counter(map(attrgetter("author"), self.messages)))
        counts = Counter(self.columns.author)
        return {author: counts[number] for author, number in self.columns.authors.items()}

    def page_of(self, tick: int) -> int:
        return page_of(self.pages, tick)

    def between(self, first: int, last: int) -> Iterator[Event]:
        """The events of ticks `first` to `last`, both included."""
        for event in events_from(self.pages, self.page_of(first - 1)):
            if event.tick > last:
                return
            if event.tick >= first:
                yield event

    def states(self, first: int, last: int) -> Iterator[Fold]:
        return self._checkpoints.states(first, last)

    def state_at(self, tick: int) -> Fold:
        return next(self.states(tick, tick))

    def afresh_at(self, tick: int) -> Fold:
        """The room as that tick begins, as if nothing had been said."""
        return self._checkpoints.before(tick).afresh() if tick else Fold(self.header.room)

    def checked_tick(self, tick: int | None) -> int:
        if tick is not None and not 0 <= tick <= self.ticks:
            raise BadInput(f"there is no tick {tick}: this transcript runs from 0 to {self.ticks}.")
        return self.ticks if tick is None else tick

    def project(self, viewer: str, state: State) -> "Projection":
        """A participant's view in a state of this log, with the cause of each hidden message."""
        from jamroom.engine.visibility.projection import Projection  # NumPy is slow to import

        return Projection(self.columns, state.messages, self._view_rules(viewer, state))

    def lazy_view(self, viewer: str, state: State) -> LazyView:
        """The same answers as `project`, one message at a time, at a cost that does not grow with the log."""
        return LazyView(self.messages, state.messages, self._view_rules(viewer, state))

    def _view_rules(self, viewer: str, state: State) -> ViewRules:
        desks, sent = state.roster.desks_of(viewer), state.sent.get(viewer)
        if not self.header.has_requests:
            return replace(state.view_rules(viewer), desks=desks)
        sent = sent and sent._replace(other_chats=self.calls.outside_chat_of(viewer, state.tick))
        return replace(state.view_rules(viewer), desks=desks, by_request=True, sent=sent)

    def view_on_turn(self, speaker: str, tick: int) -> "Projection":
        """A speaker's view at the moment when it was given the floor on a tick."""
        state = self._checkpoints.before(tick)
        for event in takewhile(lambda event: type(event) is not Message, self.between(tick, tick)):
            state.apply(event)
            if type(event) is Floor:
                break
        return self.project(speaker, state)

    def view(self, participant: str, at: int | None = None) -> list[Message]:
        """The messages that a participant can read after tick `at`, or at the end."""
        state = self.state_at(self.ticks if at is None else max(0, at))
        return self.project(self.viewer(participant), state).read(self.messages)
