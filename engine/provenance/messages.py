"""The messages found so far, indexed so that they can be found again in later requests."""

import re
from collections.abc import Callable

from jamroom.engine.core.events import Kind, ToolUse
from jamroom.engine.llm.content import Item, call_in_words, reads_as_error
from jamroom.engine.provenance.inferred import FRAMEWORK, InferredMessage, InferredTurn
from jamroom.engine.provenance.names import arguments_of
from jamroom.engine.provenance.quotes import HEAD, Quote, QuoteIndex, WordRun

RECENT = 64  # how many are looked through, of messages that say the same and of templates
MOST_AWAITED = 1024
SHORTEST_FIELD = 40  # characters of a JSON reply's field, for it to be recognised when it is passed on alone
FINAL_ANSWER = "Final Answer:"  # of a ReAct reply, only what follows this is passed on
CODE = re.compile(r"<code>|```py")

_STRING_ARGUMENT = re.compile(r"""\w\(\s*(?:\w+\s*=\s*)?("{3}|'{3}|"|')(.{16,4000}?)\1""", re.DOTALL)


class IdenticalMessages(list[InferredMessage]):
    """Messages that nothing in their text can tell apart."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class MessageIndex:
    def __init__(self, on_added: Callable[[InferredMessage], None]) -> None:
        self.all: list[InferredMessage] = []
        self.tick = 0
        self._on_added = on_added
        self.forget()

    def forget(self) -> None:
        """No message so far can be quoted any more."""
        self.awaited: dict[InferredMessage, None] = {}  # the tool calls that have no result yet
        self.by_run: dict[str, IdenticalMessages] = {}
        self.by_id: dict[tuple[str, str], IdenticalMessages] = {}  # a call by its id and run; a result by its id and ""
        self.templates: list[tuple[InferredMessage, list[str]]] = []  # people's messages, with a run for each line
        self.quotable = QuoteIndex()
        self._alternatives: dict[str, tuple[Item, InferredTurn]] = {}
        self._quoted: dict[int, list[IdenticalMessages]] = {}  # by an item's hash

    def quotes_in(self, words: WordRun) -> list[Quote]:
        """People's prompts often open alike, so one of theirs counts as cut short only where that is marked."""
        if not words.run:
            return [Quote(0, len(words.text), words.text)] if words.text in self.by_run else []
        quotes = []
        for quote in self.quotable.quotes_in(words):
            if not quote.kept and quote.run not in self.by_run:  # the program went on with another of several choices
                self.add_reply(*self._alternatives[quote.run])
            if (same := self.by_run.get(quote.run)) and (quote.marked or not isinstance(same[0].by, str)):
                quotes.append(quote)
        return quotes

    def calls_like(self, item: Item) -> IdenticalMessages:
        """Frameworks spell arguments anew, and some give a call a new id."""
        run = run_of(call_in_words(item.tool, item.text))
        if run in self._alternatives and run not in self.by_run:
            self.add_reply(*self._alternatives[run])
        known = self.by_id.get((item.id, run))
        return known or IdenticalMessages(each for each in self.by_run.get(run, ()) if each.reply_of)

    def replies_in(self, item: Item) -> list[InferredMessage]:
        """The models' replies that an item may hold."""
        if (key := hash(item)) not in self._quoted:
            is_call = item.role == "call"
            quotes = () if is_call else self.quotes_in(WordRun(item.text))
            self._quoted[key] = [self.calls_like(item)] if is_call else [self.by_run[quote.run] for quote in quotes]
        return [each for same in self._quoted[key] for each in same[-RECENT:] if each.reply_of]

    def add_reply(self, item: Item, turn: InferredTurn) -> InferredMessage:
        if item.role == "call":
            message = self.add_call(item, turn)
        elif item.role == "result":  # of a tool that the server ran
            return self.add_result(item, next((each for each in turn.replies if each.call_id == item.id), None))
        else:
            message = self.add(turn, item.text)
            parts = [found[2] for found in _STRING_ARGUMENT.finditer(item.text)] if CODE.search(item.text) else []
            parts += [item.text.rpartition(FINAL_ANSWER)[2]] if FINAL_ANSWER in item.text else []
            fields = arguments_of(item.text).values() if item.text.startswith("{") else ()
            parts += [value for value in fields if type(value) is str and len(value) >= SHORTEST_FIELD]
            self._index_parts(message, parts)
        turn.replies.append(message)
        return message

    def add_alternative(self, item: Item, turn: InferredTurn) -> None:
        """It becomes a message only if a later request holds it."""
        run = WordRun(call_in_words(item.tool, item.text) if item.role == "call" else item.text).run
        if run and run not in self.by_run and run not in self._alternatives:
            self._alternatives[run] = item, turn
            self.quotable.add(run)

    def add_call(self, item: Item, by: InferredTurn | str) -> InferredMessage:
        message = self.add(by, call_in_words(item.tool, item.text), "tool", ToolUse(item.tool))
        message.arguments, message.call_id = item.text, item.id
        self.by_id.setdefault((item.id, run_of(message.text)), IdenticalMessages()).append(message)
        self.awaited[message] = None
        if len(self.awaited) > MOST_AWAITED:
            del self.awaited[next(iter(self.awaited))]
        # Another agent may be shown only the arguments, or be asked with one of them.
        values = list(arguments_of(item.text).values())
        parts = [value for value in values if type(value) is str and " " in value.strip()]
        self._index_parts(message, parts + ([item.text] if len(run_of(item.text)) >= HEAD else []))
        message.has_parts = len(values) > 1
        return message

    def add_result(self, item: Item, call: InferredMessage | None) -> InferredMessage:
        tool = call.tool.name if call and call.tool else item.tool
        use = ToolUse(tool, failed=item.failed or reads_as_error(item.text), result=True)
        message = self.add(call.by if call else FRAMEWORK, item.text, "tool", use)
        if call:
            self.awaited.pop(call, None)
        self.by_id.setdefault((item.id, ""), IdenticalMessages()).append(message)
        return message

    def add(
        self, by: InferredTurn | str, text: str, kind: Kind = "message", tool: ToolUse | None = None
    ) -> InferredMessage:
        message = InferredMessage(len(self.all), self.tick, by, text, kind, tool)
        self.all.append(message)
        words = WordRun(text)
        self._index(words.run or words.text, message, quotable=bool(words.run))
        if isinstance(by, str) and kind == "message" and len(lines := list(filter(None, words.line_runs))) > 1:
            self.templates.append((message, lines))
        self._on_added(message)
        return message

    def _index_parts(self, message: InferredMessage, parts: list[str]) -> None:
        for run in dict.fromkeys(WordRun(part).run for part in parts):
            if run and message not in self.by_run.get(run, [])[-1:]:
                message.has_parts = True
                self._index(run, message)

    def _index(self, run: str, message: InferredMessage, quotable: bool = True) -> None:
        if quotable and run not in self.by_run and run not in self._alternatives:
            self.quotable.add(run)
        self.by_run.setdefault(run, IdenticalMessages()).append(message)


def run_of(text: str) -> str:
    words = WordRun(text)
    return words.run or words.text
