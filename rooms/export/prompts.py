"""What each call was sent, for the page. A line is kept once, however many requests hold it."""

from collections.abc import Iterator

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Exchange
from jamroom.engine.llm.content import call_in_words
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt

MOST_READ = 200_000_000  # characters of requests, which together grow with the square of a chat

Line = tuple[str, str]  # its role, and its text


def prompts_of(log: Log) -> dict[str, object]:
    """A call's `runs` are places in `lines`, from the first to one past the last. They are null if it is left out."""
    places: dict[Line, int] = {}
    calls = []
    for exchange, about, lines in _calls(log):
        runs: list[list[int]] = []
        for place in (places.setdefault(line, len(places)) for line in lines or ()):
            if runs and runs[-1][1] == place:
                runs[-1][1] += 1
            else:
                runs.append([place, place + 1])
        answered = not exchange.error or bool(exchange.wire and exchange.wire.said)
        calls.append({
            "tick": exchange.tick, "seat": exchange.seat, "about": about, "answered": answered,
            "runs": None if lines is None else runs,
        })  # fmt: skip
    return {"lines": list(places), "calls": calls}


def _calls(log: Log) -> Iterator[tuple[Exchange, str, list[Line] | None]]:
    if not log.records.requests:
        exchanges = (event for event in log.between(0, log.ticks) if type(event) is Exchange and event.prompt)
        yield from ((exchange, "", list(exchange.prompt)) for exchange in exchanges)
        return
    read = 0
    for number, exchange in enumerate(log.calls.exchanges):
        if read > MOST_READ:
            yield exchange, f"It is left out for size. Use jamroom show --prompt {exchange.tick}.", None
            continue
        try:
            request, read = log.calls.request(number), read + len(log.calls.request_text(number))
        except BadInput as error:
            yield exchange, error.cause, None
            continue
        about = [request.kind, *(f"{key} {excerpt(str(value), 60)}" for key, value in request.settings.items())]
        lines = [
            (
                " ".join(filter(None, [item.role, item.name])),
                call_in_words(item.tool, item.text) if item.role == "call" else item.text,
            )
            for item in request.items
        ]
        yield exchange, " · ".join([*about, f"tools: {', '.join(request.tools) or 'none'}"]), lines
