"""The metronome bar, which is also the timeline.

The first row names the phases and what will end the room. The second has a beat for each tick, named for its speaker.
A third shows the whole run, once that is too long for the second.
"""

from bisect import bisect_left
from collections import Counter

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text
from textual import events

from jamroom.engine.core.events import OPERATOR
from jamroom.engine.log.readings import seconds_between
from jamroom.tui.screens.room.widgets.base import Clicked, SceneWidget, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import clock, duration
from jamroom.tui.text.colours import BOLD, REVERSE, UNDERLINE
from jamroom.tui.text.safe import fitted, line, safe_line
from jamroom.tui.text.tick_scale import TickScale

SHORT_NAME = 3
FEWEST_BEATS = 18  # names are whole if this many of the longest would fit across the screen
LABELLED_EVERY = 5  # ticks, in a log that has no bars
LANDING_SECONDS = 0.16  # a beat is lit for this long, and a downbeat for twice as long
OVERVIEW_ROW = 2
SHORTEST_LABEL = 3


class MetronomeBar(SceneWidget):
    needs_state = False
    terms = {
        "metronome": "The bar at the bottom. Each beat is a tick, named for its speaker. Click a beat to go there."
    }

    def __init__(self) -> None:
        super().__init__()
        self._tick = 0
        self._landing: int | None = None  # the tick whose beat is lit

    def show(self, scene: Scene) -> None:
        playback = scene.playback
        if scene.tick == self._tick + 1 and playback.playing and playback.seconds_a_tick > 2 * LANDING_SECONDS:
            self._landing = scene.tick
            self.set_timer(LANDING_SECONDS * (1 + scene.beat(scene.tick).is_downbeat), self._settle)
        self._tick = scene.tick
        super().show(scene)

    def _settle(self) -> None:
        self._landing = None
        if self.scene:
            super().show(self.scene)

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        if not scene.is_loaded:
            return [line((" reading…", scene.colours.dim)), Text(), _overview(scene, width)]
        note = line((f" {' · '.join(_notes(scene))} ", scene.colours.dim))
        if note.cell_len > width // 2:
            note = Text()
        cells = _name_width(scene, width)
        ticks = _window(scene, width - 1, cells)
        above, beats = self._rows(scene, ticks, cells, width - note.cell_len)
        rows = [line(fitted(above, width - note.cell_len), note), fitted(beats, width)]
        return rows if ticks.start == 0 and scene.playback.last_tick in ticks else [*rows, _overview(scene, width)]

    def _rows(self, scene: Scene, ticks: range, cells: int, width_above: int) -> tuple[Text, Text]:
        colours, names, last = scene.colours, _short_names(scene, cells), scene.playback.last_tick
        begins = {finding.ticks[0] for finding in scene.all_findings} if not scene.viewpoint.viewer else set()
        stop = last if scene.log.head.stop and scene.log.head.tick == last else None
        is_landing = self._landing == scene.tick
        beats, labels, title, since_downbeat = line(" "), list[tuple[int, Text]](), "", 0
        per_bar = scene.state.stage_spec.policy.ticks_per_turn
        for tick in ticks:
            if stop is not None and tick > stop:
                beats.append_text(
                    line(" ", ("■", colours.stop(scene.log.head.stop.reason if scene.log.head.stop else "")))
                )
                break
            if tick > last and scene.playback.is_read:
                break
            beat = scene.beat(tick)
            is_downbeat = beat.is_downbeat if tick <= last else since_downbeat % per_bar == 0
            since_downbeat = 1 if is_downbeat else since_downbeat + 1
            lit = is_landing and tick == scene.tick
            if is_downbeat and scene.records.rules:
                beats.append_text(line(("┃ ", colours.warn) if lit else ("│ ", colours.faint)))
            if tick <= last and title != (new := " › ".join(filter(None, (beat.stage, beat.phase)))):
                title, now = new, scene.beat(scene.tick)
                is_current = (beat.stage, beat.phase) == (now.stage, now.phase)
                labels.append((beats.cell_len, line((title, colours.accent + BOLD if is_current else colours.dim))))
            elif not title and (is_downbeat if scene.records.rules else tick % LABELLED_EVERY == 0):
                labels.append((beats.cell_len, line((f"{tick:,}", colours.faint))))
            beats.append_text(
                clickable(_beat(scene, tick, names, cells, tick in begins, lit, is_downbeat), "tick", tick)
            )
        above = Text()
        for (start, label), (end, _) in zip(labels, [*labels[1:], (width_above, Text())], strict=False):
            if min(end, width_above) - start > min(label.cell_len, SHORTEST_LABEL):
                above.append_text(
                    line(" " * (start - above.cell_len), fitted(label, min(end, width_above) - start - 1))
                )
        return above, beats

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y == OVERVIEW_ROW:
            self.capture_mouse()
            self._seek(event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._seek(event.x)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _seek(self, x: int) -> None:
        if self.scene:
            self.post_message(Clicked("tick", _scale(self.scene, self.size.width).tick(x - 1)))


def _name_width(scene: Scene, width: int) -> int:
    """Every name whole, or else three letters of each. A name that lacks only its end reads as a misspelling."""
    longest = max((cell_len(who) for who in scene.participants[:100] if who != OPERATOR), default=0)
    return longest if SHORT_NAME < longest <= width // FEWEST_BEATS else SHORT_NAME


def _window(scene: Scene, width: int, cells: int) -> range:
    """The ticks that fit. It turns over by whole bars, so that the beats hold still while the current one moves."""
    per_bar = scene.state.stage_spec.policy.ticks_per_turn if scene.records.rules else 1
    count = max(1, width * per_bar // (per_bar * (cells + 1) + 2 * scene.records.rules) - 1)
    if scene.playback.last_tick < count:
        return range(count)
    step = max(1, count * 2 // 3 // per_bar * per_bar if count >= 2 * per_bar else count // 2)
    first = max(0, (scene.tick - count + step) // step * step)
    return range(first, first + count)


def _beat(
    scene: Scene, tick: int, names: dict[str, str], cells: int, has_finding: bool, lit: bool, is_downbeat: bool
) -> Text:
    colours, speaker = scene.colours, scene.beat(tick).speaker
    if speaker and scene.viewpoint.viewer and not _is_known(scene, tick):
        speaker = ""
    name = set_cell_size(names.get(speaker, safe_line(speaker)) if speaker else "·".center(cells), cells)
    style = colours.voice(speaker, scene.roster) if speaker and tick <= scene.tick else colours.faint
    if tick == scene.tick:
        style = (style if speaker else colours.dim) + BOLD + REVERSE
        style += Style() if not lit else colours.warn + UNDERLINE if is_downbeat else Style(color="default")
    return line((name, style), ("◆", colours.warn) if has_finding else " ")


def _is_known(scene: Scene, tick: int) -> bool:
    """In an agent's view, a beat has a speaker only if the agent knows of a message on that tick."""
    ticks = scene.log.columns.tick
    seq = bisect_left(ticks, tick)
    return seq < scene.messages and ticks[seq] == tick and scene.knows(seq)


def _short_names(scene: Scene, cells: int) -> dict[str, str]:
    """Names cut to fit a beat. Those that start alike keep their last letter, or else get their number."""
    listed = [safe_line(who) for who in scene.participants[:100]]
    starts, ends = Counter(who[:cells] for who in listed), Counter(who[: cells - 1] + who[-1:] for who in listed)
    names = {OPERATOR: "op", "user": "user" if cells > SHORT_NAME else "usr"}
    for number, who in enumerate(listed, 1):
        by_end = (
            who[: cells - 1] + who[-1:]
            if ends[who[: cells - 1] + who[-1:]] == 1
            else who[: cells - len(str(number))] + str(number)
        )
        names.setdefault(who, who[:cells] if len(who) <= cells or starts[who[:cells]] == 1 else by_end)
    return names


def _scale(scene: Scene, width: int) -> TickScale:
    return TickScale(scene.playback.last_tick, width - 2 * len(f"{scene.playback.last_tick:,}") - 7)


def _overview(scene: Scene, width: int) -> Text:
    """The whole run, each cell in the colour of a speaker there."""
    colours, last, scale, columns = scene.colours, scene.playback.last_tick, _scale(scene, width), scene.log.columns
    authors, here = list(columns.authors), scale.cell(scene.tick)
    cells = [("─", colours.faint)] * scale.cells
    for cell in range(here):
        seq = bisect_left(columns.tick, scale.tick(cell))
        is_known = seq < len(columns.author) and not scene.viewpoint.viewer
        cells[cell] = "━", colours.voice(authors[columns.author[seq]], scene.roster) if is_known else colours.dim
    for stage in scene.log.head.stages[1:]:
        cells[scale.cell(stage.first)] = "▸", BOLD
    if scene.log.head.stop and scene.log.head.tick == last:
        cells[-1] = "■", colours.dim
    for finding in scene.all_findings:
        cells[scale.cell(finding.ticks[0])] = "◆", colours.warn
    cells[here] = ("◈", colours.warn + BOLD) if cells[here][0] == "◆" else ("●", colours.accent + BOLD)
    return line(" ", *cells, f"  {scene.tick:{len(f'{last:,}')},}", (f" / {last:,}", colours.dim))


def _notes(scene: Scene) -> list[str]:
    """What will end the room, with a budget only once half of it is spent. An imported log shows its clock."""
    state, policy = scene.state, scene.state.spec.policy
    if not scene.records.rules:
        notes = [f"message {scene.messages:,} of {len(scene.log.messages):,}"]
        return notes + ([clock(state.clock[1]), f"{duration(seconds_between(*state.clock))} in"] if state.clock else [])
    notes = [state.protocol.phases(state).note]
    if policy.token_budget:
        notes.append(f"{state.tokens:,} of {policy.token_budget:,} tokens")
    cap = state.spec.programme[state.stage.number].ticks
    if cap and 2 * state.stage_tick > cap:
        notes.append(f"stage tick {state.stage_tick:,} of {cap:,}")
    elif 2 * scene.tick > policy.max_ticks:
        notes.append(f"tick {scene.tick:,} of {policy.max_ticks:,}")
    return [note for note in notes if note]
