"""Findings about mentions: an `@name` that reaches nobody, and a question that gets no answer."""

import re
from collections.abc import Iterable
from itertools import islice

from jamroom.engine.core.errors import nearest
from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Episode, Finding
from jamroom.engine.state import State
from jamroom.engine.text.code import is_pasted, without_reasoning
from jamroom.engine.text.mentions import Mention
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import caseless

# Code pasted without a fence: `@app.route(`, `@scope/package`, `"@type":`, or a decorator above a definition.
_CODE = re.compile(
    r"[(/]| (?:decorator|annotation)\b|"
    r"[\"']\s?:|\.\w|[ \t\r]*\n\s*(?:@|def |async |class |public |private |protected |void )"
)
# What comes before a name that is being addressed. Elsewhere `@` may be a web handle, or mean "at".
_ADDRESSING = re.compile(
    r"(?:(?:^|[.!?,;—] |[。，！？]|</\w+>|\])[-*\d. ]*|(?:@[\w-]+|\b(?:ask\w*|tell|ping\w*|cc|hi|hey|hello"
    r"|thanks|thank you|please|to|for|with|and|or|in|let|can|could|will|would|should|need|think)):? \**)\Z",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTING = re.compile(r"""(?:["“]|^> .*)\Z""", re.MULTILINE)
# In a coding agent's chat, `@` attaches a file or picks a sub-agent. Before a figure or a time it means "at".
_NO_NAME = re.compile(
    r"@(?:\d\w*|(?i:noon|midday|midnight|dawn|dusk|night|home|work)"
    r"|[\w-]+\.\w{1,5}|(?:Make|Docker)file|README|LICENSE|agent-[a-z][\w-]+)"
)
LONG_TEXT, ITS_ENDS = 1500, 300  # characters

FEWEST_LATER = 4  # messages; in a larger room, one for each agent
NEARBY = 300  # characters

_QUESTION = re.compile(rf"[^\n]{{0,{NEARBY}}}?[?？](?!\w*=)")


def _spoken_mentions(message: Message) -> list[Mention]:
    """Those outside the model's reasoning."""
    text = without_reasoning(message.text)
    return [span for span in message.spans if span.start == span.end or text[span.start : span.end].strip()]


def _is_quoted(text: str, span: Mention) -> bool:
    """Whether it is a file's name or a time, or a handle on a web page, in a quotation or deep in a long text."""
    is_buried = len(text) > LONG_TEXT and ITS_ENDS < span.start < len(text) - ITS_ENDS
    return (
        is_buried
        or bool(_NO_NAME.fullmatch(text, span.start, span.end))
        or is_pasted(text)
        or bool(_QUOTING.search(text, max(0, span.start - 200), span.start))
    )


class UnknownMention(Detector):
    kind = "unknown_mention"
    advice = "List the exact handles in each agent's brief, or give the agent that name."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._names: dict[str, tuple[Episode, str | None]] = {}  # each with the handle that may have been meant

    def read(self, batch: Batch) -> None:
        for message in batch.messages:
            for span in _spoken_mentions(message) if not all(span.target for span in message.spans) else ():
                if not (span.target or _CODE.match(message.text, span.end) or _is_quoted(message.text, span)):
                    self._note(message, span)

    def _note(self, message: Message, span: Mention) -> None:
        written = excerpt(message.text[span.start : span.end])
        key = caseless(written)
        if key not in self._names and len(self._names) < MOST_OF_A_KIND:
            meant = self._nearest(written[1:], message.author)
            if meant or _ADDRESSING.search(message.text, max(0, span.start - 50), span.start):
                self._names[key] = Episode(sample=written), meant
        if key in self._names:
            self._names[key][0].add(message.tick, message.author, enough=1)

    def _nearest(self, word: str, author: str) -> str | None:
        roster = self.state.roster
        handles = {alias: who for who, name in roster.names.items() if who != author for alias in (name, who)}
        handles |= {desk: f"#{desk}" for desk in roster.desks if desk not in handles}
        close = nearest(word.lstrip("#"), handles)
        return close and handles[close]

    def findings(self) -> Iterable[Finding]:
        for uses, meant in self._names.values():
            guess = f" Did you mean @{meant}?" if meant else ""
            detail = f"{named(uses.who)} wrote {uses.sample}{uses.times}, which reaches nobody.{guess}"
            yield self.found_in(uses, detail)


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
            for span in _spoken_mentions(message):
                who = span.target
                waiting = span.pings and spoke.get(who, -1) < message.seq and who not in self._asked
                if waiting and who in agents and _asks(message, span):
                    self._asked[who] = message
        self._latest, allowed = messages[-1], max(FEWEST_LATER, len(agents))
        for who in self._asked.keys() - self._overdue.keys():
            due = max(0, self._asked[who].seq + allowed - messages[0].seq)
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
