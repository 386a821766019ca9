"""Messages and summaries on standard output."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache

from rich.console import Console
from rich.text import Text

from jamroom.engine.events import Event, Message
from jamroom.engine.harmony import GAUGES
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.roster import Roster
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.text.wording import counted
from jamroom.tui.text.colours import BOLD, ITALIC, PRINTED
from jamroom.tui.text.prose import body, hanging, hidden_line, tags
from jamroom.tui.text.safe import fitted, line, safe

LONGEST_NAME = 24
MOST_RECORDS = 12
LONGEST_WRAPPED = 20_000


@cache
def console() -> Console:
    """Piped output is never wrapped, so that a line can be searched for whole."""
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 1_000_000)


def width() -> int:
    return console().width


def emit(lines: Iterable[Text]) -> None:
    for text in lines:
        if console().is_terminal:
            console().print(text, soft_wrap=True)
        else:
            sys.stdout.write(text.plain.rstrip(" ") + "\n")


def message_record(message: Message) -> dict[str, object]:
    return {
        "seq": message.seq, "tick": message.tick, "author": message.author, "desk": message.desk,
        "text": message.text, "mentions": message.mentions, "kind": message.kind, "to": message.to,
    }  # fmt: skip


class ChatPrinter:
    def __init__(self, roster: Roster, last_tick: int, viewer: str | None = None) -> None:
        self._roster, self._viewer = roster, viewer
        self._tick_width = max(2, len(str(last_tick)))
        self._name_width = min(LONGEST_NAME, max(line(who).cell_len for who in roster.names))

    def event(self, event: Event) -> None:
        if isinstance(event, Message):
            self.message(event)
        elif caption := event.caption():
            self.aside(caption)

    def aside(self, words: str) -> None:
        emit([line((f"{' ' * self._tick_width} ── {words}", PRINTED.dim + ITALIC))])

    def message(self, message: Message) -> None:
        colours, roster = PRINTED, self._roster
        name = line(colours.name(message.author, roster), " (you)" if message.author == self._viewer else "")
        name = fitted(name, max(name.cell_len, self._name_width + (len(" (you)") if self._viewer else 0)))
        head = line((f"{message.tick:{self._tick_width}} ", colours.dim), name, "  ")
        if console().is_terminal and len(message.text) < LONGEST_WRAPPED:
            emit(
                hanging(
                    head,
                    line(tags(message, roster, colours), body(message, roster, colours, self._viewer)),
                    width(),
                )
            )
        else:
            text = safe(message.text).replace("\n", "\n" + " " * head.cell_len)
            sys.stdout.write(f"{head.plain}{tags(message, roster, colours).plain}{text}\n")


def print_view(log: Log, viewer: str, tick: int) -> None:
    state = log.state_at(tick)
    projection, printer = log.project(viewer, state), ChatPrinter(state.roster, tick, viewer)
    start = 0
    for seq in (*projection.visible.tolist(), state.messages):
        if start < seq and (hidden := projection.hidden(start, seq)):
            printer.aside(hidden_line(hidden))
        if seq < state.messages:
            printer.message(log.messages[seq])
        start = seq + 1


def summary_rows(summary: Summary) -> dict[str, Text]:
    colours, harmony = PRINTED, summary.harmony
    kind = summary.protocol if summary.format == "jamroom" else f"imported from {summary.format}"
    gauges = [f"{name} {getattr(harmony, field):.2f}" for name, field in GAUGES.items()]
    estimated = (
        " (estimated from the words)" if protocol_named(summary.protocol).estimates_stances else "",
        colours.dim,
    )
    rows = {
        "room": line((summary.room, BOLD), f" · {kind}", f" · seed {summary.seed}" if summary.seed is not None else ""),
        "length": line(f"{counted(summary.messages, 'message')}, on ticks 0 to {summary.ticks:,}"),
        "stop": line((summary.stop.reason, BOLD), f": {summary.stop.detail}")
        if summary.stop
        else line(("not recorded", colours.dim)),
        "harmony": line(
            " · ".join([*gauges, f"score {harmony.score:+,}"])
            if harmony.signal
            else ("no signal: nobody took a side", colours.dim),
            estimated if harmony.signal else "",
        ),
    }
    if summary.result and summary.format == "jamroom":
        rows["result"] = Text("\n").join(map(line, _result_lines(summary.result)))
    for seat, used in list(summary.usage.items())[:20]:
        cost = [counted(used.calls, "call"), f"{used.tokens_in:,} tokens in, {used.tokens_out:,} out"]
        cost += ([f"{used.millis / 1000:.1f} s"] if used.millis else []) + (
            [f"{used.failures} failed"] if used.failures else []
        )
        rows["usage"] = line(
            rows.get("usage", ""), Text("\n" if "usage" in rows else ""), f"{seat}: {' · '.join(cost)}"
        )
    return rows


def _result_lines(result: dict[str, object]) -> Iterator[str]:
    """Plain figures share the first line, and each record has one of its own."""
    records = {key: value if isinstance(value, list) else [value] for key, value in result.items()}
    records = {key: items for key, items in records.items() if items and isinstance(items[0], dict)}
    yield _plainly({key: value for key, value in result.items() if key not in records})
    for key, items in records.items():
        yield from (f"{key.replace('_', ' ')}: {_plainly(item)}" for item in items[:MOST_RECORDS])


def _plainly(value: object) -> str:
    match value:
        case bool() | None:
            return {True: "yes", False: "no", None: "none"}[value]
        case float():
            return f"{value:.2f}"
        case list() | tuple() if value and all(item in (-1, 0, 1) for item in value):
            return "".join(PRINTED.stance(item)[0] for item in value[:200]) + ("…" if len(value) > 200 else "")
        case list() | tuple():
            return ", ".join(map(_plainly, value)) or "none"
        case dict():
            return " · ".join(f"{key.replace('_', ' ')} {_plainly(item)}" for key, item in value.items())
    return str(value)


def print_summary(summary: Summary) -> None:
    colours = PRINTED
    for label, text in summary_rows(summary).items():
        emit(hanging(line((f"{label:<9}", colours.dim)), text, width()))
    emit([line(("findings ", colours.dim), f"{len(summary.findings) or 'none'}")])
    for finding in summary.findings:
        first, last = finding.ticks
        ticks = f"tick {first}" if first == last else f"ticks {first}–{last}"
        emit(
            [
                line(
                    (f"  ◆ {finding.kind}", colours.warn + BOLD),
                    (f" · {ticks} · {', '.join(finding.who)}", colours.dim),
                )
            ]
        )
        emit(hanging(line("    "), line(finding.detail), width()))
        emit(hanging(line(("    Try: ", colours.dim)), line(finding.advice), width()))
