"""The bottom line: as many of the main keys as fit."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene, unavailable_commands
from jamroom.tui.settings.keys import COMMANDS
from jamroom.tui.text.safe import line
from jamroom.tui.widgets.basic import hint


class KeyHints(SceneWidget):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        idle = unavailable_commands(scene)
        words = {command.id: command.hint for command in COMMANDS.values() if command.hint and command.id not in idle}
        if scene.playback.playing:
            words["play"] = "pause"
        if not scene.all_findings:
            del words["next_finding"]
        hints = {id: clickable(hint(scene.key(id), word, scene.colours), "command", id) for id, word in words.items()}
        while len(hints) > 1 and sum(text.cell_len for text in hints.values()) > width:
            del hints[max(hints, key=lambda id: COMMANDS[id].rank)]
        return [line(*hints.values())]
