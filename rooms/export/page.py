"""Export to one HTML page that asks the network for nothing. Without its script, it still shows the whole chat."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

import msgspec

from jamroom.engine.events import GENERAL, OPERATOR, WELL_ENDED
from jamroom.engine.findings.finding import Finding
from jamroom.engine.harmony import Harmony
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.summary import Summary
from jamroom.rooms.export.bubbles import chat, colour
from jamroom.rooms.export.gauges import SHARES, readings
from jamroom.rooms.export.wording import NO_STOP, facts, ticks_of

PARTS = Path(__file__).parent / "parts"
MOST_HEADLINES = 5


def export(log: Log) -> Iterator[tuple[int, str]]:
    summary, script = log.summary, _part("page.js")
    before, after = (Template(half) for half in _part("page.html").split("$chat"))
    source = log.header.source
    values = {
        "title": escape(summary.room or "A room"),
        "facts": escape(" · ".join(facts(log))),
        "style": _part("page.css"),
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        "seats": "".join(_seats(log, summary)),
        "stop": _stop(summary, ' id="stop"'),
        "overview": _stop(summary) + "".join(map(_headline, summary.findings[:MOST_HEADLINES])),
        "findings": "".join(_findings(summary)) or '<p class="dim">None.</p>',
        "estimated": " (estimated)" * log.head.protocol.estimates_stances,
        "unrecorded": "The source does not record who saw what, so nothing is hidden."
        if source and not source.records_sight
        else "",
    }
    yield 0, before.substitute(values)
    yield from chat(log)
    # "<" is the only character that could end the element that holds the data.
    yield log.ticks, after.substitute(values, data=msgspec.json.encode(_data(log)).decode().replace("<", "\\u003c"))


def _part(name: str) -> str:
    return (PARTS / name).read_text(encoding="utf-8")


def _participants(log: Log) -> list[str]:
    absent = log.header.source and OPERATOR not in (*log.head.spec.ids, *log.columns.authors)
    return [who for who in log.head.roster.names if who != OPERATOR or not absent]


def _seats(log: Log, summary: Summary) -> Iterator[str]:
    roster, most = log.head.roster, max(summary.speakers.values(), default=1)
    for who in _participants(log):
        count, agent = summary.speakers.get(who, 0), roster.agents.get(who)
        yield (
            f'<button class="seat {colour(who, roster)}" data-who="{escape(who)}" style="--share:{count / most:.0%}">'
            f"<b>{escape(who)}</b><span>{count:,}</span><small>{escape(agent.role) if agent else ''}</small></button>"
        )


def _stop(summary: Summary, attributes: str = "") -> str:
    if summary.stop is None:
        return f'<p{attributes} class="stop"><b>end</b> {NO_STOP}</p>'
    reason = summary.stop.reason
    mood = "good" if reason in WELL_ENDED else "bad" if reason == "failed" else "warn"
    return f'<p{attributes} class="stop {mood}"><b>{reason}</b> {escape(summary.stop.detail)}</p>'


def _headline(found: Finding) -> str:
    place = f"<u>{ticks_of(found)}</u>"
    return f'<a href="#tick={found.ticks[0]}"><b>◆ {escape(found.kind)}</b> {escape(found.detail)} {place}</a>'


def _findings(summary: Summary) -> Iterator[str]:
    for found in summary.findings:
        yield (
            f'<a class="finding" href="#tick={found.ticks[0]}" data-tick="{found.ticks[0]}">'
            f"<b>◆ {escape(found.kind)}</b><span>{ticks_of(found)}</span>"
            f"<p>{escape(found.detail)}</p><small>Try: {escape(found.advice)}</small></a>"
        )


def _data(log: Log) -> dict[str, object]:
    columns = log.columns
    moments = [
        (reading.tick, _percents(reading.recent), _percents(reading.run), _percent(reading.repetition))
        for reading in readings(log)
    ]
    return {
        "general": GENERAL,
        "moments": moments,
        "authors": list(columns.authors),
        "circles": list(columns.circles),
        "author": columns.author.tolist(),
        "circle": columns.circle.tolist(),
        "sights": list(_sights(log)),
    }


def _percents(harmony: Harmony) -> list[int | None] | None:
    return [*(_percent(getattr(harmony, name)) for name in SHARES), harmony.score] if harmony.signal else None


def _percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)


def _sights(log: Log) -> Iterator[dict[str, object]]:
    """What decides who sees what, for each tick on which it changed. The script applies it as `Projection` does."""
    before: object = None
    for state in log.trace(0, log.ticks):
        if before != (before := (state.roster, state.veils, state.spec.policy.window)):
            yield {
                "tick": state.tick,
                "window": state.spec.policy.window,
                "desks": list(state.roster.desks.items()),
                "veils": [(who, veil.cause, veil.since, veil.spare) for who, veil in state.veils.items()],
                "briefs": [(agent.id, agent.brief) for agent in state.spec.agents if agent.brief],
            }
