"""Messages and summaries on standard output."""

import sys
from collections.abc import Iterable, Mapping
from functools import cache

from rich.console import Console
from rich.text import Text

from jamroom.engine.core.events import Event, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.log.header import OUR_FORMAT, RECORDING, origin_of
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.text.wording import counted
from jamroom.rooms.export.wording import outcome_of
from jamroom.tui.reports.why_hints import for_finding
from jamroom.tui.text.colours import BOLD, ITALIC, PRINTED
from jamroom.tui.text.prose import body, hanging, hidden_line, tags
from jamroom.tui.text.safe import fitted, line, safe

LONGEST_NAME = 24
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
    } | ({"cut": message.cut} if message.cut else {})  # fmt: skip


class ChatPrinter:
    def __init__(self, roster: Roster, last_tick: int, viewer: str | None = None) -> None:
        self._roster, self._viewer = roster, viewer
        self._tick_width = max(2, len(str(last_tick)))
        self._name_width = min(LONGEST_NAME, max(line(who).cell_len for who in roster.names))

    def event(self, event: Event, chat: int | None = None) -> None:
        if isinstance(event, Message):
            self.message(event, chat)
        elif caption := event.caption():
            self.aside(caption)

    def aside(self, words: str) -> None:
        emit([line((f"{' ' * self._tick_width} ── {words}", PRINTED.dim + ITALIC))])

    def message(self, message: Message, chat: int | None = None) -> None:
        colours, roster = PRINTED, self._roster
        name = line(colours.name(message.author, roster), " (you)" if message.author == self._viewer else "")
        name = fitted(name, max(name.cell_len, self._name_width + (len(" (you)") if self._viewer else 0)))
        head = line((f"{message.tick:{self._tick_width}} ", colours.dim), name, "  ")
        tagged = tags(message, roster, colours, chat=chat)
        if console().is_terminal and len(message.text) < LONGEST_WRAPPED:
            text = line(tagged, body(message, roster, colours, self._viewer))
            emit(hanging(head, text, width()))
        else:
            plain = safe(message.text).replace("\n", "\n" + " " * head.cell_len)
            sys.stdout.write(f"{head.plain}{tagged.plain}{plain}\n")


def print_view(log: Log, viewer: str, tick: int) -> None:
    state = log.state_at(tick)
    projection, printer = log.project(viewer, state), ChatPrinter(state.roster, tick, viewer)
    start = 0
    for seq in (*projection.visible.tolist(), state.messages):
        if start < seq and (hidden := projection.hidden(start, seq)):
            printer.aside(hidden_line(hidden))
            summary = projection.summary_for(start, seq)
            emit(line(("   ┆ ", PRINTED.dim), (each, ITALIC)) for each in summary.splitlines())
        if seq < state.messages:
            printer.message(projection.as_read(log.messages[seq]), log.chat_of(seq))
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
    if stop and chats and summary.format != RECORDING:  # a program stops once, however many it served
        rows["stop"] = line("the last chat ", rows["stop"])
    return rows | {label: Text("\n").join(map(line, lines)) for label, lines in outcome_of(summary).items()}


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


def print_rows(rows: Mapping[str, Text | str]) -> None:
    for label, text in rows.items():
        emit(hanging(line((f"{label:<9}", PRINTED.dim)), line(text), width()))


def print_summary(log: Log, source: list[str]) -> None:
    print_rows(summary_rows(log.summarise()))
    print_findings(log, source)


def print_findings(log: Log, source: list[str]) -> None:
    """`source` names the log in a command."""
    colours, findings, chats = PRINTED, log.findings, log.chats
    if log.went_wrong and (suspect := log.suspect):
        print_rows({"suspect": line((suspect.who, BOLD), f" at tick {suspect.tick:,}: {suspect.why}")})
    in_all = f" in all {chats:,} chats" if chats > 1 else ""
    emit([line(("findings ", colours.dim), f"{len(findings) or 'none'}{in_all}")])
    for finding in findings:
        first, last = finding.ticks
        ticks = f"tick {first}" if first == last else f"ticks {first}–{last}"
        ticks = f"chat {finding.chat:,} · {ticks}" if chats > 1 and finding.chat else ticks
        about = f" · {ticks} · {', '.join(finding.who)}"
        emit([line((f"  ◆ {finding.kind}", colours.warn + BOLD), (about, colours.dim))])
        emit(hanging(line("    "), line(finding.detail), width()))
        emit(hanging(line(("    Try: ", colours.dim)), line(finding.advice), width()))
        emit(for_finding(finding, log, source))
