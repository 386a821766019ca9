"""A jam without a room: the same voices, rules and mixers, driven by hand."""

from jamroom.engine.core.metronome import TaskProgression, WorkSync
from jamroom.engine.gauges.totals import CognitiveHarmony
from jamroom.engine.protocols.jam.voices import Collaborator, CollabRule, ConsensusMix, Method, Trit


class WorkSession:
    def __init__(
        self, progression: TaskProgression, sync: WorkSync, mixer: ConsensusMix, method: Method = "weighted"
    ) -> None:
        self.progression = progression
        self.sync = sync
        self.mixer = mixer
        self.method: Method = method
        self.collaborators: list[tuple[Collaborator, CollabRule]] = []
        self.harmony = CognitiveHarmony()
        self.output: list[Trit] = []

    def add_collaborator(self, collaborator: Collaborator, rule: CollabRule = CollabRule.FREE) -> None:
        self.collaborators.append((collaborator, rule))

    def tick(self) -> Trit:
        """Advance time, collect every vote, record harmony and return the decision."""
        if self.sync.tick():
            self.progression.advance()
        prev = self.output[-1] if self.output else Trit.ABSTAIN
        votes = [prev := voice.vote(rule, prev) for voice, rule in self.collaborators]
        self.harmony.record(votes)
        self.output.append(self.mixer.mix(self.method, votes))
        return self.output[-1]

    def run(self, ticks: int) -> list[Trit]:
        return [self.tick() for _ in range(ticks)]
