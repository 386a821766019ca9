"""The metronome bar: the beat, the phases that act, and what bounds the room. An imported log has its own clock."""

from collections.abc import Callable

from rich.text import Text

from jamroom.engine.log.readings import seconds_between
from jamroom.engine.protocols.base import Phases
from jamroom.engine.text.wording import excerpt
from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import clock, duration
from jamroom.tui.text.colours import BOLD, REVERSE, Colours
from jamroom.tui.text.safe import fitted, line

MOST_DRAWN_BEATS = 12
MOST_NEIGHBOURS = 20
LONGEST_STAGE_NAME = 20


class MetronomeBar(SceneWidget):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours = scene.colours
        divider = line((" │ ", colours.faint))
        if not scene.records.rules:
            return [
                fitted(line(" ", divider.join(line((part, colours.dim)) for part in _source_details(scene))), width)
            ]
        phases = scene.state.protocol.phases(scene.state)
        head = [_beats(scene), line((phases.bar, colours.dim))]
        tail = [line((part, colours.dim)) for part in (phases.note, *_budgets(scene, phases))]
        # Phases furthest from the current one give way first, and then stages.
        stages = len(scene.state.spec.programme)
        reaches = [(stages, reach) for reach in range(min(len(phases.names), MOST_NEIGHBOURS), -1, -1)]
        for stage_reach, reach in (*reaches, *((fewer, 0) for fewer in range(stages - 2, -1, -1))):
            middle = _stages(scene, stage_reach, _phases(phases, reach, colours))
            whole = line(" ", divider.join(part for part in (*head, middle, *tail) if part))
            if whole.cell_len <= width:
                break
        return [fitted(whole, width)]


def _beats(scene: Scene) -> Text:
    colours, sync = scene.colours, scene.state.metronome
    if scene.state.stop:
        return line(("■ ended", colours.dim + BOLD))
    if sync.ticks_per_turn > MOST_DRAWN_BEATS:
        return line((f"beat {sync.beat + 1}/{sync.ticks_per_turn}", colours.accent))
    to_come = " ○" * (sync.ticks_per_turn - sync.beat - 1)
    return line(("● " * sync.beat, colours.dim), ("◉", colours.accent + BOLD), (to_come, colours.faint))


def _phases(phases: Phases, reach: int, colours: Colours) -> Text:
    def drawn(index: int) -> Text:
        name = phases.names[index]
        return line((f"[{name}]", colours.accent + BOLD) if index == phases.current else (name, colours.dim))

    return _near(phases.current, len(phases.names), reach, drawn, " › ", colours)


def _stages(scene: Scene, reach: int, phases: Text) -> Text:
    """The current one holds the phases of its protocol."""
    colours, stages, current = scene.colours, scene.state.spec.stages, scene.state.stage.number
    if not stages:
        return phases

    def drawn(number: int) -> Text:
        name = excerpt(stages[number].name, LONGEST_STAGE_NAME)
        if number != current:
            return line((name, colours.dim))
        inside = line((" ( ", colours.dim), phases, (" )", colours.dim)) if phases else Text()
        return line((f" {name} ", colours.accent + BOLD + REVERSE), inside)

    return _near(current, len(stages), reach, drawn, " ▸ ", colours)


def _near(current: int, count: int, reach: int, drawn: Callable[[int], Text], between: str, colours: Colours) -> Text:
    first, last, more = max(0, current - reach), min(count, current + reach + 1), [line(("…", colours.faint))]
    shown = [*(more if first else ()), *map(drawn, range(first, last)), *(more if last < count else ())]
    return line((between, colours.faint)).join(shown)


def _budgets(scene: Scene, phases: Phases) -> list[str]:
    policy, budgets = scene.state.spec.policy, []
    if policy.token_budget:
        budgets.append(f"{scene.now.measures.get('tokens', 0):,.0f} of {policy.token_budget:,} tokens")
    if cap := scene.state.spec.programme[scene.state.stage.number].ticks:
        if not phases.names or 2 * scene.state.stage_tick > cap:
            budgets.append(f"stage tick {scene.state.stage_tick:,} of {cap:,}")
    elif not phases.names or 2 * scene.tick > policy.max_ticks:
        budgets.append(f"tick {scene.tick:,} of {policy.max_ticks:,}")
    return budgets


def _source_details(scene: Scene) -> list[str]:
    parts = [f"message {scene.messages:,} of {len(scene.log.messages):,}"]
    if times := scene.state.clock:
        parts += [clock(times[1]), f"{duration(seconds_between(*times))} in"]
    return [part for part in (*parts, scene.records.origin) if part]
