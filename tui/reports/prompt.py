"""A recorded request, line by line, with what changed since the last call of its thread."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import msgspec
from rich.cells import chop_cells
from rich.style import Style
from rich.text import Text

from jamroom.engine.findings.finding import Finding
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.content import Item, as_json
from jamroom.engine.llm.request import Request
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.tui.text.colours import BOLD, REVERSE, Colours
from jamroom.tui.text.prose import LazyLine, hanging
from jamroom.tui.text.safe import line, safe

LABEL_WIDTH = 12
MOST_GROWN = 8
LINES_ABOVE = 6  # that stay in sight above a marked place
LONGEST_LEAD = 400  # characters of a marked stretch that may come before its finding
_QUOTE = re.compile(r'"([^"]*)"')


class Mark(NamedTuple):
    """A stretch to highlight, in one of the request's items or in a tool's definition."""

    in_a_tool: bool
    number: int
    start: int
    end: int
    finding: Finding | None = None


class RequestPage:
    """Lines are styled only when they are asked for, since a request may have tens of thousands."""

    def __init__(self, request: Request, width: int, colours: Colours, marks: Sequence[Mark] = ()) -> None:
        self.lines: list[Text | LazyLine] = []
        self.first_marked: int | None = None  # the line to scroll to
        self._request, self._width, self._colours, self._marks = request, width, colours, marks

    @classmethod
    def of_call(
        cls, call: Call, width: int, colours: Colours, findings: Sequence[Finding] = (), search_text: str = ""
    ) -> "RequestPage":
        """The spans of `findings` are highlighted, or else the places that say `search_text`."""
        spans = call.spans if findings else []
        located = [(each, spans[each.span]) for each in findings if each.span is not None and each.span < len(spans)]
        marks = [
            Mark(span.role == "tool", *span.position, span.position[1] + span.saved.size, finding)
            for finding, span in located
        ]
        page = cls(call.request, width, colours, marks or list(_matches(call.request, search_text)))
        page.lines.append(line((call.agent, BOLD), f" · tick {call.tick:,}"))
        for finding in findings:
            if all(mark.finding is not finding for mark in marks):
                page._add_finding(finding)
        return page.compared_with(_earlier_call(call))

    def compared_with(self, earlier: Call | None) -> "RequestPage":
        request, colours = self._request, self._colours
        settings = [f"{key} {_brief(value)}" for key, value in request.settings.items()]
        self._add("request", " · ".join([request.kind, *settings]))
        self._add("tools", ", ".join(request.tools) or "none")
        before = earlier.request if earlier else request
        new, gone = _difference(request, before), _difference(before, request)
        grown = [request.items[number].text for number in sorted(new)[:MOST_GROWN]]  # some frameworks join messages
        gone = {number for number in gone if not any(text.startswith(before.items[number].text) for text in grown)}
        if earlier:
            changes = "; ".join(_changes(request, before, len(new), len(gone))) or "nothing"
            self._add("changed", f"since tick {earlier.tick:,}: {changes}")
        if request.earlier:
            self._add("earlier", f"the server held the first {len(request.earlier):,}, from earlier calls")
        marks: dict[tuple[bool, int], list[Mark]] = {}
        for mark in self._marks:
            marks.setdefault((mark.in_a_tool, mark.number), []).append(mark)
        for number, definition in enumerate(request.tools.values()):
            if (True, number) in marks:
                self._add_item("tool", "", as_json(definition), False, marks[True, number])
        for number, item in enumerate(request.items):
            self._add_item(item.role, _about(item), item.text, number in new, marks.get((False, number), []))
        for item in (before.items[number] for number in sorted(gone)):
            head = line(("- ", colours.warn), (f"{item.role:<{LABEL_WIDTH}}", colours.dim))
            words = line((f"no longer sent: {excerpt(item.text[:1000], 200)}", colours.dim))
            self.lines += [line(), *hanging(head, words, self._width)]
        return self

    def _add(self, label: str, words: str, style: Style | str = "") -> None:
        head = line((f"  {label:<{LABEL_WIDTH}}", style or self._colours.dim))
        self.lines += hanging(head, line((words, style)), self._width)

    def _add_finding(self, finding: Finding) -> None:
        self.lines.append(line())
        self._add("◆ finding", f"{finding.kind}: {finding.detail}", self._colours.warn)
        self._add("  try", finding.advice, self._colours.dim)
        self.lines.append(line())

    def _add_item(self, role: str, about: str, text: str, is_new: bool, marks: list[Mark]) -> None:
        """A finding's span has a line in the margin. The finding itself follows the words that it is about."""
        colours, text = self._colours, safe(about + text)
        marks = [mark._replace(start=len(about) + mark.start, end=len(about) + mark.end) for mark in marks]
        focused = [_quoted_in(text, mark) or mark for mark in marks]
        head = ("+ " if is_new else "  ", colours.accent), (f"{role:<{LABEL_WIDTH - 1}}", colours.dim)

        def styled(start: int, end: int) -> Text:
            row = Text(text[start:end].replace("\t", " "), end="")
            row.stylize(colours.dim + BOLD, 0, max(0, len(about) - start))
            for mark in focused:
                if mark.start < end and mark.end > start:
                    row.stylize(colours.warn + REVERSE, max(0, mark.start - start), mark.end - start)
            is_in_span = any(mark.finding and mark.start <= end and mark.end > start for mark in marks)
            edge = ("▌" if is_in_span else " ", colours.warn)
            return line(*((" " * (LABEL_WIDTH + 1),) if start else head), edge, row)

        self.lines.append(line())
        waiting = [mark for mark in focused if mark.finding]
        for start, end in _rows(text, max(2, self._width - LABEL_WIDTH - 2)):
            if self.first_marked is None and any(mark.start <= end for mark in focused):
                self.first_marked = max(0, len(self.lines) - LINES_ABOVE)
            self.lines.append(partial(styled, start, end))
            for mark in [mark for mark in waiting if min(mark.end, mark.start + LONGEST_LEAD, len(text)) <= end]:
                waiting.remove(mark)
                assert mark.finding
                self._add_finding(mark.finding)


def _quoted_in(text: str, mark: Mark) -> Mark | None:
    """A span can be a whole system prompt, so the mark is narrowed to the words that its finding quotes."""
    for quote in _QUOTE.findall(mark.finding.detail if mark.finding else ""):
        pattern = r"\s+".join(map(re.escape, quote.strip("…").split()))
        if pattern and (found := re.compile(pattern).search(text, mark.start, mark.end)):
            return mark._replace(start=found.start(), end=found.end())
    return None


def call_lines(calls: RecordedCalls, number: int, width: int, colours: Colours) -> Iterator[Text]:
    lines = RequestPage.of_call(calls[number], width, colours).lines
    return (each if isinstance(each, Text) else each() for each in lines)


def _earlier_call(call: Call) -> Call | None:
    """A call that begins a thread is compared with its agent's last in the same chat."""
    if call.previous or not call.chat:
        return call.previous
    earlier = (call.calls[number] for number in reversed(range(call.number)))
    return next((each for each in earlier if each.agent == call.agent and each.chat == call.chat), None)


def _matches(request: Request, text: str) -> Iterator[Mark]:
    if not text:
        return
    says = re.compile(re.escape(text), re.IGNORECASE).finditer
    for number, definition in enumerate(request.tools.values()):
        yield from (Mark(True, number, *found.span()) for found in says(as_json(definition)))
    for number, item in enumerate(request.items):
        yield from (Mark(False, number, *found.span()) for found in says(item.text))


def _rows(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Where each wrapped line starts and ends. Rich's wrapping would take seconds for a long request."""
    start = 0
    for paragraph in text.split("\n"):
        end = start + len(paragraph)
        while True:
            piece = text[start : min(end, start + width)]
            cut = start + len(piece if piece.isascii() else chop_cells(piece, width)[0] or piece[0])
            if cut >= end:
                break
            cut = text.rfind(" ", start, cut) + 1 or cut
            yield start, cut
            start = cut
        yield start, end
        start = end + 1


def _about(item: Item) -> str:
    return "".join(f"{word} " for word in (item.name, item.tool) if word)


def _brief(value: object) -> str:
    return excerpt(value if isinstance(value, str) else msgspec.json.encode(value).decode(), 80)


def _difference(request: Request, other: Request) -> set[int]:
    """The places of the items that only `request` has."""
    left = Counter((item.role, item.tool, item.text) for item in other.items)
    places = set()
    for place, item in enumerate(request.items):
        left[item.role, item.tool, item.text] -= 1
        if left[item.role, item.tool, item.text] < 0:
            places.add(place)
    return places


def _changes(request: Request, before: Request, new: int, gone: int) -> Iterator[str]:
    if new:
        yield f"{counted(new, 'new line')} (+)"
    if gone:
        yield f"{counted(gone, 'line')} gone (-)"
    if tools := [name for name in request.tools if name not in before.tools]:
        yield f"now offered {named(tools)}"
    if tools := [name for name in before.tools if name not in request.tools]:
        yield f"no longer offered {named(tools)}"
    now, was = request.settings, before.settings
    if keys := [key for key in now | was if now.get(key) != was.get(key)]:
        yield named(keys)
