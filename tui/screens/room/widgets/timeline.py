"""The place in the log, with marks for stages, findings and the stop. Click or drag to seek."""

from rich.text import Text
from textual import events

from jamroom.tui.screens.room.widgets.base import Clicked, SceneWidget
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale


class Timeline(SceneWidget):
    needs_state = False

    def _track_width(self, scene: Scene, width: int) -> int:
        return max(2, width - 2 * len(f"{scene.playback.last_tick:,}") - 7)

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, last, cells = scene.colours, scene.playback.last_tick, self._track_width(scene, width)

        cell = TickScale(last, cells).cell
        here = cell(scene.tick)
        track = [("━", colours.accent)] * here + [("─", colours.faint)] * (cells - here)
        for stage in scene.log.head.stages[1:]:
            track[cell(stage.first)] = ("▸", BOLD)
        if scene.log.head.stop and scene.log.head.tick == last:
            track[-1] = ("■", colours.dim)
        for finding in scene.all_findings:
            track[cell(finding.ticks[0])] = ("◆", colours.warn)
        track[here] = ("◈", colours.warn + BOLD) if track[here][0] == "◆" else ("●", colours.accent + BOLD)
        return [line(" ", *track, f"  {scene.tick:{len(f'{last:,}')},}", (f" / {last:,}", colours.dim))]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        self._seek(event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._seek(event.x)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _seek(self, x: int) -> None:
        if self.scene:
            share = (x - 1) / (self._track_width(self.scene, self.size.width) - 1)
            self.post_message(Clicked("tick", round(share * self.scene.playback.last_tick)))
