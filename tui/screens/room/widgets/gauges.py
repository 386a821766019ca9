"""The gauges that have a signal: a bar, a number and a sparkline each. A click on one says what moved it."""

from rich.style import Style
from rich.text import Text

from jamroom.engine.log.readings import GAUGES, with_signal
from jamroom.engine.state import WINDOW_BARS
from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import bar, decimal, figure, shares, sparkline
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.safe import fitted, line

LABEL_WIDTH = 11


def _names(scene: Scene, brief: bool) -> list[str]:
    """A gauge keeps its row once it has had a signal, so that the panel holds still."""
    names = {*with_signal(scene.history), *with_signal([scene.now], whole=True)}
    return [name for name in GAUGES if name in names and not (brief and name == "cohesion")]


class GaugePanel(SceneWidget):
    def titles(self, scene: Scene) -> tuple[str, str]:
        whole_run = scene.viewpoint.whole_run
        span = "run" if whole_run else f"{WINDOW_BARS * scene.state.playing.policy.ticks_per_turn} ticks"
        title = f"Harmony · as {scene.viewpoint.viewer} knows" if scene.knowledge else f"Harmony · {span}"
        harmony = scene.now.harmony(whole_run)
        if scene.state.stage.estimates_stances:
            read = scene.state.messages - (scene.knowledge.unknown if scene.knowledge else 0)
            return title, f"{scene.now.run.sided:,} of {read:,} took a side"
        if not harmony.signal:
            return title, ""
        score = f"score {harmony.score:+,} " if abs(harmony.score) < 1000 else ""  # more would crowd out the strain
        alarm = "!" if "tension" in harmony.alarms() else ""
        return title, f"{score}strain {decimal(harmony.strain)}{alarm}"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        whole_run = scene.viewpoint.whole_run
        history, alarms = [reading.values(whole_run) for reading in scene.history], scene.now.alarms(whole_run)
        lines = [
            clickable(_gauge(scene, name, [each.get(name) for each in history], name in alarms, width), "gauge", name)
            for name in _names(scene, brief=self.screen.has_class("-short"))
        ]
        return lines or [line(("nothing to measure yet", scene.colours.dim + ITALIC))]


class GaugeStrip(SceneWidget):
    """The gauges on one line, for when the chat has taken their column."""

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, whole_run = scene.colours, scene.viewpoint.whole_run
        values, alarms, text = scene.now.values(whole_run), scene.now.alarms(whole_run), Text()
        for name in _names(scene, brief=True):
            if name in values:
                shown = f"{figure(name, values[name])}{'!' if name in alarms else ''}"
                gauge = line((f" {name} ", colours.dim), (shown, colours.bad + BOLD if name in alarms else BOLD), " ")
                if text.cell_len + gauge.cell_len <= width + 1:
                    text.append_text(clickable(gauge, "gauge", name))
        return [fitted(text, width)]


def _gauge(scene: Scene, name: str, values: list[float | None], trouble: bool, width: int) -> Text:
    colours, value, drawn = scene.colours, values[-1], shares(name, values)
    spare = max(0, width - LABEL_WIDTH - 5)
    bar_width = (spare + 1) // 2 if spare < 16 else spare * 2 // 5
    trend = sparkline(drawn[len(drawn) - min(len(drawn), spare - bar_width) :])
    colour = colours.bad if trouble else colours.warn if GAUGES[name].high_is_bad else colours.accent
    number = " –" if value is None else f" {figure(name, value)}"
    return line(
        (name.ljust(LABEL_WIDTH), colours.bad + BOLD if trouble else colours.dim if value is None else ""),
        bar(drawn[-1] or 0, bar_width + 4 - max(4, len(number)), colour, colours),
        (number.rjust(4), colours.bad + BOLD if trouble else BOLD),
        ("!" if trouble else " ", colours.bad + BOLD),
        (trend.rjust(spare - bar_width), colour + Style(dim=True)),
    )
