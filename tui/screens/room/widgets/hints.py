"""The bottom line: as many of the main keys as fit."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene, unavailable_commands
from jamroom.tui.settings.keys import COMMANDS
from jamroom.tui.text.safe import line
from jamroom.tui.widgets.basic import hint

WORDS_FOR_CALLS = {"briefing": "request", "next_desk": "chat"}
RANKS_FOR_CALLS = {"next_finding": 1, "briefing": 2, "next_desk": 3, "fold": 3, "find": 4, "find_cause": 4}
RANKS_FOR_CALLS |= {"next_view": 5, "why": 6, "say": 9}
RANKS_FOR_IMPORTS = {"find": 4, "say": 12, "fork": 12}  # only stand-ins would answer


class KeyHints(SceneWidget):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        idle = unavailable_commands(scene)
        words = {command.id: command.hint for command in COMMANDS.values() if command.hint and command.id not in idle}
        if scene.playback.playing:
            words["play"] = "pause"
        elif scene.playback.at_end and (scene.state.stop or scene.playback.is_read):
            words["play"] = "replay"
            del words["step"]
        if not scene.viewpoint.viewer:
            words.pop("everyone", None)
        if not scene.all_findings:
            words.pop("next_finding", None)
        ranks = {id: command.rank for id, command in COMMANDS.items()}
        if scene.records.requests:
            ranks |= RANKS_FOR_CALLS
            words = {id: word for id in COMMANDS if id not in idle and (word := WORDS_FOR_CALLS.get(id, words.get(id)))}
        elif not scene.records.rules:
            ranks |= RANKS_FOR_IMPORTS
        hints = {id: clickable(hint(scene.key(id), word, scene.colours), "command", id) for id, word in words.items()}
        while len(hints) > 1 and sum(text.cell_len for text in hints.values()) > width:
            del hints[max(hints, key=ranks.__getitem__)]
        return [line(*hints.values())]
