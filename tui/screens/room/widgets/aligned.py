"""Split views that line up by tick: a message that one cannot see is a gap opposite it in the other."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.blocks import Blocks
from jamroom.tui.session.rows import Rows
from jamroom.tui.session.scene import Scene


class AlignedBlocks:
    """One pane's blocks, over the messages of all the panes, each as tall as the tallest beside it."""

    def __init__(self, scene: Scene, pane: int, width: int, airy: bool) -> None:
        viewers = scene.viewpoint.viewers
        self.rows = Rows.union([scene.rows(viewer) for viewer in viewers])
        self._panes = [Blocks(scene, viewer, width, airy, self.rows) for viewer in viewers]
        self._own = self._panes[pane]

    def __len__(self) -> int:
        return len(self._own)

    def __getitem__(self, row: int) -> list[Text]:
        above = max(len(pane.above(row)) for pane in self._panes)
        below = max(len(pane.below(row)) for pane in self._panes)
        own_above, own_below = self._own.above(row), self._own.below(row)
        return [*own_above, *[Text()] * (above - len(own_above)), *own_below, *[Text()] * (below - len(own_below))]
