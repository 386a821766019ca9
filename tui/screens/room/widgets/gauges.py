"""The harmony gauges: a bar, a number and a sparkline each."""

from rich.style import Style
from rich.text import Text

from jamroom.engine.harmony import GAUGES, HIGH_STRAIN, LOW_RESOLUTION
from jamroom.engine.state import WINDOW_BARS
from jamroom.tui.screens.room.widgets.readout import Readout
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import bar, decimal, sparkline
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.safe import line

HIGH_REPETITION = 0.7
LABEL_WIDTH = 11


class Gauges(Readout):
    def titles(self, scene: Scene) -> tuple[str, str]:
        span = "run" if scene.viewpoint.whole_run else f"{WINDOW_BARS} bars"
        harmony = scene.now.harmony
        title = f"{'Est. harmony' if scene.state.protocol.estimates_stances else 'Harmony'} · {span}"
        if not (harmony.signal and scene.settled):
            return title, ""
        score = (
            f"score {harmony.score:+,} " if abs(harmony.score) < 1000 else ""
        )  # a larger one would crowd out the strain
        return title, f"{score}strain {decimal(harmony.strain)}{'!' if harmony.strain > HIGH_STRAIN else ''}"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, harmony = scene.colours, scene.now.harmony
        troubles = {
            "tension": harmony.strain > HIGH_STRAIN,
            "resolved": harmony.resolution_rate < LOW_RESOLUTION,
        }
        lines = []
        for label, metric in GAUGES.items():
            values = [getattr(m.harmony, metric) if m.harmony.signal and scene.settled else None for m in scene.history]
            colour = colours.warn if label == "tension" else colours.accent
            lines.append(_gauge(scene, label, values, colour, troubles.get(label, False), width))
        repeats = scene.repetition
        return [
            *lines,
            _gauge(scene, "repetition", repeats, colours.warn, (repeats[-1] or 0) > HIGH_REPETITION, width),
        ]


def _gauge(scene: Scene, label: str, values: list[float | None], colour: Style, trouble: bool, width: int) -> Text:
    colours, value = scene.colours, values[-1]
    if value is None:
        return line(
            (label.ljust(LABEL_WIDTH), colours.dim),
            ("no signal" if scene.settled else "reading…", colours.dim + ITALIC),
        )
    spare = max(0, width - LABEL_WIDTH - 5)
    bar_width = (spare + 1) // 2 if spare < 16 else spare * 2 // 5
    trend = sparkline(values[len(values) - min(len(values), spare - bar_width) :])
    colour = colours.bad if trouble else colour
    return line(
        (label.ljust(LABEL_WIDTH), colours.bad + BOLD if trouble else ""),
        bar(value, bar_width, colour, colours),
        (f" {decimal(value)}", colours.bad + BOLD if trouble else BOLD),
        ("!" if trouble else " ", colours.bad + BOLD),
        (trend.rjust(spare - bar_width), colour + Style(dim=True)),
    )
