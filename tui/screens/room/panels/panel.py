"""The base of a protocol's side panel, which shows for as long as a stage of that protocol is played."""

from jamroom.tui.screens.room.widgets.readout import Readout
from jamroom.tui.session.scene import Scene


class Panel(Readout):
    def __init__(self, protocol: str) -> None:
        super().__init__(classes="box")
        self._protocol = protocol

    def wanted(self, scene: Scene) -> bool:
        return scene.settled and scene.state.playing.protocol == self._protocol
