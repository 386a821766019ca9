"""What `diff` and `test` print about a program's changed prompts."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from jamroom.engine.text.wording import counted
from jamroom.tui.text.colours import BOLD, PRINTED
from jamroom.tui.text.context_bar import dollars
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import line

if TYPE_CHECKING:
    from jamroom.rooms.experiments.call_diff import CallComparison
    from jamroom.rooms.experiments.costs import CallTotals
    from jamroom.rooms.experiments.diff import Divergence

MOST_PROMPTS = 3


def change_lines(removed: Sequence[str], added: Sequence[str], width: int) -> Iterator[Text]:
    for mark, lines, colour in (("-", removed, PRINTED.warn), ("+", added, PRINTED.accent)):
        for text in lines:
            yield from hanging(line((f"    {mark} ", colour + BOLD)), line((text, colour)), width)


def calls_verdict(calls: "CallComparison", parting: "Divergence | None") -> str:
    if calls.first_difference is None:
        same = f"The runs are the same, through all {counted(len(calls.pairs), 'answered call')}."
        return "The runs make the same calls, and differ only in how they stop." if parting else same
    changes = counted(len(calls.prompts), "change")
    prompts = f"The prompts have {changes}." if calls.prompts else "The prompts are the same."
    if calls.prompts and all(change.remembered for change in calls.prompts):
        prompts += " All are in a memory: both runs said these things, but different calls were reminded of them."
    match calls.first_other_reply:
        case (ours, theirs) if ours and theirs:
            return f"{prompts} The replies first differ at tick {ours.tick:,}, in a call of {ours.agent}."
        case (ours, theirs) if call := ours or theirs:
            which = "first" if ours else "second"
            return f"{prompts} Only the {which} run has the call of {call.agent} at tick {call.tick:,}."
    return f"{prompts} The replies are the same."


def prompt_lines(calls: "CallComparison", width: int) -> Iterator[Text]:
    for change in calls.prompts[:MOST_PROMPTS]:
        where = f" · from tick {change.tick:,}, in {counted(change.calls, 'call')}"
        yield line()
        yield from wrapped(line("  ", (change.agent, BOLD), f": {change.what}", (where, PRINTED.dim)), width)
        yield from change_lines(change.removed, change.added, width)
    if (more := len(calls.prompts) - MOST_PROMPTS) > 0:
        yield line((f"  and {more:,} more; see --json", PRINTED.dim))
    if calls.reordered:
        note = f"Set aside: the order of remembered lines, in {counted(calls.reordered, 'call')}."
        yield from wrapped(line((note, PRINTED.dim)), width)
    if ids := calls.random_ids:
        note = f"Set aside: {counted(len(ids), 'id')} that change from call to call, such as {ids[0].old}."
        yield from wrapped(line((note, PRINTED.dim)), width)


def usage_rows(a: "CallTotals", b: "CallTotals") -> dict[str, tuple[Text, Text]]:
    rows = {
        "calls": _with_change(a.calls, b.calls, "{:,}".format),
        "tokens in": _with_change(a.tokens_in, b.tokens_in, "{:,}".format),
        "tokens out": _with_change(a.tokens_out, b.tokens_out, "{:,}".format),
        "cost": _with_change(a.cost, b.cost, dollars),
    }
    for text, totals in zip(rows["cost"], (a, b), strict=True):
        if totals.unpriced and totals.cost is not None:
            text.append(f", without {counted(totals.unpriced, 'call')} of unknown cost", PRINTED.dim)
    return rows


def _with_change(old: float | None, new: float | None, shown: Callable[[float], str]) -> tuple[Text, Text]:
    ours, theirs = (line(("unknown", PRINTED.dim) if each is None else shown(each)) for each in (old, new))
    if old and new is not None and ours.plain != theirs.plain:
        theirs.append(f" ({'+' if new > old else '-'}{shown(abs(new - old))}, {(new - old) / old:+.1%})")
    return ours, theirs
