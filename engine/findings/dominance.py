"""One of three or more agents, other than an orchestrator, holds most of the floor."""

import re
from collections import defaultdict
from collections.abc import Iterable

from jamroom.engine.core.events import Floor
from jamroom.engine.findings.finding import Batch, Detector, Finding
from jamroom.engine.state import State

FEWEST_AGENTS = 3
FEWEST_MESSAGES = 10
SHARE = 0.6

_IN_CHARGE = re.compile(r"orchestrat|supervis|moderat|co-?ordinat|facilitat|dispatch|router|chair|chat_?manager", re.I)


class Dominance(Detector):
    kind = "dominance"
    advice = "Take turns in order, cap a speaker's share, or have others pinged by name."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._counts: defaultdict[str, int] = defaultdict(int)
        self._total = 0
        self._ticks = (0, 0)
        self._leader = ""
        self._since = 0
        self._orchestrators: set[str] = set()

    def read(self, batch: Batch) -> None:
        self._orchestrators.update([e.agent for e in batch.events if type(e) is Floor and e.reason == "orchestrator"])
        if not batch.speech:
            return
        self._ticks = self._ticks[0] if self._total else batch.speech[0].tick, batch.speech[-1].tick
        counts, total, leader = self._counts, self._total, self._leader
        for message in batch.speech:
            author = message.author
            total += 1
            count = counts[author] = counts[author] + 1
            if count > SHARE * total and author != leader and total >= FEWEST_MESSAGES:
                leader, self._since = author, message.tick
            elif total == FEWEST_MESSAGES:
                leader = next((who for who in counts if counts[who] > SHARE * total), "")
                self._since = message.tick
            elif leader and counts[leader] <= SHARE * total:
                leader = ""
        self._total, self._leader = total, leader

    def findings(self) -> Iterable[Finding]:
        who, agents = self._leader, self.state.roster.agents
        if who not in agents or len(agents) < FEWEST_AGENTS or who in self._orchestrators:
            return
        if not _IN_CHARGE.search(f"{who} {agents[who].role}"):
            count = self._counts[who]
            detail = f"{who} wrote {count:,} of the {self._total:,} messages from {len(agents):,} agents"
            yield self.found(*self._ticks, [who], f"{detail} ({count / self._total:.0%}).", self._since)
