"""A trace as `jamroom trace` prints it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import NO_TURN, SAID_LATER, Trace
from jamroom.engine.text.wording import counted, named
from jamroom.tui.text.colours import BOLD, PRINTED
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale
from jamroom.tui.text.trace_lanes import TraceLanes

NARROWEST_TRACK = 16
MOST_CELLS_A_TICK = 3


def trace_lines(log: Log, text: str, width: int) -> list[Text]:
    lanes = TraceLanes(log, text, PRINTED)
    if not lanes.names:
        return lanes.heading()
    spare = width - lanes.name_width - max(lanes.verdict(who).cell_len for who in lanes.names) - 2
    track = TickScale(log.ticks, min(max(NARROWEST_TRACK, spare), MOST_CELLS_A_TICK * log.ticks + 1))
    rows = [line(lanes.name(who), lanes.drawn(who, track), "  ", lanes.verdict(who)) for who in lanes.names]
    return [*lanes.heading(), Text(), *rows, line(" " * lanes.name_width, track.axis(PRINTED)), lanes.legend()]


def run_trace_lines(name: str, trace: Trace, width: int) -> Iterator[Text]:
    """The trace of one run among many, in a few lines."""
    had = [who for who, seen in trace.seen.items() if seen.at_last_turn]
    said = f"first said by {trace.origin.author} at tick {trace.origin.tick:,}" if trace.origin else "in no message"
    yield line((name, BOLD if _holds(trace) else PRINTED.dim), f"  {said}")
    if had:
        yield from hanging(line(("  had it     ", PRINTED.good)), line(named(had)), width)
    if lacked := [f"{who} ({cause})" for who, cause in _lacking(trace).items()]:
        yield from hanging(line(("  lacked it  ", PRINTED.bad)), line(named(lacked)), width)


def trace_totals(traces: Sequence[Trace], width: int) -> list[Text]:
    words = f"It is in {sum(map(_holds, traces)):,} of {counted(len(traces), 'run')}."
    if lacking := Counter(who for trace in traces for who in _lacking(trace)):
        words += f" Lacked on the last turn by {named([f'{who} in {n:,}' for who, n in lacking.most_common()])}."
    return [Text(), *hanging(Text(), line(words), width)]


def _holds(trace: Trace) -> bool:
    return trace.origin is not None or any(seen.first is not None or seen.briefed for seen in trace.seen.values())


def _lacking(trace: Trace) -> dict[str, str]:
    """Those who had a turn without it that could have had it, with the cause."""
    seen = trace.seen.items() if _holds(trace) else ()
    return {who: each.cause for who, each in seen if each.cause and each.cause not in (NO_TURN, SAID_LATER)}
