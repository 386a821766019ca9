"""The work is done, or a stop word was said or nearly said, and the room goes on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from jamroom.engine.core.events import Message, Stop
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Episode, Finding
from jamroom.engine.state import State
from jamroom.engine.text.code import is_spoken_of, own_prose
from jamroom.engine.text.wording import excerpt

AFTER_A_STOP_WORD = 3  # messages
AFTER_SAYING_DONE = 6
AFTER_THE_WORK = 5  # messages for each agent, who may still report, review and sign off
SHORT_ORDER = 100  # characters
ENDS = 200  # characters read at each end of a message

_WORD = "terminate"
_SPELLINGS = frozenset(
    [_WORD, "terminated", "terminating"]
    + [_WORD[:at] + _WORD[at + 1 :] for at in range(len(_WORD))]
    + [_WORD[:at] + _WORD[at + 1] + _WORD[at] + _WORD[at + 2 :] for at in range(len(_WORD) - 1)]
)
_ANY = "|".join(sorted(_SPELLINGS))
_DRESSING = r"""[ \t*_"'\[\]<>]*"""
# A sentence of its own in any case, or in capitals at the very end. "Reply TERMINATE when done" is neither.
_STOP_WORD = re.compile(
    rf"(?:^|[.!?:,;] ){_DRESSING}((?i:{_ANY})|APPROVE|DONE|FINISHED|TASK[ _]COMPLETED?){_DRESSING}(?:[.!]|\r?$)"
    rf"|\b({_ANY.upper()})\W*\Z",
    re.MULTILINE,
)
_DONE = re.compile(
    r"(?:^|[.!?,;] )(?:(?:the|our) (?:task|job|work|project) (?:is|has been)|everything is|we are|we['’]re|all|task)"
    r"(?: (?:now|all|fully|successfully))* (?:done|completed?|finished)(?: here| now| successfully)?(?:[.!,]|\r?$)",
    re.MULTILINE | re.IGNORECASE,
)
_NOT_DONE = re.compile(r"(?:\bnot|n['’]t)(?: yet| quite)? (?:complete|done|finished)\b", re.IGNORECASE)
_AN_OFFER = re.compile(r"\b(?:anything|help|assist)", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class _Ending(Episode):
    """A sign that the work is over, and the messages that follow it."""

    end: Message
    cause: str
    allowed: int


def _is_another_vote(message: Message, run: _Ending) -> bool:
    return not run.count and message.author != run.end.author and "APPROVE" in run.cause and "APPROVE" in message.text


class NoStop(Detector):
    kind = "no_stop"
    advice = "Have agents check that the job is complete and leave, and match the stop word loosely in every message."
    key_words = _SPELLINGS | {"done", "complete", "completed", "finished", "approve"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._closed: list[Finding] = []
        self._run: _Ending | None = None
        self._opener = ""  # who set the task

    def read(self, batch: Batch) -> None:
        agents = self.state.roster.agents
        self._opener = self._opener or next((each.author for each in batch.messages if each.kind == "message"), "")
        hinting = [batch.speech[at] for at in batch.saying(self.key_words)]
        hinting += [message for message in batch.tools if message.tool and message.tool.completes]
        if self._run is None and not hinting:
            return
        hints = set(map(attrgetter("seq"), hinting))
        for event in batch.events:
            if type(event) is not Message:
                if type(event) is Stop:
                    self._close()
            elif batch.from_outside and event.seq not in hints and self._asks_for_more(event):
                self._close()
            elif event.author in agents:
                self._read_message(event, event.seq in hints)
            elif event.kind == "message" and event.text.strip():
                self._close()  # a person has asked for more

    def _asks_for_more(self, message: Message) -> bool:
        """Whether the end is soon followed by a question, or by a short line from whoever set the task.

        Another framework's log may not mark a person as one.
        """
        run, ending = self._run, message.text[-ENDS:].rstrip()
        is_soon = run is not None and run.count < run.allowed and message.kind == "message"
        is_an_order = message.author == self._opener and 0 < len(message.text.strip()) <= SHORT_ORDER
        return is_soon and (is_an_order or ending.endswith(("?", "？"))) and not _AN_OFFER.search(ending)

    def _read_message(self, message: Message, hints: bool) -> None:
        run = self._run
        if run and not run.count and _NOT_DONE.search(message.text, 0, 2 * ENDS):
            run = self._run = None  # the end was called too early, and the room is right to go on
        if run and message.kind == "message" and message.desk == run.end.desk and not _is_another_vote(message, run):
            run.add(message.tick, message.author, enough=run.allowed)
        # Of two signs of the end, the one that will be overrun sooner is kept.
        new = self._ending(message) if hints and not (run and run.count >= run.allowed) else None
        if new and (run is None or new.allowed < run.allowed - run.count):
            self._run = new

    def _ending(self, message: Message) -> _Ending | None:
        agents, who, text = len(self.state.roster.agents), message.author, message.text
        if message.tool and message.tool.completes:
            return _Ending(end=message, cause=f"{who} built the last part", allowed=AFTER_THE_WORK * agents)
        prose = own_prose(text)
        ends = prose if len(prose) <= 2 * ENDS else f"{prose[:ENDS]}\0{prose[-ENDS:]}"
        if (said := _STOP_WORD.search(ends)) and not is_spoken_of(ends, *said.span(1 if said[1] else 2)):
            return _Ending(end=message, cause=f'{who} said "{said[1] or said[2]}"', allowed=AFTER_A_STOP_WORD)
        if said := _DONE.search(ends):
            words = excerpt(said[0].strip(".!?,; \r"))
            return _Ending(end=message, cause=f'{who} said "{words}"', allowed=max(AFTER_SAYING_DONE, 2 * agents))
        return None

    def _close(self) -> None:
        if len(self._closed) < MOST_OF_A_KIND - 1:
            self._closed += self._open()
        self._run = None

    def _open(self) -> list[Finding]:
        run = self._run
        if run is None or run.count < run.allowed:
            return []
        detail = f"{run.cause} at tick {run.end.tick:,}, and {run.count:,} more messages followed."
        return [self.found(run.end.tick, run.last, run.who, detail, run.noticed)]

    def findings(self) -> Iterable[Finding]:
        return self._closed + self._open()
