"""A recorded request, line by line, with what changed since the last call of its thread."""

from collections import Counter
from collections.abc import Iterator

import msgspec
from rich.text import Text

from jamroom.engine.llm.content import Item
from jamroom.engine.llm.request import Request
from jamroom.engine.log.call import Call
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line, safe

LABEL_WIDTH = 12


def call_lines(calls: RecordedCalls, number: int, width: int, colours: Colours) -> Iterator[Text]:
    exchange = calls.exchanges[number]
    yield line((exchange.seat, BOLD), f" · tick {exchange.tick:,}")
    yield from request_lines(calls.request(number), calls, _compared_with(calls[number]), width, colours)


def _compared_with(call: Call) -> int | None:
    """A call that begins a thread is compared with its agent's last in the same chat."""
    if call.previous:
        return call.previous.number
    earlier = (call.calls[number] for number in reversed(range(call.number)))
    return next(
        (each.number for each in earlier if each.agent == call.agent and each.chat == call.chat and each.chat), None
    )


def request_lines(
    request: Request, calls: RecordedCalls, last: int | None, width: int, colours: Colours
) -> Iterator[Text]:
    """`last` is the number of the call to compare it with."""

    def row(label: str, text: Text, mark: Text | str = "  ") -> list[Text]:
        return list(hanging(line(mark, (f"{label:<{LABEL_WIDTH}}", colours.dim)), text, width))

    settings = [f"{key} {_brief(value)}" for key, value in request.settings.items()]
    yield from row("request", line(" · ".join([request.kind, *settings])))
    yield from row("tools", line(", ".join(request.tools) or "none"))
    before = None if last is None else calls.request(last)
    new, gone = _difference(request, before or request), _difference(before or request, request)
    if before and last is not None:
        changes = "; ".join(_changes(request, before, len(new), len(gone))) or "nothing"
        yield from row("changed", line(f"since tick {calls.exchanges[last].tick:,}: {changes}"))
    if request.earlier:
        yield from row("earlier", line(f"the server held the first {len(request.earlier):,}, from earlier calls"))
    for place, item in enumerate(request.items):
        yield line()
        yield from row(item.role, _words(item, colours), line(("+ ", colours.accent)) if place in new else "  ")
    for item in [before.items[place] for place in sorted(gone)] if before else ():
        yield line()
        yield from row(
            item.role, line((f"no longer sent: {excerpt(item.text, 200)}", colours.dim)), line(("- ", colours.warn))
        )


def _words(item: Item, colours: Colours) -> Text:
    about = " ".join(filter(None, (item.name, item.tool)))
    return Text.assemble(line((f"{about} ", colours.dim + BOLD)) if about else "", safe(item.text))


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
