"""A breakpoint: on a speaker, a kind of finding or a text."""

from dataclasses import dataclass

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.words import caseless


@dataclass(frozen=True)
class Breakpoint:
    """`what` is a speaker if one has that name, else a kind of finding, else a text. Quotes force a text."""

    what: str

    def speaker(self, log: Log) -> str | None:
        try:
            return log.head.roster.participant(self.what)
        except BadInput:
            return None

    @property
    def on_findings(self) -> bool:
        return self.what.lower() in (*kinds_of_finding(), "finding")

    def describe(self, log: Log) -> str:
        if speaker := self.speaker(log):
            return f"{speaker} speaks"
        if self.on_findings:
            return "there is a finding" + (
                f" of {self.what.lower()}" if self.what.lower() in kinds_of_finding() else ""
            )
        return f'a message says "{self._text}"'

    @property
    def _text(self) -> str:
        return self.what.strip('"')

    def first_hit(self, log: Log, first: int, last: int) -> int | None:
        """The earliest tick from `first` to `last` at which it fires."""
        speaker, text = self.speaker(log), caseless(self._text)
        if speaker is None and self.on_findings:
            noticed = (f.noticed for f in log.findings if self.what.lower() in (f.kind, "finding"))
            return min((tick for tick in noticed if first <= tick <= last), default=None)
        for event in log.between(first, last):
            if type(event) is Message and (event.author == speaker if speaker else text in caseless(event.text)):
                return event.tick
        return None
