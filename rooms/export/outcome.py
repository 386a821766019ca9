"""What came of a run, in the same words for the terminal and the page."""

from collections.abc import Iterator
from typing import Any

from jamroom.engine.core.spec import STAGED
from jamroom.engine.log.capabilities import OUR_FORMAT
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.state import Usage
from jamroom.engine.text.wording import counted, excerpt, named

MOST_RECORDS = 12
MOST_LINES = 20
STAGE_FIGURES = 6


def outcome_of(summary: Summary) -> dict[str, list[str]]:
    """Lines by label. A label with none is left out."""
    result = dict(summary.result) if summary.format == OUR_FORMAT else {}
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
    return {label: _at_most(lines) for label, each in listed.items() if (lines := list(each))}


def _at_most(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - MOST_LINES:,} more; see report --json"] if len(lines) > MOST_LINES else []
    return [*lines[:MOST_LINES], *more]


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
    lacks = {row["agent"]: len(row["not_sent"]) + len(row["cut_short"]) for row in given or ()}
    if any(lacks.values()):
        yield f"To see what {max(lacks, key=lacks.__getitem__)} lacked, view as it, or trace a phrase that it needed."


def _cost(used: Usage) -> str:
    parts = [counted(used.calls, "call")]
    if used.tokens_in or used.tokens_out:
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
            return "".join("·▲▼"[int(item)] for item in value[:200]) + ("…" if len(value) > 200 else "")
        case list() | tuple():
            return ", ".join(map(_plainly, value)) or "none"
        case dict():
            return " · ".join(f"{key.replace('_', ' ')} {_plainly(item)}" for key, item in value.items())
    return str(value)
