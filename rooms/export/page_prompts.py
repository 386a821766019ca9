"""What each call was sent, for the page. A line is stored once, however many requests hold it."""

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Event, Exchange
from jamroom.engine.llm.content import Item, call_in_words
from jamroom.engine.llm.request import Request
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt

MOST_READ = 200_000_000  # characters of requests, which together grow with the square of a chat

Line = tuple[str, str]  # its role, and its text


def has_prompt(event: Event) -> bool:
    return type(event) is Exchange and bool(event.wire or event.prompt)


def prompts_of(log: Log) -> dict[str, object]:
    """A call's `runs` are ranges of `lines`, or null if its request is left out."""
    numbers: dict[Line, int] = {}
    calls, read = [], 0
    for call in log.between(0, log.ticks):
        if type(call) is not Exchange or not has_prompt(call):
            continue
        about, system, chat = "", "", None
        lines: list[Line] | None = list(call.prompt)
        if call.wire and (number := log.calls.at(call.tick)) is not None:
            chat = log.calls.chat_of_call(number)
            try:
                if read > MOST_READ:
                    raise BadInput(f"This request is left out for size. Use jamroom show --prompt {call.tick}.")
                request, read = log.calls.request(number), read + len(log.calls.request_text(number))
                about, lines, system = _settings(request), list(map(_line, request.items)), request.system_prompt
            except BadInput as error:
                about, lines = error.cause, None
        runs = None if lines is None else _as_runs([numbers.setdefault(line, len(numbers)) for line in lines])
        calls.append({
            "tick": call.tick, "seat": call.seat, "about": about, "error": call.error, "runs": runs,
            "system": numbers.setdefault(("system", system), len(numbers)), "chat": chat,
        })  # fmt: skip
    chats = log.calls.chats_of_messages if log.records.requests and log.calls.chats > 1 else []
    return {"lines": list(numbers), "calls": calls, "recorded": log.records.requests, "message_chats": chats}


def _settings(request: Request) -> str:
    settings = (f"{key} {excerpt(str(value), 60)}" for key, value in request.settings.items())
    return " · ".join([request.kind, *settings, f"tools: {', '.join(request.tools) or 'none'}"])


def _line(item: Item) -> Line:
    text = call_in_words(item.tool, item.text) if item.role == "call" else item.text
    return " ".join(filter(None, [item.role, item.name])), text


def _as_runs(numbers: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number:
            runs[-1][1] += 1
        else:
            runs.append([number, number + 1])
    return runs
