"""Timestamps as sources write them."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

TIME_KEYS = ("timestamp", "created_at", "time", "ts", "datetime", "date")
EARLIEST, LATEST = 10**8, 10**10  # seconds since 1970; a smaller number is a count, not a date
_CLOCK = re.compile(r"(?<![\d:+-])(\d\d?):([0-5]\d)(?::([0-5]\d))? ?([AaPp][Mm])?")


def time_in(fields: Mapping[str, Any]) -> float | None:
    return next((time for key in TIME_KEYS if (time := time_of(fields.get(key))) is not None), None)


def time_of(value: Any) -> float | None:
    """Seconds since 1970, taking a time with no zone as UTC. Of any date but an ISO one, only the time of day is read,
    since 03/04 could be either way round."""
    if type(value) is str and re.fullmatch(r"\d{9,19}(\.\d+)?", value):
        value = float(value)
    if type(value) in (int, float):  # seconds, or thousandths, millionths or billionths of one
        return next(
            (value / scale for scale in (1, 10**3, 10**6, 10**9) if EARLIEST * scale <= value < LATEST * scale), None
        )
    if type(value) is not str or ":" not in value:
        return None
    try:
        moment = datetime.fromisoformat(value.replace("[", "").strip("] \t"))
    except ValueError:
        return time_of_day(value)
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return seconds if EARLIEST <= seconds < LATEST else None


def time_of_day(text: str) -> float | None:
    if not (clock := _CLOCK.search(text[:100])) or (hours := int(clock[1])) > 23:
        return None
    if clock[4]:
        hours = hours % 12 + (12 if clock[4].lower() == "pm" else 0)
    return float(hours * 3600 + int(clock[2]) * 60 + int(clock[3] or 0))
