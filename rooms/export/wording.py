"""The words that describe a run and its outcome, shared by the terminal and every export."""

from collections.abc import Iterator
from typing import Any

from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.core.spec import STAGED
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.header import OUR_FORMAT
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.state import Usage
from jamroom.engine.text.wording import counted, excerpt, named

MOST_RECORDS = 12
MOST_LINES = 20
STAGE_FIGURES = 6
NO_STOP = "The transcript does not record why it stopped."


def facts(log: Log) -> list[str]:
    records, spec = log.records, log.head.spec
    origin = [spec.kind, f"seed {spec.seed}"] if records.rules else [records.origin]
    forks = [f"forked from {fork.parent or 'a run'} at tick {fork.tick:,}" for fork in log.header.forks[-1:]]
    return [*origin, *forks, f"{counted(len(log.messages), 'message')}, on ticks 0 to {log.ticks:,}"]


def message_tags(message: Message, chat: int | None = None) -> list[str]:
    """What sets a message apart: its chat, its desk, who alone may read it, its kind and its addressee."""
    found = [f"chat {chat:,}"] if chat else []
    if message.desk != GENERAL:
        found.append(f"#{message.desk}")
    if message.to:
        found.append(message.privacy)
    if message.kind != "message":
        found.append(message.kind_in_words)
    if message.cut:
        found.append(message.cut_in_words)
    return found + [f"→ {span.target}" for span in message.spans if span.start == span.end]


def ticks_of(finding: Finding) -> str:
    first, last = finding.ticks
    return f"tick {first:,}" if first == last else f"ticks {first:,}–{last:,}"


def outcome_of(summary: Summary) -> dict[str, list[str]]:
    """Lines by label. A label with none is left out."""
    result = dict(summary.result) if summary.format == OUR_FORMAT else {}
    facts, stages = result.pop("facts", None), result.pop("stages", [])
    score = summary.score
    for name in score.values.keys() - {"turns"} if score else ():
        result.pop(name, None)
    staged = summary.protocol == STAGED
    listed = {
        "stages": _stage_lines(stages) if staged else (),
        "result": _result_lines(result) if result and not staged else (),
        "score": [score.in_words] if score else (),
        "facts": _fact_lines(facts or []),
        "given": _given_lines(summary.result.get("given")),
        "silent": [f"{named(summary.silent)} never spoke"] if summary.silent else (),
        "unsaid": [f"{who}: {excerpt(text, 100)}" for who, lines in summary.unsaid.items() for text in lines],
        "usage": [f"{seat}: {_cost(used)}" for seat, used in summary.usage.items()],
    }
    return {label: _truncated(lines) for label, each in listed.items() if (lines := list(each))}


def _truncated(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - MOST_LINES:,} more; see report --json"] if len(lines) > MOST_LINES else []
    return [*lines[:MOST_LINES], *more]


def _stage_lines(stages: list[dict[str, Any]]) -> Iterator[str]:
    """The first few plain figures of each. --json has them all."""
    for stage in stages:
        (first, last), stop = stage["ticks"], stage["stop"]
        yield f"{stage['name']} · {stage['protocol']} · ticks {first:,}–{last:,} · {stop['reason'] if stop else 'open'}"
        plain = [(key, value) for key, value in stage["result"].items() if not isinstance(value, list | tuple | dict)]
        yield f"  {_in_words(dict(plain[:STAGE_FIGURES]))}"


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
        # These count its own messages too, so they are no part of that total.
        lost = [f"{counted(len(row[how]), 'message')} {how}" for how in ("dropped", "summarised") if row.get(how)]
        if lost:
            yield f"{'':<{names}}  its history later had {' and '.join(lost)}, counting its own"
    lacks = {row["agent"]: len(row["not_sent"]) + len(row["cut_short"]) for row in given or ()}
    if any(lacks.values()):
        yield f"To see what {max(lacks, key=lacks.__getitem__)} lacked, view as it, or trace a phrase that it needed."


def _cost(used: Usage) -> str:
    parts = [counted(used.calls, "call")]
    if used.tokens:
        parts.append(f"{used.tokens_in:,} tokens in, {used.tokens_out:,} out")
    if used.millis >= 50:
        parts.append(f"{used.millis / 1000:.1f} s")
    if used.failures:
        parts.append(f"{used.failures} failed")
    return " · ".join(parts)


def _result_lines(result: dict[str, object]) -> Iterator[str]:
    """Plain figures share the first line, and each record has one of its own."""
    records = {key: value if isinstance(value, list) else [value] for key, value in result.items()}
    records = {key: items for key, items in records.items() if items and isinstance(items[0], dict)}
    yield _in_words({key: value for key, value in result.items() if key not in records})
    for key, items in records.items():
        yield from (f"{key.replace('_', ' ')}: {_in_words(item)}" for item in items[:MOST_RECORDS])


def _in_words(value: object) -> str:
    match value:
        case bool() | None:
            return {True: "yes", False: "no", None: "none"}[value]
        case float():
            return f"{value:.2f}"
        case list() | tuple() if value and all(item in (-1, 0, 1) for item in value):
            return "".join("·▲▼"[int(item)] for item in value[:200]) + ("…" if len(value) > 200 else "")
        case list() | tuple():
            return ", ".join(map(_in_words, value)) or "none"
        case dict():
            return " · ".join(f"{key.replace('_', ' ')} {_in_words(item)}" for key, item in value.items())
    return str(value)
