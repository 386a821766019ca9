"""A trace drawn as a lane for each participant, for the screen and for printing."""

import numpy as np
from rich.style import Style
from rich.text import Text

from jamroom.engine.core.errors import nearest
from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import NO_TURN, NOT_SAID, SAID_LATER, Lane
from jamroom.engine.log.tracer import Array, Tracer
from jamroom.engine.text.wording import counted, excerpt
from jamroom.engine.visibility.rules import NOT_SENT, OTHER_CHAT, SUMMARISED
from jamroom.tui.text.colours import BOLD, ITALIC, Colours
from jamroom.tui.text.safe import fitted, line
from jamroom.tui.text.tick_scale import TickScale

MOST_LANES = 300
LONGEST_NAME = 16
UNRECORDED = "The source does not record who saw what, so these lanes show only who said it."
ONLY_ITS_CHATS = "There are {:,} chats. A call in one where it was not said is shown only if it was sent it."


class TraceLanes:
    def __init__(self, log: Log, text: str, colours: Colours) -> None:
        self.log, self.colours = log, colours
        self.tracing = Tracer(log, text)
        self.recorded = log.records.views
        agents = list(log.head.roster.agents)
        sayers = self.tracing.sayers()
        self.names = list(dict.fromkeys([*agents, *sayers] if self.recorded else sayers))[:MOST_LANES]
        self.lanes = {who: self.tracing.lane(who) for who in self.names if self.recorded and who in agents}
        self.name_width = min(LONGEST_NAME, max((line(who).cell_len for who in self.names), default=0)) + 2
        self._said = {who: self.tracing.said_by(who) for who in self.names}
        self._verdicts = {who: self._verdict(who) for who in self.names}

    def heading(self) -> list[Text]:
        tracing, colours = self.tracing, self.colours
        subject = f"{tracing.fact.id}: {tracing.fact.text}" if tracing.fact else f'"{tracing.phrase}"'
        lines = [line((excerpt(subject, 200), BOLD))]
        if len(tracing.hits):
            first = self.log.messages[int(tracing.hits[0])]
            where = f" at #{first.desk}" if len(self.log.head.roster.desks) > 1 else ""
            privacy = f" ({first.privacy})" if first.to else ""
            rest = f"{where}{privacy}, on tick {first.tick:,}. It is in {counted(len(tracing.hits), 'message')}."
            lines.append(line("First said by ", colours.name(first.author, self.log.head.roster), rest))
            if self.log.records.requests and self.log.calls.chats > 1:
                lines.append(line((ONLY_ITS_CHATS.format(self.log.calls.chats), colours.dim)))
        else:
            near = None if tracing.fact else nearest(tracing.phrase, (fact.id for fact in self.log.head.spec.facts))
            lines.append(
                line(
                    ("No message contains these exact words.", colours.warn),
                    f' Did you mean the fact "{near}"?' if near else "",
                )
            )
        return lines if self.recorded else [*lines, line((UNRECORDED, colours.warn + ITALIC))]

    def legend(self) -> Text:
        colours = self.colours
        parts = [("◆", colours.warn), (" said it  ", colours.dim)]
        if self.recorded:
            parts += [("●", colours.good), (" a turn with it  ", colours.dim), ("✕", colours.bad)]
            parts += [(" a turn without  ", colours.dim), ("○", colours.dim), (" before it was said", colours.dim)]
        return line(*parts)

    def name(self, who: str) -> Text:
        return fitted(line(self.colours.name(who, self.log.head.roster)), self.name_width)

    def verdict(self, who: str) -> Text:
        return self._verdicts[who]

    def drawn(self, who: str, track: TickScale) -> Text:
        colours = self.colours
        cells: list[tuple[str, Style]] = [("·", colours.faint)] * track.cells
        if lane := self.lanes.get(who):
            self._draw_turns(cells, lane, track)
        for cell in set(_cells(self._said[who], track).tolist()):
            cells[cell] = "◆", colours.warn
        return line(*cells)

    def turning_point(self, who: str) -> int:
        """The tick most worth seeing in this lane: the first turn without it, or else the first with it."""
        said, lane = self._said[who], self.lanes.get(who)
        if lane and len(missed := self._missed(lane)):
            return int(missed[0])
        if said:
            return said[0]
        return lane.seen.first if lane and lane.seen.first is not None else self.log.ticks

    def _missed(self, lane: Lane) -> Array:
        since = self.tracing.said_at[0] if len(self.tracing.hits) else self.log.ticks
        missed: Array = lane.ticks[~lane.had & (lane.ticks > since)]
        return missed

    def _draw_turns(self, cells: list[tuple[str, Style]], lane: Lane, track: TickScale) -> None:
        """A turn without it is drawn last, so that it shows where turns share a cell."""
        colours, places = self.colours, _cells(lane.ticks, track)
        latest = np.searchsorted(places, np.arange(track.cells), "right") - 1
        for cell, turn in enumerate(latest.tolist()):
            if lane.had[turn] if turn >= 0 else lane.seen.briefed:
                cells[cell] = "━", colours.good
        marks = (("○", colours.dim), places), (("●", colours.good), places[lane.had])
        for mark, where in (*marks, (("✕", colours.bad + BOLD), _cells(self._missed(lane), track))):
            for cell in np.unique(where).tolist():
                cells[cell] = mark

    def _verdict(self, who: str) -> Text:
        colours, lane = self.colours, self.lanes.get(who)
        if lane is None:
            return line((f"said it {counted(len(self._said[who]), 'time')}", colours.dim))
        seen = lane.seen
        if seen.at_last_turn and seen.briefed:
            return line(("knew it from the start", colours.good))
        if seen.at_last_turn:
            own = next((tick for tick in self._said[who] if tick < (seen.first or 0)), None)
            return line((f"{'' if own is None else f'said it at {own:,}, '}had it from {seen.first:,}", colours.good))
        if seen.first is not None:
            lost_at = lane.ticks[np.flatnonzero(lane.had)[-1] + 1]
            if self.log.records.requests and seen.cause in (NOT_SENT, OTHER_CHAT):
                return line((f"had it at {seen.first:,}, but not in its thread at {lane.ticks[-1]:,}", colours.warn))
            return line((f"had it at {seen.first:,}, lost it by {lost_at:,}: {seen.cause}", colours.warn))
        if self._said[who]:
            return line((f"said it at {self._said[who][0]:,}, and never received it", colours.dim))
        if seen.cause == NO_TURN:
            return line(("knew it, and had no turn" if seen.briefed else "had no turn", colours.dim))
        if seen.cause == OTHER_CHAT:
            return line(("served only other chats", colours.dim))
        if seen.cause == SUMMARISED:
            return line(("had a summary in its place", colours.warn))
        if seen.cause == SAID_LATER:
            return line(("had no turn after it was said", colours.dim))
        if seen.cause == NOT_SAID and not self.tracing.fact:
            return line(("never had these exact words", colours.dim))
        return line((f"never had it: {'nobody said it' if seen.cause == NOT_SAID else seen.cause}", colours.bad))


def _cells(ticks: object, track: TickScale) -> Array:
    places: Array = np.rint(np.asarray(ticks) / max(1, track.last) * (track.cells - 1)).astype(np.intp)
    return places.clip(0, track.cells - 1)
