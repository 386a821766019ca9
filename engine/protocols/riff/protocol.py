"""The riff protocol: each riffer plays once a round, and the round's verdict sets the next mode."""

import re
from collections.abc import Iterable
from copy import copy
from operator import itemgetter
from typing import Any, Self

from msgspec.structs import asdict

from jamroom.engine.core import limits
from jamroom.engine.core.asking import ANSWER, OUT_OF_TURN
from jamroom.engine.core.events import Event, Floor, Handover, Message, Rest
from jamroom.engine.core.turn import Ask, Rules, Turn
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps
from jamroom.engine.protocols.riff.agent import MOVES, STANCES, RiffNotes, simulated_answer, simulated_line
from jamroom.engine.protocols.riff.bench_rules import RiffBenchRules
from jamroom.engine.protocols.riff.pitches import PitchParts, quality_of, surprise_of, worth
from jamroom.engine.protocols.riff.session import (
    PRODUCTIVE_ABOVE,
    ModeSteered,
    Quality,
    ResponseMode,
    RiffGraded,
    RiffSession,
    RoundJudged,
    RoundVerdict,
)
from jamroom.engine.protocols.riff.spec import JUDGE, RiffSpec, ScriptedRiff
from jamroom.engine.state import State
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.wording import counted

COMPARED_ROUNDS = 2
REMEMBERED = 64
COMMITTEE = ("propose", "critique", "approve")
MOVES_OF_STYLE = {"rivals": ("escalate", "invert", "provoked", "pivot"), "committee": COMMITTEE, "solo": ("refine",)}
MODE_SIGNALS = {mode.value: mode for mode in ResponseMode} | {"provoke": ResponseMode.PROVOKED}

_GRADE = re.compile(r"\b(weak|ok|strong)(?:ay)?\b", re.IGNORECASE)


class RiffProtocol(Protocol[RiffSpec]):
    spec_type = RiffSpec
    summary = "Rivals try to outdo each other"
    events = (RiffGraded, RoundJudged, ModeSteered)
    bench_rules = RiffBenchRules()

    def __init__(self, spec: RiffSpec) -> None:
        super().__init__(spec)
        self.session = RiffSession(agent.id for agent in spec.agents)
        self.verdicts: tuple[RoundJudged, ...] = ()
        self.best: tuple[RiffGraded, str] | None = None
        self._pitches: dict[str, tuple[int, int, float]] = {}  # the best few, with their ranks, the best first
        self.played: tuple[str, ...] = ()
        self.move = ""
        self.steered: tuple[int, ModeSteered] | None = None  # with the round that it is for
        self._said: Message | None = None
        self._texts: tuple[tuple[str, ...], ...] = ((),)  # by round, the current one last
        self._grades: dict[int, Quality] = {}
        self._last_riffer = ""
        self.round_best: tuple[RiffGraded, str] | None = None  # of the round being played, or just judged

    def copy(self) -> Self:
        twin = super().copy()
        twin.session = copy(self.session)
        return twin

    @property
    def round(self) -> int:
        """The one being played, or next to be."""
        return self.session.metrics().total_rounds + 1

    @property
    def _pitch_parts(self) -> PitchParts:
        return PitchParts(self.spec.policy.pitch, self.spec.policy.parts)

    def fold(self, event: Event, state: State) -> None:
        match event:
            case Floor() if event.reason not in OUT_OF_TURN:
                self.played += (event.agent,)
                self.move = event.reason
            case Message(tool=None):
                self._said = event
            case RiffGraded() if self._said and event.agent in self.session.agents:
                self._relate(event, state)
                self._record_riff(event, self._said.text)
            case ModeSteered():
                self.steered = self.round + bool(self.played), event
                if not self.played:
                    self.session.mode = event.mode
            case RoundJudged():
                self.session.accept(RoundVerdict(event.surprise, event.productive, event.landed, event.mode))
                self.session.new_round()
                self.verdicts = (*self.verdicts[-REMEMBERED:], event)
                self.played, self._texts = (), (*self._texts[-COMPARED_ROUNDS:], ())

    def _relate(self, graded: RiffGraded, state: State) -> None:
        """A riff is novel if a round of such riffs would be productive. One that is not agrees with nobody."""
        surprising = graded.surprise * len(state.roster.active) > PRODUCTIVE_ABOVE
        if surprising:
            state.relations.novel(graded.agent, "a surprising riff")
        else:
            state.relations.repeat(graded.agent)
        sign = STANCES.get(self.move, 0)
        if self._last_riffer and (sign < 0 or (sign > 0 and surprising)):
            state.relations.take_side(graded.agent, self._last_riffer, sign)
        self._last_riffer = graded.agent

    def _record_riff(self, graded: RiffGraded, text: str) -> None:
        self.session.riff(graded.agent, graded.quality, graded.surprise)
        if not self._texts[-1] or self.round_best is None or _rank(graded) > _rank(self.round_best[0]):
            self.round_best = graded, text
        self._texts = (*self._texts[:-1], (*self._texts[-1], text))
        self._grades = dict([*self._grades.items(), (graded.seq, graded.quality)][-REMEMBERED:])
        if self.best is None or _rank(graded) > _rank(self.best[0]):
            self.best = graded, text
        if self.spec.stages:
            self._shortlist(self._pitch_parts.idea_in(text), _rank(graded))

    def _shortlist(self, pitch: str, rank: tuple[int, int, float]) -> None:
        ranks = self._pitches | {pitch: max(rank, self._pitches.get(pitch, rank))}
        self._pitches = dict(sorted(ranks.items(), key=itemgetter(1), reverse=True)[: limits.OPTIONS])

    def _next_riffer(self, state: State) -> str | None:
        active = state.roster.active
        if self.spec.policy.style == "solo":
            return active[0] if len(self.played) < len(active) else None
        return next((who for who in active if who not in self.played), None)

    def prepare(self, state: State, tick: int) -> Steps:
        # A round also ends when its last riffer leaves.
        yield from self._judge_round(state, tick)

    def choose(self, state: State, tick: int) -> Floor | Rest:
        agent = self._next_riffer(state)
        if agent is None or self.ending(state):
            return Rest(tick, "no riff is due")
        style, place = self.spec.policy.style, f"riff {len(self.played) + 1} of round {self.round}"
        if style == "rivals":
            return Floor(tick, agent, self.session.mode.value, f"{place}, in {self._mode_and_why()}")
        move = "refine" if style == "solo" else COMMITTEE[state.stage_turns % len(COMMITTEE)]
        return Floor(tick, agent, move, f"{place}, as a {style} plays it")

    def _mode_and_why(self) -> str:
        if steered := self.steering(self.round):
            return f"{steered.mode.value}: {steered.author} set it by hand at tick {steered.tick}"
        if not self.verdicts:
            return "escalate, as a session opens"
        surprise = f"the last round's surprise was {self.verdicts[-1].surprise:.2f}"
        why = {
            ResponseMode.PIVOT: f"nothing has landed for {counted(self.session.stale_streak, 'round')}",
            ResponseMode.PROVOKED: f"{surprise}, below 0.2",
            ResponseMode.ESCALATE: f"{surprise}, above 0.7",
            ResponseMode.INVERT: f"{surprise}, from 0.2 to 0.7",
        }
        return f"{self.session.mode.value}: {why[self.session.mode]}"

    def steering(self, round: int) -> ModeSteered | None:
        return self.steered[1] if self.steered and self.steered[0] == round else None

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps:
        if floor.reason == "cue":
            modes = [MODE_SIGNALS[marker.name] for marker in markers_in(reply or "") if marker.name in MODE_SIGNALS]
            if modes and self.spec.policy.style == "rivals":
                yield ModeSteered(floor.tick, floor.agent, modes[-1])
        elif floor.reason != ANSWER:
            if reply is not None:
                yield from self._grade(state, floor, reply)
            yield from self._judge_round(state, floor.tick)

    def _grade(self, state: State, floor: Floor, text: str) -> Steps:
        entry = state.roster.agents[floor.agent].scripted(state.lines_used.get(floor.agent, 1) - 1)
        stated = entry if isinstance(entry, ScriptedRiff) and entry.text == text else ScriptedRiff(text=text)
        surprise = stated.surprise
        if surprise is None:
            earlier = (other for texts in self._texts for other in texts)
            surprise = surprise_of(text, earlier) / max(1, len(state.roster.active))

        quality, found = stated.grade, None
        if quality is None and JUDGE not in state.roster.agents:
            question = f"The task: {self.spec.task}\nAn answer: {text}\n\nGrade it in one word: weak, ok or strong."
            if (answer := (yield Ask(JUDGE, "judge", question))) is not None:
                quality = Quality[word[1].upper()] if (word := _GRADE.search(answer)) else Quality.OK
        if quality is None and (pitch := self._pitch_parts.read(text)):
            quality = quality_of(found := worth(pitch, self.spec.seed))
        surprise = round(min(1.0, max(0.0, surprise)), 12)
        yield RiffGraded(floor.tick, floor.agent, state.messages - 1, quality or Quality.OK, surprise, found)

    def _judge_round(self, state: State, tick: int) -> Steps:
        if self.played and self._next_riffer(state) is None:
            verdict = self.session.judge()
            steered = self.steering(self.round + 1)
            mode = (steered or verdict).mode
            yield RoundJudged(
                tick, self.round, verdict.surprise, verdict.productive, verdict.landed, mode, bool(steered)
            )

    def ending(self, state: State) -> Ending | None:
        policy, metrics = self.spec.policy, self.session.metrics()
        # The controls play on, so that a bench gives every arm the same number of turns.
        if policy.style == "rivals" and self.session.unproductive_streak >= policy.stale_threshold:
            flat = counted(policy.stale_threshold, "round")
            return Ending("stale", f"{flat} in a row brought no surprise and no change in quality (stale_threshold).")
        if metrics.total_rounds >= policy.rounds:
            return Ending("finished", f"It played {counted(policy.rounds, 'round')}; {metrics.landed_count} landed.")
        return None if state.roster.active else Ending("idle", "No riffer is left in the room.", quiet=True)

    def notes(self, state: State, agent: str) -> RiffNotes:
        return RiffNotes(self.move or self.session.mode.value, self._pitch_parts, self._grades)

    simulate = staticmethod(simulated_line)
    simulate_answer = staticmethod(simulated_answer)

    @staticmethod
    def rules(turn: Turn) -> Rules:
        move = MOVES[turn.facts.notes.move] if turn.facts.notes.grades else "Open with your boldest idea."
        return Rules(f"This is a contest of ideas for the task. {move} Reply with one pitch of one or two sentences.")

    def phases(self, state: State) -> Phases:
        style, rounds = self.spec.policy.style, self.spec.policy.rounds
        moves = MOVES_OF_STYLE[style]
        steered = None if self.played else self.steering(self.round)
        is_news = steered and steered.tick == state.tick
        move = steered.mode.value if steered and is_news else self.move
        current = moves.index(move) if move in moves else 0
        playing = self.round if self.played else max(1, self.round - 1)
        return Phases(tuple(move.title() for move in moves), current, f"round {playing} of {rounds}")

    def handover(self, state: State) -> Handover:
        return Handover(tuple(self._pitches), next(iter(self._pitches), ""), ranked=True)

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        kit, riffs, ideas = self._pitch_parts, 0, set[object]()
        text = ""
        for event in events:
            if type(event) is Message and not event.tool:
                text = event.text
            elif type(event) is RiffGraded:
                riffs += 1
                ideas.add(kit.read(text) or text)
        best = self.best and {
            "agent": self.best[0].agent, "tick": self.best[0].tick,
            "quality": self.best[0].quality.name.lower(), "worth": self.best[0].worth, "text": self.best[1],
        }  # fmt: skip
        return {**asdict(self.session.metrics()), "variety": len(ideas) / max(1, riffs), "best_riff": best}


def _rank(riff: RiffGraded) -> tuple[int, int, float]:
    return riff.quality, riff.worth or 0, riff.surprise
