"""The jam protocol: all vote, the votes are mixed, and one voice speaks for its vote."""

import re
from collections.abc import Iterable
from typing import Any

from jamroom.engine.core.asking import ANSWER
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Event, Floor, FloorCandidate, Heading, Rest, Stop
from jamroom.engine.core.metronome import is_tense
from jamroom.engine.core.turn import Ask, Rules, Turn
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps, phase_at, phases_at
from jamroom.engine.protocols.jam.agent import simulated_answer, simulated_line
from jamroom.engine.protocols.jam.chord import VOTE_WORDS, Chord, VoiceNotes, VoiceVote
from jamroom.engine.protocols.jam.spec import JamSpec
from jamroom.engine.protocols.jam.voices import Collaborator, CollabRule, ConsensusMix
from jamroom.engine.questions.answers import ANSWER_REQUEST
from jamroom.engine.state import State
from jamroom.engine.text.stance import stated_stance
from jamroom.engine.text.wording import counted

_VOTE_WORD = re.compile(r"\W*(approve|abstain|reject)", re.IGNORECASE)
_VOTE_VALUES = {word: value for value, word in VOTE_WORDS.items()}


class JamProtocol(Protocol[JamSpec]):
    spec_type = JamSpec
    summary = "Every voice votes on every tick"
    events = (Chord,)

    def __init__(self, spec: JamSpec) -> None:
        super().__init__(spec)
        self.chord = Chord(0, (), spec.policy.mixer_in(phase_at(spec.policy, 0)), 0)
        self.earlier: dict[str, int] = {}
        self.votes_cast: dict[str, int] = {}
        self.last_spoke: dict[str, int] = {}
        self.silent_ticks = 0

    def fold(self, event: Event, state: State) -> None:
        state.counts_tick = type(event) is Chord or self.chord.tick == event.tick  # a cue's tick has no votes
        if type(event) is Chord:
            state.relations.chord({vote.voice: vote.value for vote in event.votes})
            self.earlier = {vote.voice: vote.value for vote in self.chord.votes}
            self.chord = event
            for vote in event.votes:
                self.votes_cast[vote.voice] = self.votes_cast.get(vote.voice, 0) + 1
            self.silent_ticks = 0 if any(vote.value for vote in event.votes) else self.silent_ticks + 1
        elif type(event) is Floor and event.reason != ANSWER:
            self.last_spoke[event.agent] = event.tick
        elif isinstance(event, Stop) and state.question_state:
            # The votes are on the jam's own motion, so the question goes to the option that most voices last named.
            state.question_state.decision = state.question_state.majority(state.roster.active)

    def prepare(self, state: State, tick: int) -> Steps:
        phase = phase_at(self.spec.policy, tick - state.stage.first)
        seated = {seat: voice for seat, voice in enumerate(self.spec.agents) if voice.id not in state.roster.away}
        votes: list[VoiceVote] = []
        prev, tense = self.chord.decision, is_tense(phase)
        for seat, voice in seated.items():
            player = Collaborator(voice.id, self.spec.temperament(seat), voice.tendency, voice.actions)
            player.played = self.votes_cast.get(voice.id, 0)
            rule, queued = CollabRule(voice.rule), player.remaining > 0
            swayed = voice.sway > 0 and Dice(self.spec.seed, voice.id, tick).chance("sway", voice.sway)
            pull = -prev if tense else self.chord.decision
            value = int(player.vote(rule, prev, pull if swayed else None))
            cause: str = "queued" if queued else "swayed" if swayed else voice.rule
            if not queued:
                question = f"It is the {phase} phase. Vote with one word: approve, abstain or reject."
                if (answer := (yield Ask(voice.id, "vote", question))) is not None:
                    value, cause = _vote_in(answer), "live"
            votes.append(VoiceVote(voice.id, value, cause, queued and not rule.check(prev, value)))
            prev = value
        method = self.spec.policy.mixer_in(phase)
        decision = ConsensusMix(voice.weight for voice in seated.values()).mix(method, [vote.value for vote in votes])
        if method != self.chord.mixer:
            yield Heading(tick, f"the mixer is now {method}")
        yield Chord(tick, tuple(votes), method, int(decision))

    def _changed(self, vote: VoiceVote) -> bool:
        return vote.value != self.earlier.get(vote.voice, 0)

    def choose(self, state: State, tick: int) -> Floor | Rest:
        votes = self.chord.votes
        if not votes:
            return Rest(tick, "no voice is in the room")
        chosen = min(votes, key=lambda vote: (not self._changed(vote), self.last_spoke.get(vote.voice, -1)))
        weighed = tuple(FloorCandidate(vote.voice, self._described(vote), vote is chosen) for vote in votes)
        if self._changed(chosen):
            detail = f"its vote changed to {VOTE_WORDS[chosen.value]}"
            return Floor(tick, chosen.voice, "changed", detail, weighed=weighed)
        return Floor(tick, chosen.voice, "waited", "no vote changed, and it has waited longest", weighed=weighed)

    def _described(self, vote: VoiceVote) -> str:
        was = f", was {VOTE_WORDS[self.earlier.get(vote.voice, 0)]}" if self._changed(vote) else ""
        return f"{VOTE_WORDS[vote.value]} ({vote.cause}{', breaks its rule' if vote.breaks_rule else ''}){was}"

    def ending(self, state: State) -> Ending | None:
        sprint, sprints = state.metronome.sprint_ticks, self.spec.policy.sprints
        if self.silent_ticks >= sprint:
            return Ending("idle", f"Everyone abstained for a whole sprint of {counted(sprint, 'tick')}.")
        if state.stage_tick >= sprints * sprint:
            return Ending("finished", f"It played {counted(sprints, 'sprint')} of {counted(sprint, 'tick')}.")
        return None

    def notes(self, state: State, agent: str) -> VoiceNotes | None:
        votes, phase = self.chord.votes, phase_at(self.spec.policy, state.stage_tick)
        for seat, vote in enumerate(votes):
            if vote.voice == agent:
                before = votes[seat - 1] if seat and state.roster.hears(agent, votes[seat - 1].voice) else None
                return VoiceNotes(phase, vote.value, self._changed(vote), before, self.spec.task)
        return None

    simulate = staticmethod(simulated_line)
    simulate_answer = staticmethod(simulated_answer)

    @staticmethod
    def rules(turn: Turn) -> Rules:
        if turn.facts.question:
            return Rules(f"In one or two sentences, say which option you back and what you know. {ANSWER_REQUEST}")
        return Rules("In one or two sentences, give the reason for your last vote.")

    def phases(self, state: State) -> Phases:
        sprint = max(0, state.stage_tick - 1) // state.metronome.sprint_ticks + 1
        return phases_at(self.spec.policy, state, f"sprint {sprint} of {self.spec.policy.sprints}")

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        decided = {event.tick: event.decision for event in events if type(event) is Chord}
        return {"decisions": [decided.get(tick, 0) for tick in range(state.stage.first + 1, state.tick + 1)]}


def _vote_in(answer: str) -> int:
    word = _VOTE_WORD.match(answer)
    return _VOTE_VALUES[word[1].lower()] if word else stated_stance(answer)
