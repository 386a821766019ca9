"""The `[policy]` keys of a chat room."""

from jamroom.engine.core.events import Count
from jamroom.engine.core.metronome import TaskProgression
from jamroom.engine.core.spec import PhasedPolicy, Seconds

BLIND = "blind"


class ChatPolicy(PhasedPolicy, frozen=True, kw_only=True):
    speaker: str = "ladder"  # a name in TURN_ORDERS, or "file.py:function"
    speaker_timeout: Seconds = 60.0
    master: str = ""  # "file.py:function", which runs the whole room in place of `speaker`
    master_timeout: Seconds = 60.0
    max_hops: Count = 8
    stop_on: tuple[str, ...] = ()
    orchestrator: str = ""

    @property
    def rule(self) -> str:
        """The user's function that picks each speaker, if any. It is also the name of that function's seat."""
        return self.speaker if ":" in self.speaker and not self.master else ""

    @property
    def has_own_phases(self) -> bool:
        """Phases are shown, and told to the agents, only if the room names its own."""
        return self.phases != TaskProgression.STANDARD
