"""Design talk fills most of the budget and nothing is built."""

from collections.abc import Iterable

from jamroom.engine.findings.finding import Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.words import gist

FEWEST_MESSAGES = 16
SHARE = 0.6

_DESIGN_WORDS = frozenset(
    """approach architecture consider design designs draft outline redraft refine refined refinement refining
    requirement requirements rethink revise revisit schema spec specification specify specs tradeoff tradeoffs
    """.split()  # noqa: SIM905
)
_DESIGN_TASK = _DESIGN_WORDS | {"brainstorm", "debate", "discuss", "plan", "review"}


class EndlessDeliberation(Detector):
    kind = "endless_deliberation"
    advice = "Limit the design talk to a few messages, and then have someone build a first version."
    holds_outside = False  # nothing there says that the job was to build, and not to design or to discuss
    key_words = _DESIGN_WORDS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._built = False
        self._asked_to_design = state.spec.protocol != "crew" and not _DESIGN_TASK.isdisjoint(gist(state.spec.task))
        self._messages = self._design = 0
        self._first = self._last = 0
        self._noticed: int | None = None
        self._who: dict[str, None] = {}

    def read(self, batch: Batch) -> None:
        self._built = self._built or any(message.tool and message.tool.builds for message in batch.tools)
        if self._built:
            return
        speech, before = batch.speech, self._messages
        self._messages += len(speech)
        says_build = any(marker.name == "build" for m in batch.marked for marker in markers_in(m.text))
        self._built = says_build or any("```" in message.text for message in speech)
        for index in batch.saying(self.key_words):
            message, messages = speech[index], before + index + 1
            self._first, self._last = self._first if self._design else message.tick, message.tick
            self._design += 1
            self._who[message.author] = None
            if self._noticed is None and messages >= FEWEST_MESSAGES and self._design > SHARE * messages:
                self._noticed = message.tick

    def findings(self) -> Iterable[Finding]:
        stop = self.state.stop
        concluded = (
            self._built or self._asked_to_design or (stop is not None and stop.reason in ("converged", "finished"))
        )
        if self._noticed is not None and not concluded and self._design > SHARE * self._messages:
            detail = f"{self._design:,} of {self._messages:,} messages are design talk, and nothing is built."
            yield self.found(self._first, self._last, self._who, detail, self._noticed)
