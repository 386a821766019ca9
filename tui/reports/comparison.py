"""Two runs side by side: where they part, and how each ended."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from msgspec import to_builtins
from rich.text import Text

from jamroom.engine.core.events import Event, Floor, Message, Stop
from jamroom.engine.core.roster import Roster
from jamroom.engine.gauges.totals import FIELDS
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.diff import Comparison, Divergence, brief_value
from jamroom.rooms.experiments.fork import has_stand_ins
from jamroom.tui.reports.call_changes import calls_verdict, prompt_lines, usage_rows
from jamroom.tui.reports.printing import summary_rows
from jamroom.tui.text.colours import BOLD, ITALIC, PRINTED
from jamroom.tui.text.prose import body, hanging, tags, wrapped
from jamroom.tui.text.safe import fitted, line

WIDEST = 140
LABEL_WIDTH = 12
MOST_SETTINGS = 12
MOST_LINES = 12
SHOWN_CHARACTERS = 600


def comparison_lines(runs: Sequence[tuple[str, Log]], found: Comparison, width: int) -> Iterator[Text]:
    width = min(width, WIDEST)
    (_, a), (_, b) = runs
    part, in_words, settings, calls, usage = found
    yield from wrapped(line((calls_verdict(calls, part) if calls else _verdict(part, in_words, a.ticks), BOLD)), width)
    yield from prompt_lines(calls, width) if calls else ()
    for name in (name for name, log in runs if has_stand_ins(log)):
        warning = f"After its fork, the agents of {name} are simulated stand-ins."
        yield from wrapped(line((warning, PRINTED.warn)), width)
    yield line()
    yield from _row("", [line((name, PRINTED.accent + BOLD)) for name, _ in runs], width, marked=False)
    for setting in settings[:MOST_SETTINGS]:
        sides = (line(f"{setting.key} = {brief_value(value)}") for value in (setting.a, setting.b))
        yield from _row("setting", sides, width)
    if len(settings) > MOST_SETTINGS:
        yield line(" " * (LABEL_WIDTH + 2), (f"and {len(settings) - MOST_SETTINGS} more; see --json", PRINTED.dim))
    if calls and in_words:
        yield line()
        yield from _other_replies(a, b, in_words, width)
    elif part and not calls:
        yield line()
        yield from _last_shared(a, part.tick, width)
        yield from _parting(a, b, part, width)
        if in_words and in_words.tick > part.tick:
            yield from _parting(a, b, in_words, width)
    yield line()
    ours, theirs = _summary(a), _summary(b)
    if usage:
        for label, sides_of_usage in usage_rows(usage["a"], usage["b"]).items():
            yield from _row(label, sides_of_usage, width)
        # The gauges and the count of what each agent was given depend on the order in which parallel calls ended.
        ours, theirs = ({label: rows[label] for label in ("stop", "speakers", "findings")} for rows in (ours, theirs))
    for label in ours | theirs:
        sides = (rows.get(label, line(("none", PRINTED.dim))) for rows in (ours, theirs))
        yield from _row(label, sides, width)


def _verdict(part: Divergence | None, in_words: Divergence | None, ticks: int) -> str:
    if part is None:
        return f"The runs are the same, through all {counted(ticks, 'tick')}."
    if in_words is None and all(type(event) in (Message, Stop) for event in (*part.a, *part.b)):
        return "The runs have the same messages, and differ only in how they stop."
    shared = f"are the same up to tick {part.tick - 1:,} and " if part.tick else ""
    later = f" The messages first differ at tick {in_words.tick:,}." if in_words and in_words.tick > part.tick else ""
    return f"The runs {shared}part at tick {part.tick:,}.{later}"


def _last_shared(log: Log, parted: int, width: int) -> list[Text]:
    if not (parted and (shared := log.state_at(parted - 1).messages)):
        return []
    last = log.messages[shared - 1]
    return hanging(_label(f"tick {last.tick:,}", False), _describe(last, log), width, MOST_LINES)


def _parting(a: Log, b: Log, part: Divergence, width: int) -> Iterator[Text]:
    sides = []
    for log, own, other in ((a, part.a, part.b), (b, part.b, part.a)):
        told = [_describe(event, log, other) for event in own if event not in other]
        turns = [event for event in log.between(part.tick, part.tick) if type(event) is Floor]
        told += [line((f"↳ {turn.detail or turn.reason}", PRINTED.dim + ITALIC)) for turn in turns]
        silence = "nothing is said" if part.tick < log.ticks else "the transcript ends"
        sides.append(Text("\n").join(told) or line((silence, PRINTED.dim + ITALIC)))
    yield from _row(f"tick {part.tick:,}", sides, width, most=2 * MOST_LINES)


def _other_replies(a: Log, b: Log, part: Divergence, width: int) -> Iterator[Text]:
    nothing = line(("no such call, or an empty reply", PRINTED.dim + ITALIC))
    sides = [
        Text("\n").join(_describe(event, log, other) for event in own) or nothing
        for log, own, other in ((a, part.a, part.b), (b, part.b, part.a))
    ]
    yield from _row(f"tick {part.tick:,}", sides, width, most=2 * MOST_LINES)


def _describe(event: Event, log: Log, others: Sequence[Event] = ()) -> Text:
    """An event in words, with the stress on how it differs from its like among `others`."""
    agent = getattr(event, "agent", None)
    other = next((each for each in others if type(each) is type(event) and getattr(each, "agent", None) == agent), None)
    if type(event) is Message:
        return _said(event, log.head.roster, other.text if type(other) is Message else "")
    if type(event) is Stop:
        return line((f"stopped at tick {event.tick:,}: {event.reason}", PRINTED.dim + ITALIC))
    own, like = to_builtins(event), to_builtins(other) or {}
    kind = f"{agent} {own['type']}" if agent else own["type"]
    own = {key: value for key, value in own.items() if key not in ("type", "tick", "agent")}
    details = [f"{key} {_difference(value, like.get(key))}" for key, value in own.items() if value != like.get(key)]
    return line((event.caption() or f"{kind}: {'; '.join(details)}", PRINTED.dim))


def _said(message: Message, roster: Roster, other_text: str) -> Text:
    differing = (at for at, (ours, theirs) in enumerate(zip(message.text, other_text, strict=False)) if ours != theirs)
    shared = next(differing, min(len(message.text), len(other_text)))
    first = shared - SHOWN_CHARACTERS // 6 if shared > SHOWN_CHARACTERS // 2 else 0
    end = first + SHOWN_CHARACTERS
    head = line(PRINTED.name(message.author, roster), "  ", tags(message, roster, PRINTED), "…" if first else "")
    return line(head, body(message, roster, PRINTED, most=end)[first:], "…" if len(message.text) > end else "")


def _difference(value: object, other: object) -> str:
    if isinstance(value, dict):
        value, other = list(value.items()), list(other.items()) if isinstance(other, dict) else ()
    if not isinstance(value, tuple | list):
        return _flat(value)
    items = [item for item in value if not isinstance(other, tuple | list) or item not in other]
    return ", ".join(map(_flat, items)) or "none"


def _flat(item: object) -> str:
    if isinstance(item, dict):
        return f"({_flat(list(item.items()))})"
    if isinstance(item, tuple | list):
        return " ".join(_flat(part) for part in item if part is not False)
    return f"{item:.3g}" if isinstance(item, float) else str(item)


def _summary(log: Log) -> dict[str, Text]:
    summary = log.summary
    rows, harmony = summary_rows(summary), summary.harmony
    later = {label: rows.pop(label) for label in list(rows) if label not in ("room", "length", "stop")}
    del later["harmony"]
    measured = harmony.with_signal()
    for label in FIELDS:
        rows[label] = line(f"{measured[label]:.2f}" if label in measured else ("no signal", PRINTED.dim))
    rows["score"] = line(f"{harmony.score:+,}" if harmony.signal else ("no signal", PRINTED.dim))
    speakers = dict(sorted(summary.speakers.items())) if log.header.has_requests else summary.speakers
    rows["speakers"] = _tally(Counter(speakers))
    return rows | later | {"findings": _tally(Counter(finding.kind for finding in summary.findings))}


def _tally(counts: Counter[str]) -> Text:
    return line(" · ".join(f"{name} {count:,}" for name, count in counts.most_common(30)) or ("none", PRINTED.dim))


def _label(label: str, differs: bool) -> Text:
    return line(("≠ " if differs else "  ", PRINTED.warn + BOLD), fitted(line((label, PRINTED.dim)), LABEL_WIDTH))


def _row(label: str, sides: Iterable[Text], width: int, marked: bool = True, most: int = MOST_LINES) -> Iterator[Text]:
    a, b = sides
    column = max(10, (width - LABEL_WIDTH - 5) // 2)
    head = _label(label, marked and a.plain != b.plain)
    left, right = (wrapped(text, column, most) for text in (a, b))
    for side in (left, right):
        side[most:] = [line("…")] if len(side) > most else []
    for ours, theirs in zip_longest(left, right, fillvalue=Text()):
        ours.rstrip()
        yield line(head, fitted(ours, column), (" │ ", PRINTED.dim), theirs)
        head = _label("", False)
