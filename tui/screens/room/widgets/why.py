"""The why pane, under the chat."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.session.explain import Explanation
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.safe import line


class WhyPanel(SceneWidget):
    def wanted(self, scene: Scene) -> bool:
        return scene.viewpoint.why

    def titles(self, scene: Scene) -> tuple[str, str]:
        message = scene.explained
        title = f"Why · tick {message.tick:,} · message {message.seq:,}" if message else f"Why · tick {scene.tick:,}"
        return title, f"{scene.key('up')}{scene.key('down')} another message"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        lines = Explanation(scene, scene.explained, width).lines()
        if 0 < height < len(lines):
            return [*lines[: height - 1], line((f"… press {scene.key('open')} for the rest", scene.colours.dim))]
        return lines
