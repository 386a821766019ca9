"""The sheet of details: what this run is, who is in it, and its settings."""

from collections.abc import Iterator

import msgspec
from rich.text import Text

from jamroom.engine.core.events import GENERAL
from jamroom.engine.core.spec import MASTER, PhasedPolicy, RoomSpec
from jamroom.engine.text.wording import counted
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import fitted, line

MOST_LISTED = 300
LABEL_WIDTH = 18
FOR_LIVE_SEATS = ("token_budget", "max_failures")
FOR_A_QUESTION = ("conformity", "candour", "report_back")
FOR_A_MASTER = ("master", "master_timeout")
DECIDED_BY_A_MASTER = ("speaker", "max_hops", "orchestrator", "phases")


def detail_lines(scene: Scene, width: int) -> list[Text]:
    colours = scene.colours
    lines = [*wrapped(line(_description(scene)), width), Text(), line(("Seats", BOLD))]
    for number, who in enumerate(scene.participants[:MOST_LISTED], 1):
        label = line((f" {number if number < 10 else ' '} ", colours.dim), colours.name(who, scene.roster))
        lines += hanging(
            line(fitted(label, LABEL_WIDTH), " "), line(" · ".join(filter(None, _seat(scene, who)))), width
        )
    if scene.records.seed:
        lines += [
            Text(),
            line(("Settings", BOLD), (f"  {scene.key('fork')} forks the run with other values", colours.dim)),
        ]
        lines += _settings(scene.state.stage_spec, colours, width)
    return lines


def _description(scene: Scene) -> str:
    header, records = scene.log.header, scene.records
    words = [f"Forked at tick {header.forks[-1].tick:,}." if header.forks else scene.state.stage_spec.about]
    if records.requests:
        words.append(f"This is {records.origin}. Each view is what that agent's latest request held.")
    elif not records.rules:
        words.append(
            f"Imported from {records.format}, which {'records' if records.views else 'does not record'} who saw what."
        )
    return " ".join(filter(None, words)) or scene.state.protocol.summary


def _seat(scene: Scene, who: str) -> Iterator[str]:
    roster = scene.roster
    if agent := roster.agents.get(who):
        yield agent.role if agent.role != who else ""
        yield agent.model or next(iter(agent.kinds), "") or ("scripted" if agent.script else "")
    elif scene.records.rules:
        yield "game master" if who == MASTER and scene.state.spec.has_master else "person"
    if who in roster.away:
        yield (
            "retired" if who in roster.retired else "not in the room" if who in roster.absent else "sits out this stage"
        )
    yield " ".join(f"#{desk}" for desk, members in roster.desks.items() if desk != GENERAL and who in members)
    yield f"{scene.shares.get(who, 0):.0%} of the latest talk"
    if usage := scene.known.usage.get(who):
        yield counted(usage.calls, "call") + (f", {usage.failures:,} failed" if usage.failures else "")
        yield counted(usage.tokens, "token") if usage.tokens else ""
        yield f"{usage.millis / usage.calls / 1000:.1f} s a call" if usage.millis else ""


def _settings(spec: RoomSpec, colours: Colours, width: int) -> Iterator[Text]:
    """Settings that differ from the defaults come first, and those that every protocol has come last."""
    policy, defaults = spec.policy, type(spec.policy)()
    unused = (*(() if spec.live_seats() else FOR_LIVE_SEATS), *(() if spec.question else FOR_A_QUESTION))
    unused += () if getattr(policy, "rule", "") else ("speaker_timeout",)
    unused += () if getattr(policy, "best", "") and not spec.stages else ("best",)  # no spoiler for a staged room
    unused += DECIDED_BY_A_MASTER if getattr(policy, "master", "") else FOR_A_MASTER
    keys = (key for key in policy.__struct_fields__ if key not in unused)
    usual = {key: getattr(policy, key) == getattr(defaults, key) for key in keys}
    for key in sorted(
        usual, key=lambda key: (usual[key], key not in FOR_A_QUESTION, key in PhasedPolicy.__struct_fields__)
    ):
        name, value = (
            line((f" {key} ".ljust(LABEL_WIDTH + 1), colours.dim)),
            line((_written(getattr(policy, key)), "" if usual[key] else BOLD)),
        )
        yield from hanging(name, value, width, 3)


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {item[0] if len(item) == 1 else len(item)}" for key, item in value.items()) or "none"
    if isinstance(value, tuple):
        return ", ".join(map(_written, value)) or "none"
    return value or "none" if isinstance(value, str) else msgspec.json.encode(value).decode()
