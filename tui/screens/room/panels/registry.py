"""What each protocol shows beside the chat. One line a protocol; chat needs no panel."""

from pkgutil import resolve_name

from tui.widgets.readout import Readout

PANELS = {
    "jam": "tui.panels.jam:JamPanel",
    "hive": "tui.panels.hive:HivePanel",
    "riff": "tui.panels.riff:RiffPanel",
    "crew": "tui.panels.crew:CrewPanel",
}


def panels_for(protocol: str) -> list[Readout]:
    return [resolve_name(PANELS[protocol])(id="panel", classes="box")] if protocol in PANELS else []
