"""The panels, by protocol. Chat needs none."""

from jamroom.engine.core.registry import Registry
from jamroom.tui.screens.room.panels.panel import Panel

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
