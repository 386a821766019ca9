"""The base of a protocol's side panel, and the panel of each protocol. Chat needs none."""

from jamroom.engine.core.registry import Registry
from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.session.scene import Scene


class Panel(SceneWidget):
    def __init__(self, protocol: str) -> None:
        super().__init__(classes="box")
        self._protocol = protocol

    def wanted(self, scene: Scene) -> bool:
        return scene.state.stage_spec.protocol == self._protocol


PANELS: Registry[type[Panel]] = Registry(
    "panel",
    "jamroom.tui.screens.room.panels",
    {
        "jam": "jam:JamPanel",
        "hive": "hive:HivePanel",
        "riff": "riff:RiffPanel",
        "crew": "crew:CrewPanel",
    },
)
