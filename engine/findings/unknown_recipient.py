"""A handoff, a delegation or a selector names nobody who exists."""

import re
from collections.abc import Iterable

from jamroom.engine.core.errors import nearest
from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named

# How frameworks answer such a call.
_NOBODY = re.compile(
    r"(?:co-?worker|agent|transfer_\w+|handoff\w*|recipient|teammate)\b[^\n]{0,80}?"
    r"\b(?:not found|not a valid|does not exist|not available|is unknown)"
    r"|\b(?:unknown|no such|invalid) (?:agent|co-?worker|recipient|tool)",
    re.IGNORECASE,
)
SHORT_ANSWER = 160  # characters; a coworker's real answer may speak of anything


def names_nobody(result: Message) -> bool:
    is_a_result = bool(result.tool and result.tool.result)
    return (
        is_a_result and (result.failed or len(result.text) < SHORT_ANSWER) and bool(_NOBODY.search(result.text, 0, 300))
    )


class UnknownRecipient(Detector):
    kind = "unknown_recipient"
    advice = "List the exact names that can be handed to, and refuse any other with that list."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._asked: dict[str, Message] = {}  # each agent's handoff that has no result yet
        self._strays: dict[str, list[Message]] = {}  # by author, the first few and the last
        self._counts: dict[str, int] = {}
        self._noticed: dict[str, int] = {}

    def read(self, batch: Batch) -> None:
        for message in batch.messages if batch.routes or self._asked else ():
            if message.route and message.route.unknown:
                self._note(message, message.tick)
            elif message.route and message.tool:
                self._asked[message.author] = message
            elif (asked := self._asked.pop(message.author, None)) and names_nobody(message):
                self._note(asked, message.tick)

    def _note(self, message: Message, tick: int) -> None:
        who = message.author
        if who in self._strays or len(self._strays) < MOST_OF_A_KIND:
            self._strays[who] = [*self._strays.get(who, [])[:3], message]
            self._counts[who] = self._counts.get(who, 0) + 1
            self._noticed.setdefault(who, tick)

    def findings(self) -> Iterable[Finding]:
        for who, strays in self._strays.items():
            names = list(dict.fromkeys(message.route.to for message in strays if message.route))
            times = f" {self._counts[who]:,} times" if self._counts[who] > 1 else ""
            meant = nearest(names[0], (agent for agent in self.state.roster.agents if agent != who))
            guess = f" Did it mean {meant}?" if meant else ""
            quoted = named([f'"{excerpt(name)}"' for name in names])
            detail = f"{who} chose a name that nobody has{times}: {quoted}.{guess}"
            yield self.found(strays[0].tick, strays[-1].tick, [who], detail, self._noticed[who])
