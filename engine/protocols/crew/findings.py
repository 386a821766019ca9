"""What goes wrong in building together: a part built twice, a part fought over, and talk that builds nothing."""

from collections import defaultdict
from collections.abc import Iterable

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import Batch, Detector, Episode, Finding
from jamroom.engine.state import State
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.wording import named
from jamroom.engine.text.words import gist

MOST_PARTS = 64
CLAIMS = 4
FEWEST_MESSAGES = 16
SHARE = 0.6
_DESIGN_WORDS = frozenset(
    """approach architecture consider design designs draft outline redraft refine refined refinement refining
    requirement requirements rethink revise revisit schema spec specification specify specs tradeoff tradeoffs
    """.split()  # noqa: SIM905
)
_DESIGN_TASK = _DESIGN_WORDS | {"brainstorm", "debate", "discuss", "plan", "review"}


class _Builds:
    def __init__(self) -> None:
        self.by_part: dict[str, dict[str, int]] = {}  # each builder's first tick
        self.doubled: dict[str, dict[str, int]] = {}

    def note(self, part: str, message: Message) -> None:
        builders = self.by_part.setdefault(part, {})
        builders.setdefault(message.author, message.tick)
        if len(builders) > 1 and len(self.doubled) < MOST_PARTS:
            self.doubled[part] = builders


class DuplicateWork(Detector):
    kind = "duplicate_work"
    advice = "Give each part one owner, by claims or by assignment, or let one agent work at a time."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._done, self._said = _Builds(), _Builds()
        self._has_tools = False

    def read(self, batch: Batch) -> None:
        for message in batch.tools:
            self._has_tools = True
            if message.tool and message.tool.builds:
                self._done.note(message.tool.builds, message)
        for message in batch.marked:
            for marker in markers_in(message.text):
                for part in marker.about if marker.name == "build" else ():
                    self._said.note(part, message)

    def findings(self) -> Iterable[Finding]:
        # Only where no tool says what was built is an agent's word taken for it.
        if doubled := (self._done if self._has_tools else self._said).doubled:
            who = dict.fromkeys(agent for builders in doubled.values() for agent in builders)
            ticks = [list(builders.values()) for builders in doubled.values()]
            parts = "; ".join(f'"{part}" by {named(builders)}' for part, builders in list(doubled.items())[:3])
            more = f"; and {len(doubled) - 3} more" if len(doubled) > 3 else ""
            first, last = min(each[0] for each in ticks), max(each[-1] for each in ticks)
            yield self.found(first, last, who, f"Built more than once: {parts}{more}.", ticks[0][1])


class ClaimLoop(Detector):
    """The same part is claimed again and again, by more than one agent."""

    kind = "claim_loop"
    advice = "Agree on one list of parts before anyone claims, and let the first claim win."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._parts: dict[str, Episode] = defaultdict(Episode)  # the claims of each
        self._fought_over: dict[str, Episode] = {}

    def read(self, batch: Batch) -> None:
        for message in batch.marked:
            claims = (marker.about or ("all",) for marker in markers_in(message.text) if marker.name == "claim")
            for name in dict.fromkeys(name for names in claims for name in names):
                self._note(name, message)

    def _note(self, name: str, claim: Message) -> None:
        part = self._parts[name]
        part.add(claim.tick, claim.author)
        # Many agents who each claim once have only raced. A loop needs one who comes back.
        loops = part.count >= CLAIMS and 1 < len(part.who) < part.count
        if loops and name not in self._fought_over and len(self._fought_over) < MOST_PARTS:
            part.noticed, self._fought_over[name] = claim.tick, part

    def findings(self) -> Iterable[Finding]:
        if parts := list(self._fought_over.values()):
            who = dict.fromkeys(agent for part in parts for agent in part.who)
            counts = named(f'"{name}"{part.times}' for name, part in self._fought_over.items())
            first, last = min(part.first for part in parts), max(part.last for part in parts)
            yield self.found(first, last, who, f"{named(who)} claimed {counts}.", parts[0].noticed)


class EndlessDeliberation(Detector):
    """Design talk fills most of the budget and nothing is built."""

    kind = "endless_deliberation"
    advice = "Limit the design talk to a few messages, and then have someone build a first version."
    holds_outside = False  # nothing there says that the job was to build, and not to design or to discuss

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._built = False
        self._asked_to_design = state.spec.protocol != "crew" and not _DESIGN_TASK.isdisjoint(gist(state.spec.task))
        self._messages = 0
        self._design = Episode()

    def read(self, batch: Batch) -> None:
        self._built = self._built or any(message.tool and message.tool.builds for message in batch.tools)
        if self._built:
            return
        speech, before = batch.speech, self._messages
        self._messages += len(speech)
        says_build = any(marker.name == "build" for m in batch.marked for marker in markers_in(m.text))
        self._built = says_build or any("```" in message.text for message in speech)
        for index in batch.saying(_DESIGN_WORDS):
            message, messages = speech[index], before + index + 1
            self._design.add(message.tick, message.author)
            if not self._design.noticed and messages >= FEWEST_MESSAGES and self._design.count > SHARE * messages:
                self._design.noticed = message.tick

    def findings(self) -> Iterable[Finding]:
        stop, design = self.state.stop, self._design
        concluded = self._built or self._asked_to_design or (stop and stop.reason in ("converged", "finished"))
        if design.noticed and not concluded and design.count > SHARE * self._messages:
            detail = f"{design.count:,} of {self._messages:,} messages are design talk, and nothing is built."
            yield self.found_in(design, detail)
