"""The panels, by protocol. Chat needs none."""

from jamroom.engine.registry import Registry
from jamroom.tui.screens.room.widgets.readout import Readout

PANELS: Registry[type[Readout]] = Registry(
    "panel",
    "jamroom.tui.screens.room.panels",
    {
        "jam": "jam:JamPanel",
        "hive": "hive:HivePanel",
        "riff": "riff:RiffPanel",
        "crew": "crew:CrewPanel",
    },
)
