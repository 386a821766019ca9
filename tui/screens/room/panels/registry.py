"""What each protocol shows beside the chat. One line a protocol; chat needs no panel."""

from pkgutil import resolve_name

from jamroom.tui.screens.room.widgets.readout import Readout

PANELS = {
    "jam": "jamroom.tui.screens.room.panels.jam:JamPanel",
    "hive": "jamroom.tui.screens.room.panels.hive:HivePanel",
    "riff": "jamroom.tui.screens.room.panels.riff:RiffPanel",
    "crew": "jamroom.tui.screens.room.panels.crew:CrewPanel",
}


def panels_for(protocol: str) -> list[Readout]:
    return [resolve_name(PANELS[protocol])(id="panel", classes="box")] if protocol in PANELS else []
