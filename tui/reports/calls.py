"""The calls of a run as a tree or a sorted table, and their totals by agent and by chat."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from jamroom.engine.llm.call import PARTS
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.rooms.experiments.costs import CallRow, CallTotals, call_rows, grouped
from jamroom.tui.reports.printing import emit, print_findings, print_rows, summary_rows, width
from jamroom.tui.text.colours import BOLD, PRINTED
from jamroom.tui.text.context_bar import UNKNOWN, context_bar, count_or_dash, dollars, part_marks
from jamroom.tui.text.safe import fitted, line, safe_line, shorten_middle

BAR_CELLS = 12
LONGEST_NAME = 28
LONGEST_REPLY = 70
DEEPEST = 8  # levels of the tree that are indented
LOSSES = ("cut_short", "dropped", "summarised", "not_recorded")
FIGURES = ("in", "cached", "out", "cost", "time")

Cells = list[str | Text]


def print_program_report(log: Log, source: list[str]) -> None:
    """What `report` says of a recording or a trace: its totals, its findings, and then each agent."""
    summary, rows = log.summary, call_rows(log)
    if log.calls.chats > 1 or any(row.parent for row in rows):  # there, most messages are not sent by design
        given = [row for row in summary.result.get("given", ()) if any(map(row.get, LOSSES))]
        summary = replace(summary, result={"given": given})
    usual = summary_rows(summary)
    print_rows({"room": usual["room"], **overview(log, rows), "stop": usual["stop"]})
    print_findings(log, source)
    emit([line(), *totals_table(rows, "agent", width(), {}), line()])
    if log.calls.chats > 1 and summary.chats == 1:  # a file of separate runs gets a row for each anyway
        emit([*totals_table(rows, "chat", width(), chat_titles(log)), line()])
    print_rows({label: text for label, text in usual.items() if label == "given"})
    print_rows({"next": "`jamroom calls` lists each call, and `jamroom replay` steps through them."})


def call_table(log: Log, rows: Sequence[CallRow], width: int, as_tree: bool) -> Iterator[Text]:
    """As a tree, each chat has a heading and each sub-agent's thread is under the call that began it."""
    chats = _by_chat(rows)
    has_chats, titles = len(chats) > 1, chat_titles(log)
    listed = [each for own in chats.values() for each in _tree(own)] if as_tree else [("", row) for row in rows]
    largest = max((row.tokens_in or 0 for row in rows), default=0)
    with_chat = has_chats and not as_tree
    table: list[Cells] = [["tick", "agent", "model", *["chat"] * with_chat, *FIGURES, "request"]]
    for branch, row in listed:
        name = PRINTED.name(row.agent, log.head.roster)
        cells = max(1, round(BAR_CELLS * row.tokens_in / largest)) if row.tokens_in else BAR_CELLS
        table.append([
            str(row.tick), line((branch, PRINTED.faint), (shorten_middle(name[0], LONGEST_NAME), name[1])),
            line((shorten_middle(row.model or UNKNOWN, LONGEST_NAME), PRINTED.dim)),
            *[count_or_dash(row.chat)] * with_chat, *_figures(row),
            context_bar(list(row.parts.values()), cells, PRINTED) if row.parts else "",
        ])  # fmt: skip
    heading, *lines = _aligned(table, left={"agent", "model", "request"}, width=width)
    yield heading
    chat: int | None = 0
    for (_, row), text in zip(listed, lines, strict=True):
        if as_tree and has_chats and row.chat != chat:
            chat = row.chat
            title = line((f"chat {chat:,}" if chat else "in no one chat", BOLD), f"  {titles.get(chat, '')}")
            yield from (line(), fitted(title, min(width, title.cell_len)))
        room = min(LONGEST_REPLY, width - text.cell_len - 2)
        yield line(text, "  ", fitted(_outcome(log, row), room)) if room >= 12 else text
    marks = (line(mark, f" {part}  ") for mark, part in zip(part_marks(PRINTED), PARTS, strict=True))
    if any(row.parts for row in rows):
        yield from (line(), line(("request: ", PRINTED.dim), *marks))


def _by_chat(rows: Sequence[CallRow]) -> dict[int | None, list[CallRow]]:
    return grouped(sorted(rows, key=lambda row: (row.chat is None, row.chat)), lambda row: row.chat)


def _tree(rows: Sequence[CallRow]) -> Iterator[tuple[str, CallRow]]:
    """Each row with the lines that lead to it. A loop and not a recursion, since handoffs can nest without limit."""
    ticks = {row.tick for row in rows}
    children = grouped(rows, lambda row: row.parent if row.parent in ticks and row.parent != row.tick else None)
    stack = [(0, "", row) for row in reversed(children.get(None, []))]
    while stack:
        depth, mark, row = stack.pop()
        yield "│ " * (min(depth, DEEPEST) - 1) + mark, row
        for thread in reversed(grouped(children.pop(row.tick, []), lambda child: child.thread).values()):
            stack += [(depth + 1, "│ " if at else "├ ", child) for at, child in reversed(list(enumerate(thread)))]


def _outcome(log: Log, row: CallRow) -> Text:
    number = log.calls.at(row.tick) if log.records.requests else None
    if number is None:
        return line()
    call = log.calls[number]
    if call.exchange.error:
        return line((f"failed: {excerpt(call.exchange.error, LONGEST_REPLY)}", PRINTED.bad))
    said = [log.messages[seq].text[:200] for seq in call.replies[-1:] if seq < len(log.messages)]
    return line((excerpt("".join(said), LONGEST_REPLY), PRINTED.dim))


def chat_titles(log: Log) -> dict[int | None, str]:
    """The first thing that a person said in each chat."""
    titles: dict[int | None, str] = {}
    if log.records.requests and log.calls.chats > 1:
        for seq, chat in enumerate(log.calls.chats_of_messages):
            if chat and chat not in titles and (first := log.messages[seq]).author not in log.head.roster.agents:
                titles[chat] = excerpt(first.text, LONGEST_REPLY)
    return titles


def totals_table(rows: Sequence[CallRow], by: str, width: int, titles: dict[int | None, str]) -> list[Text]:
    """`by` is "agent" or "chat"."""
    table: list[Cells] = [[by, "calls", "threads", *FIGURES, ""]]
    for key, own in (grouped(rows, lambda row: row.agent) if by == "agent" else _by_chat(rows)).items():
        label = shorten_middle(str(key or "none"), LONGEST_NAME)
        threads, title = len({row.thread for row in own if row.thread}), titles.get(key) if type(key) is int else ""
        table.append([label, f"{len(own):,}", f"{threads:,}", *_figures(CallTotals.of(own)), title or ""])
    return [fitted(text, min(width, text.cell_len)) for text in _aligned(table, {by, ""}, width)]


def overview(log: Log, rows: Sequence[CallRow]) -> dict[str, str]:
    """The totals of a run in words, by label."""
    total, ticks = CallTotals.of(rows), {row.tick for row in rows}
    agents, chats = {row.agent for row in rows}, {row.chat for row in rows if row.chat}
    threads = {row.thread for row in rows if row.thread}
    failed = sum(bool(each.error) for each in log.calls.exchanges if each.tick in ticks) if log.records.requests else 0
    calls = f"{total.calls:,} by {counted(len(agents), 'agent')}, in {counted(len(threads), 'thread')}"
    calls += (f" and {len(chats):,} chats" if len(chats) > 1 else "") + (f"; {failed:,} failed" if failed else "")
    cached = f" ({total.tokens_cached:,} cached)" if total.tokens_cached else ""
    tokens = f"{count_or_dash(total.tokens_in)} in{cached}, {count_or_dash(total.tokens_out)} out"
    return {
        "calls": calls,
        "tokens": tokens if total.tokens_in or total.tokens_out else "not reported",
        "cost": _cost(rows),
    }


def _cost(rows: Sequence[CallRow]) -> str:
    total = CallTotals.of(rows)
    counted_rows = [row for row in rows if row.cost is None and row.tokens_in and row.tokens_out]
    models = named(list(dict.fromkeys(row.model or "a model with no name" for row in counted_rows)))
    causes = [f"no price is known for {models}"] if counted_rows else []
    if uncounted := total.unpriced - len(counted_rows):
        causes.append(f"{counted(uncounted, 'call')} reported no tokens")
    if total.cost is None:
        return f"unknown: {', and '.join(causes)}" if causes else "unknown"
    left_out = f", for {total.calls - total.unpriced:,} of the calls: {', and '.join(causes)}" if causes else ""
    return f"{dollars(total.cost)} at list prices{left_out}"


def _figures(of: CallRow | CallTotals) -> list[str]:
    is_partial = isinstance(of, CallTotals) and of.unpriced and of.cost is not None
    return [
        count_or_dash(of.tokens_in), count_or_dash(of.tokens_cached), count_or_dash(of.tokens_out),
        f"{'≥' if is_partial else ''}{dollars(of.cost)}", UNKNOWN if of.millis is None else f"{of.millis / 1000:,.2f}s",
    ]  # fmt: skip


def _aligned(table: list[Cells], left: set[str], width: int) -> list[Text]:
    """The first row is the heading. A column that has no value is left out, and so is the model if there is no room."""
    columns = {str(heading): cells for heading, *cells in zip(*table, strict=True)}
    columns = {name: cells for name, cells in columns.items() if any(str(c) not in (UNKNOWN, "") for c in cells)}
    widths = {name: max(cell_len(safe_line(str(c))) for c in (name, *cells)) for name, cells in columns.items()}
    if sum(widths.values()) + 2 * len(widths) - 2 > width:
        columns.pop("model", None)

    def padded(name: str, cell: str | Text) -> tuple[str | Text, ...]:
        gap = " " * (widths[name] - cell_len(safe_line(str(cell))))
        return (cell, gap + "  ") if name in left else (gap, cell, "  ")

    rows = [list(columns), *zip(*columns.values(), strict=True)]
    lines = [line(*(part for pair in zip(columns, row, strict=True) for part in padded(*pair))) for row in rows]
    for text in lines:
        text.right_crop(2)
    lines[0].stylize(PRINTED.dim)
    return lines
