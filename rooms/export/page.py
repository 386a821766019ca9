"""Export to one HTML page that asks the network for nothing. Without its script, it still shows the whole chat."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment
from msgspec import Struct

from jamroom.engine.core.events import WELL_ENDED
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, readings
from jamroom.engine.scoring.summary import Summary
from jamroom.rooms.export.page_chat import ChatRows, colour
from jamroom.rooms.export.page_prompts import prompts_of
from jamroom.rooms.export.page_views import views_of
from jamroom.rooms.export.wording import NO_STOP, facts, outcome_of, ticks_of

PIECES_PER_WRITE = 500
SCRIPTS = ("common.js", "views.js", "folding.js", "chat.js", "lanes.js", "gauges.js", "trace.js", "page.js")
PARTS = Path(__file__).parent / "parts"


class SeatRow(Struct, frozen=True):
    who: str
    colour: str
    role: str
    messages: int
    percent: int  # of the most that anyone has


def export(log: Log) -> Iterator[tuple[int, str]]:
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    summary, script, rows = log.summary, "".join(map(_part, SCRIPTS)), ChatRows(log)
    page = templates.from_string(_part("page.html")).stream(
        summary=summary,
        records=log.records,
        facts=facts(log),
        mood=_mood(summary),
        no_stop=NO_STOP,
        ticks_of=ticks_of,
        estimated=any(stage.estimates_stances for stage in log.head.stages),
        seats=_seats(log, summary),
        chat=rows,
        outcome=outcome_of(summary),
        stages=log.head.stages if log.head.spec.stages else (),
        data=_gauges(log) | _authors(log) | views_of(log) | prompts_of(log),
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


def _seats(log: Log, summary: Summary) -> Iterator[SeatRow]:
    roster, most = log.head.roster, max(summary.speakers.values(), default=1)
    for who in log.participants():
        count, agent = summary.speakers.get(who, 0), roster.agents.get(who)
        yield SeatRow(who, colour(who, roster), agent.role if agent else "", count, round(100 * count / most))


def _gauges(log: Log) -> dict[str, object]:
    """Each moment is a tick, then the recent and the whole run's gauges in percent, each with the score last."""
    shares = {name: gauge for name, gauge in GAUGES.items() if gauge.unit == "share"}
    moments = []
    bands: list[tuple[int, str]] = []
    for reading in readings(log, log.states(0, log.ticks)):
        if not bands or bands[-1][1] != (reading.stage or reading.phase):
            bands.append((reading.tick, reading.stage or reading.phase))
        spans = []
        for whole_run in (False, True):
            values, harmony = reading.values(whole_run), reading.harmony(whole_run)
            percents = [round(100 * values[name]) if name in values else None for name in shares]
            spans.append([*percents, harmony.score if harmony.signal else None])
        moments.append((reading.tick, *spans))
    gauges = [(name, gauge.meaning, gauge.high_is_bad) for name, gauge in shares.items()]
    return {"gauges": gauges, "moments": moments, "bands": bands}


def _authors(log: Log) -> dict[str, object]:
    return {"viewers": log.participants(), "authors": list(log.columns.authors), "author": log.columns.author.tolist()}
