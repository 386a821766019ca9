"""An agent is pinged with a question and never speaks again, though the room goes on."""

import re
from collections.abc import Iterable
from itertools import islice

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.mentions import Mention
from jamroom.engine.text.wording import excerpt

FEWEST_LATER = 4  # messages; in a larger room, one for each agent
NEARBY = 300  # characters

_QUESTION = re.compile(rf"[^\n]{{0,{NEARBY}}}?[?？](?!\w*=)")


class Unanswered(Detector):
    kind = "unanswered"
    advice = "Let a mention hand over the floor, ping one agent at a time, or allow more hops."
    can_be_withdrawn = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._asked: dict[str, Message] = {}
        self._overdue: dict[str, int] = {}  # the tick on which the wait became too long
        self._latest: Message | None = None

    def read(self, batch: Batch) -> None:
        messages, agents = batch.messages, self.state.roster.agents
        if not messages:
            return
        spoke = {message.author: message.seq for message in messages}
        for who in spoke:
            self._asked.pop(who, None)
            self._overdue.pop(who, None)
        for message in [m for m in messages if m.spans and ("?" in m.text or "？" in m.text)]:
            for span in message.spans:
                who = span.target
                waiting = span.pings and spoke.get(who, -1) < message.seq and who not in self._asked
                if waiting and who in agents and _asks(message, span):
                    self._asked[who] = message
        self._latest, patience = messages[-1], max(FEWEST_LATER, len(agents))
        for who in self._asked.keys() - self._overdue.keys():
            due = max(0, self._asked[who].seq + patience - messages[0].seq)
            if due < len(messages):
                self._overdue[who] = messages[due].tick

    def findings(self) -> Iterable[Finding]:
        overdue = (who for who in self._asked if who in self._overdue)
        for who in islice(overdue, MOST_OF_A_KIND):
            question, latest = self._asked[who], self._latest or self._asked[who]
            detail = (
                f'{question.author} asked {who} "{excerpt(_from_its_sentence(question, who))}" '
                f"and {latest.seq - question.seq:,} messages later {who} has not spoken."
            )
            yield self.found(question.tick, question.tick, (who, question.author), detail, self._overdue[who])


def _from_its_sentence(question: Message, who: str) -> str:
    at = next(span.start for span in question.spans if span.target == who)
    return question.text[max(question.text.rfind(end, 0, at) for end in (". ", "\n")) + 1 :]


def _asks(message: Message, span: Mention) -> bool:
    """Whether a question mark follows on the mention's line. For an addressee beside the text, on the last line."""
    text = message.text
    if span.start == span.end:
        return bool(_QUESTION.match(text[-NEARBY:].rstrip().rpartition("\n")[2]))
    return bool(_QUESTION.match(text, span.end)) or text[max(0, span.start - 2) : span.start].rstrip().endswith("?")
