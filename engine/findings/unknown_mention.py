"""An `@name` reaches nobody."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from jamroom.engine.core.errors import nearest
from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.mentions import Mention
from jamroom.engine.text.signals import is_pasted
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.engine.text.words import caseless

# Code pasted without a fence: `@app.route(`, `@scope/package`, `"@type":`, or a decorator above a definition.
_CODE = re.compile(
    r"[(/]| (?:decorator|annotation)\b|"
    r"[\"']\s?:|\.\w|[ \t\r]*\n\s*(?:@|def |async |class |public |private |protected |void )"
)
_A_HANDLE = re.compile(
    r"""(?:\b(?:follow|by|via|handle|account|user(?:name)?|twitter|instagram|tiktok|youtube|github)"""
    r"""(?: us| me)?(?: is| at| on)?:? \(?|["“]|^> .*)\Z""",
    re.IGNORECASE | re.MULTILINE,
)
# In a coding agent's chat, `@` attaches a file or picks a sub-agent.
_A_FILE = re.compile(r"@(?:[\w-]+\.\w{1,5}|(?:Make|Docker)file|README|LICENSE|agent-[a-z][\w-]+)")
LONG_TEXT, ITS_ENDS = 1500, 300  # characters


def _is_quoted(text: str, span: Mention) -> bool:
    """A file's name, or a handle on a page, in a quotation or deep in a long text, is aimed at nobody here."""
    is_buried = len(text) > LONG_TEXT and ITS_ENDS < span.start < len(text) - ITS_ENDS
    return (
        is_buried
        or bool(_A_FILE.fullmatch(text, span.start, span.end))
        or is_pasted(text)
        or bool(_A_HANDLE.search(text, max(0, span.start - 200), span.start))
    )


@dataclass(slots=True)
class _Name:
    written: str
    meant: str | None
    first: int
    last: int = 0
    count: int = 0
    who: dict[str, None] = field(default_factory=dict)


class UnknownMention(Detector):
    kind = "unknown_mention"
    advice = "List the exact handles in each agent's brief, or give the agent that name."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._names: dict[str, _Name] = {}

    def read(self, batch: Batch) -> None:
        for message, span in [(m, span) for m in batch.messages for span in m.spans if not span.target]:
            if not _CODE.match(message.text, span.end) and not _is_quoted(message.text, span):
                self._note(message, span)

    def _note(self, message: Message, span: Mention) -> None:
        written = excerpt(message.text[span.start : span.end])
        name = self._names.get(caseless(written))
        if name is None:
            if len(self._names) == MOST_OF_A_KIND:
                return
            name = self._names[caseless(written)] = _Name(
                written, self._nearest(written[1:], message.author), message.tick
            )
        name.last = message.tick
        name.count += 1
        name.who[message.author] = None

    def _nearest(self, word: str, author: str) -> str | None:
        roster = self.state.roster
        handles = {alias: who for who, name in roster.names.items() if who != author for alias in (name, who)}
        handles |= {desk: f"#{desk}" for desk in roster.desks if desk not in handles}
        close = nearest(word.lstrip("#"), handles)
        return close and handles[close]

    def findings(self) -> Iterable[Finding]:
        for name in self._names.values():
            times = f" {counted(name.count, 'time')}" if name.count > 1 else ""
            guess = f" Did you mean @{name.meant}?" if name.meant else ""
            detail = f"{named(name.who)} wrote {name.written}{times}, which reaches nobody.{guess}"
            yield self.found(name.first, name.last, name.who, detail, name.first)
