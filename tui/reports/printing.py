"""Messages and summaries on standard output."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from rich.console import Console
from rich.text import Text

from jamroom.engine.events import Event, Message
from jamroom.engine.log.log import Log
from jamroom.engine.log.records import OUR_FORMAT, origin_of
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.roster import Roster
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.spec import STAGED
from jamroom.engine.state import Usage
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.tui.text.colours import BOLD, ITALIC, PRINTED
from jamroom.tui.text.prose import body, hanging, hidden_line, tags
from jamroom.tui.text.safe import fitted, line, safe

LONGEST_NAME = 24
MOST_RECORDS = 12
MOST_LINES = 20
STAGE_FIGURES = 6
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
            printer.message(projection.as_read(log.messages[seq]))
        start = seq + 1


def summary_rows(summary: Summary) -> dict[str, Text]:
    colours, ours = PRINTED, summary.format == OUR_FORMAT
    kind = summary.protocol if ours else origin_of(summary.format)
    seed = "" if summary.seed is None else f" · seed {summary.seed}"
    stop, chats = summary.stop, f" in {summary.chats:,} chats" if summary.chats > 1 else ""
    rows = {
        "room": line((summary.room, BOLD), f" · {kind}", seed),
        "length": line(f"{counted(summary.messages, 'message')}{chats}, on ticks 0 to {summary.ticks:,}"),
        "stop": line((stop.reason, BOLD), f": {stop.detail}") if stop else line(("not recorded", colours.dim)),
        "harmony": _harmony(summary),
    }
    result = dict(summary.result) if ours else {}
    facts, stages = result.pop("facts", None), result.pop("stages", [])
    staged = summary.protocol == STAGED
    listed = {
        "stages": _stage_lines(stages) if staged else (),
        "result": _result_lines(result) if result and not staged else (),
        "facts": _fact_lines(facts or []),
        "given": _given_lines(summary.result.get("given")),
        "silent": [f"{named(summary.silent)} never spoke"] if summary.silent else (),
        "unsaid": [f"{who}: {excerpt(text, 100)}" for who, lines in summary.unsaid.items() for text in lines],
        "usage": [f"{seat}: {_cost(used)}" for seat, used in summary.usage.items()],
    }
    for label, each in listed.items():
        if lines := list(each):
            more = [f"and {len(lines) - MOST_LINES:,} more; see --json"] if len(lines) > MOST_LINES else []
            rows[label] = Text("\n").join(map(line, [*lines[:MOST_LINES], *more]))
    return rows


def _harmony(summary: Summary) -> Text:
    harmony = summary.harmony
    figures = [f"{name} {value:.2f}" for name, value in harmony.with_signal().items()]
    if harmony.signal:
        figures.append(f"score {harmony.score:+,}")
    read = ""
    protocols = [stage["protocol"] for stage in summary.result.get("stages", ())] or [summary.protocol]
    if all(protocol_named(protocol).reads_words for protocol in protocols) and "decision" not in summary.result:
        read = f"(estimated from the words: {harmony.sided:,} of {counted(summary.messages, 'message')} took a side)"
    return line(" · ".join(figures) or "no signal", " ", (read, PRINTED.dim))


def _stage_lines(stages: list[dict[str, Any]]) -> Iterator[str]:
    """The first few plain figures of each. --json has them all."""
    for stage in stages:
        (first, last), stop = stage["ticks"], stage["stop"]
        yield f"{stage['name']} · {stage['protocol']} · ticks {first:,}–{last:,} · {stop['reason'] if stop else 'open'}"
        plain = [(key, value) for key, value in stage["result"].items() if not isinstance(value, list | tuple | dict)]
        yield f"  {_plainly(dict(plain[:STAGE_FIGURES]))}"


def _fact_lines(facts: list[dict[str, Any]]) -> Iterator[str]:
    """Those that reached the fewest come first."""
    for fact in sorted(facts, key=lambda fact: len(fact["seen_by"])):
        said = "never said" if fact["said"] is None else f"said at {fact['said']:,}"
        known = counted(len(seen_by), "agent") if len(seen_by := fact["seen_by"]) > 3 else named(seen_by) or "no agent"
        yield f"{fact['id']}: {said}; known to {known}"


def _given_lines(given: Any) -> Iterator[str]:
    """A table of what each agent of a recording had of the others' messages."""
    names = max((len(row["agent"]) for row in given or ()), default=0)
    for row in given or ():
        lacked = {"cut short": len(row["cut_short"]), "not sent": len(row["not_sent"])}
        lacked["not recorded"] = len(row.get("not_recorded", ()))
        total = row["given"] + sum(lacked.values())
        missing = "".join(f" · {count:,} {how}" for how, count in lacked.items() if count)
        yield f"{row['agent']:<{names}}  {row['given']:,} of {counted(total, 'message')} from others{missing}"


def _cost(used: Usage) -> str:
    parts = [counted(used.calls, "call"), f"{used.tokens_in:,} tokens in, {used.tokens_out:,} out"]
    if used.millis >= 50:
        parts.append(f"{used.millis / 1000:.1f} s")
    if used.failures:
        parts.append(f"{used.failures} failed")
    return " · ".join(parts)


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
    if suspect := summary.suspect:
        why = line((suspect.who, BOLD), f" at tick {suspect.tick:,}, if the outcome was wrong: {suspect.why}")
        emit(hanging(line(("suspect  ", colours.dim)), why, width()))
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
