"""The room's description and settings, shown under the voices when the right column has space."""

from collections.abc import Iterator

import msgspec
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from jamroom.engine.core.spec import PhasedPolicy, RoomSpec
from jamroom.tui.screens.room.widgets.base import SceneWidget, around
from jamroom.tui.screens.room.widgets.seats import VoicesPanel
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line, spread

BORDER_LINES = 2
FEWEST_ABOUT_LINES = 4
FOR_LIVE_SEATS = ("token_budget", "max_failures")
FOR_A_QUESTION = ("conformity", "candour", "report_back")


class AboutPanel(SceneWidget):
    def titles(self, scene: Scene) -> tuple[str, str]:
        if scene.records.requests and not scene.log.header.program:
            return "This room", f"{scene.key('briefing')} shows a request"
        return "This room", f"{scene.key('fork')} forks and changes it"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, header, spec = scene.colours, scene.log.header, scene.state.playing
        words = [f"Forked at tick {header.forks[-1].tick:,}." if header.forks else spec.about]
        if header.program:
            words.append("A recorded program. Each view is what that agent's latest request held.")
        elif scene.records.requests:
            words.append(f"Imported from {scene.records.format}. Each view is what that agent's latest request held.")
        elif not scene.records.rules:
            sight = "records" if scene.records.sight else "does not record"
            words.append(f"Imported from {scene.records.format}, which {sight} who saw what.")
        lines = hanging(Text(), line(" ".join(filter(None, words)) or scene.state.protocol.summary), width, height)
        if not scene.records.seed or len(lines) + 2 >= height:
            return lines
        return around([*lines, Text(), *_settings(spec, colours, width)], 0, height, colours.dim)


def _settings(spec: RoomSpec, colours: Colours, width: int) -> Iterator[Text]:
    """Settings that differ from the defaults come first, and those that every protocol has come last."""
    policy, defaults = spec.policy, type(spec.policy)()
    idle = (*(() if spec.live_seats() else FOR_LIVE_SEATS), *(() if spec.question else FOR_A_QUESTION))
    idle += () if getattr(policy, "rule", "") else ("speaker_timeout",)
    idle += () if getattr(policy, "best", "") and not spec.stages else ("best",)  # no spoiler for a staged room
    keys = (key for key in policy.__struct_fields__ if key not in idle)
    usual = {key: getattr(policy, key) == getattr(defaults, key) for key in keys}
    for key in sorted(
        usual, key=lambda key: (usual[key], key not in FOR_A_QUESTION, key in PhasedPolicy.__struct_fields__)
    ):
        name, value = line((f"{key} ", colours.dim)), line((_written(getattr(policy, key)), "" if usual[key] else BOLD))
        fits = name.cell_len + value.cell_len <= width
        yield from [spread(name, value, width)] if fits else hanging(name, value, width, 3)


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {item[0] if len(item) == 1 else len(item)}" for key, item in value.items()) or "none"
    if isinstance(value, tuple):
        return ", ".join(map(_written, value)) or "none"
    return value or "none" if isinstance(value, str) else msgspec.json.encode(value).decode()


class VoicesAndAbout(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._voices = 0

    def compose(self) -> ComposeResult:
        yield VoicesPanel(classes="box")
        yield AboutPanel(classes="box")

    def arrange_for(self, voices: int) -> None:
        self._voices = voices
        height = self.size.height
        self.set_class(height < BORDER_LINES + 1, "-cramped")
        self.set_class(height >= voices + FEWEST_ABOUT_LINES + 2 * BORDER_LINES, "-roomy")

    def on_resize(self) -> None:
        self.arrange_for(self._voices)
