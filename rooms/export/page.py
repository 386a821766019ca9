"""Export to one HTML page that asks the network for nothing. Without its script, it still shows the whole chat."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment
from msgspec import Struct

from jamroom.engine.events import WELL_ENDED
from jamroom.engine.harmony import Harmony
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.summary import Summary
from jamroom.rooms.export.bubbles import ChatRows, colour
from jamroom.rooms.export.gauges import SHARES, readings
from jamroom.rooms.export.views import views_of
from jamroom.rooms.export.wording import NO_STOP, facts, ticks_of

PIECES_PER_WRITE = 500
PARTS = Path(__file__).parent / "parts"


class Seat(Struct, frozen=True):
    who: str
    colour: str
    role: str
    messages: int
    percent: int  # of the most that anyone has


def export(log: Log) -> Iterator[tuple[int, str]]:
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    summary, script, rows = log.summary, _part("page.js"), ChatRows(log)
    page = templates.from_string(_part("page.html")).stream(
        summary=summary,
        records=log.records,
        facts=facts(log),
        mood=_mood(summary),
        no_stop=NO_STOP,
        ticks_of=ticks_of,
        estimated=log.head.protocol.estimates_stances,
        seats=_seats(log, summary),
        chat=rows,
        data=_data(log),
        style=_part("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    page.enable_buffering(PIECES_PER_WRITE)
    for text in page:
        yield rows.tick, text


def _mood(summary: Summary) -> str:
    if summary.stop is None:
        return ""
    if summary.stop.reason in WELL_ENDED:
        return "good"
    return "bad" if summary.stop.reason == "failed" else "warn"


def _part(name: str) -> str:
    return (PARTS / name).read_text(encoding="utf-8")


def _seats(log: Log, summary: Summary) -> Iterator[Seat]:
    roster, most = log.head.roster, max(summary.speakers.values(), default=1)
    for who in log.participants():
        count, agent = summary.speakers.get(who, 0), roster.agents.get(who)
        yield Seat(who, colour(who, roster), agent.role if agent else "", count, round(100 * count / most))


def _data(log: Log) -> dict[str, object]:
    columns = log.columns
    moments = [
        (reading.tick, _percents(reading.recent), _percents(reading.run), _percent(reading.repetition))
        for reading in readings(log)
    ]
    return {"moments": moments, "authors": list(columns.authors), "author": columns.author.tolist(), **views_of(log)}


def _percents(harmony: Harmony) -> list[int | None] | None:
    return [*(_percent(getattr(harmony, name)) for name in SHARES), harmony.score] if harmony.signal else None


def _percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)
