"""The engine's answers about who saw what, as tables for the page's script.

Each participant's run is cut into periods, during which only new messages arrive. The engine is asked for the view at
the end of each period, and the table keeps how it differs from the period before. The script knows one rule: a window
keeps the latest of the messages that are otherwise visible.
"""

from collections import defaultdict
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from msgspec import Struct, to_builtins

from jamroom.engine.core.events import Exchange, Floor, Message, NewChat
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.log.pages import ROSTER_OR_RULE_EVENTS
from jamroom.engine.log.tracer import HIDDEN_MARKUP, SPACING_MARKUP, Tracer
from jamroom.engine.questions.facts import held_by
from jamroom.engine.visibility.rules import SUMMARISED, WINDOW


class ViewPeriod(Struct, frozen=True):
    tick: int  # its first
    changes: list[tuple[int, int, int]]  # the first message, one past the last, and their cause by number
    window: int  # 0 is no window
    overrides: dict[int, int]  # for each message that was delivered or withheld, its cause by number
    cut: dict[int, int]  # for each message that was cut short, what was left of it by number
    summary: tuple[int, str] | None  # of the messages before this number that the window drops


class ViewHistory:
    """One participant's periods and turns. `strings` numbers the causes and texts of all participants."""

    def __init__(self, log: Log, who: str, strings: dict[str, int]) -> None:
        self.periods: list[ViewPeriod] = []
        self.turns: list[tuple[int, int, int]] = []  # the tick, the period, and how many messages there were
        self._log, self._who, self._strings = log, who, strings
        self._causes = np.zeros(0, np.intc)
        self._since = 0

    def end_period(self, state: Fold, tick: int) -> None:
        has_a_turn = self.turns and self.turns[-1][1] == len(self.periods)
        if tick == self._since and not has_a_turn:
            return  # nothing in the page could show it
        view = self._log.project(self._who, state)
        summary = view.rules.summary
        by_window = (WINDOW, SUMMARISED) if summary else (WINDOW,)
        numbers = np.array([self._number("" if name in by_window else name) for name in view.causes], np.intc)
        causes = numbers[view.codes_before_overrides]
        changed = causes.copy()
        changed[: len(self._causes)][causes[: len(self._causes)] == self._causes] = -1
        edges = np.flatnonzero(np.diff(changed, prepend=-1, append=-1)).tolist()
        changes = [(first, end, int(changed[first])) for first, end in pairwise(edges) if changed[first] >= 0]
        cut = {seq: self._number(view.as_read(self._log.messages[seq]).text) for seq in view.cut}
        overrides = {seq: self._number(view.cause(seq)) for seq in view.rules.overrides}
        summarised = (summary.before, summary.text) if summary else None
        self.periods.append(ViewPeriod(self._since, changes, view.rules.window, overrides, cut, summarised))
        self._causes, self._since = causes, tick

    def _number(self, string: str) -> int:
        return self._strings.setdefault(string, len(self._strings))


def views_of(log: Log) -> dict[str, Any]:
    strings = {"": 0}
    viewers = log.participants() if log.records.has_views_at(log.ticks) else []
    histories = {who: ViewHistory(log, who, strings) for who in viewers}
    agents = list(log.head.roster.agents) if log.records.views else []
    if histories:
        _play(log, histories, agents)
    return {
        "periods": [(who, to_builtins(history.periods)) for who, history in histories.items()],
        "turns": [(who, histories[who].turns) for who in agents],
        "players": agents if log.head.spec.has_master else [],
        "strings": list(strings),
        "briefs": _briefs(log),
        "facts": [_fact_trace(log, fact.id, agents) | {"text": fact.text} for fact in log.head.spec.facts],
        "markup": {"hidden": HIDDEN_MARKUP.pattern, "spacing": SPACING_MARKUP.pattern},
    }


def _play(log: Log, histories: dict[str, ViewHistory], agents: list[str]) -> None:
    tracer, due = Tracer(log, "turns"), defaultdict(list)  # any phrase gives the ticks of the turns
    for who in agents:
        for tick in tracer.lane(who).ticks.tolist():
            due[tick].append(histories[who])
    state = log.afresh_at(0)

    def take_turns(tick: int) -> None:
        for history in due.pop(tick, ()):
            history.turns.append((tick, len(history.periods), state.messages))

    for tick, events in groupby(log.between(0, log.ticks), lambda event: event.tick):
        for event in events:
            if type(event) is Message or type(event) is Floor:
                take_turns(tick)
            elif type(event) is Exchange and event.wire and event.seat in histories:
                histories[event.seat].end_period(state, tick)
            elif isinstance(event, (*ROSTER_OR_RULE_EVENTS, NewChat)):
                for who in histories.keys() & getattr(event, "viewers", histories):
                    histories[who].end_period(state, tick)
            state.apply(event)
        take_turns(tick)
    for history in histories.values():
        history.end_period(state, log.ticks + 1)


def _briefs(log: Log) -> list[tuple[int, list[tuple[str, list[str]]]]]:
    """What each agent is told in private, from the start and after each tick that redefines the room."""
    specs = {-1: log.header.room.sample_of(0)} | {tick: log.state_at(tick).stage_spec for tick in log.columns.changes}
    return [
        (tick, [(a.id, [a.brief, *(fact.text for fact in held_by(a.id, spec.facts))]) for a in spec.agents])
        for tick, spec in specs.items()
    ]


def _fact_trace(log: Log, fact: str, agents: list[str]) -> dict[str, Any]:
    tracer = Tracer(log, fact)
    lanes = [
        {"who": who, "had": lane.had.astype(int).tolist(), "seen": to_builtins(lane.seen)}
        for who, lane in zip(agents, map(tracer.lane, agents), strict=True)
    ]
    return {"id": fact, "hits": tracer.hits.tolist(), "lanes": lanes}
