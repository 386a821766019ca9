"""Harmony: a sentence, the gauges and any alarm. A click on a gauge shows what moved it."""

from rich.style import Style
from rich.text import Text

from jamroom.engine.log.readings import GAUGES
from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable, padded
from jamroom.tui.session import harmony
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import bar, decimal, figure, shares, sparkline
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import fitted, line

LABEL_WIDTH = 11
MOST_SENTENCE_LINES = 4


class HarmonyPanel(SceneWidget):
    def titles(self, scene: Scene) -> tuple[str, str]:
        title = f"Harmony · as {scene.viewpoint.viewer} knows" if scene.knowledge else "Harmony"
        if scene.state.stage.estimates_stances and "tension" in harmony.gauges_to_show(scene):
            read = scene.state.messages - (scene.knowledge.unknown if scene.knowledge else 0)
            return title, f"{scene.now.run.sided:,} of {read:,} took a side"
        if not scene.viewpoint.whole_run:
            return title, f"{scene.key('gauge_span')} more · {scene.key('plot')} plot"
        run = scene.now.run
        return f"{title} · whole run", f"score {run.score:+,} strain {decimal(run.strain)}" if run.signal else ""

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, is_short = scene.colours, self.screen.has_class("-short")
        alarms = harmony.alarms(scene)
        gauges = [
            clickable(_gauge(scene, name, harmony.gauge_values(scene, name), name in alarms, width), "gauge", name)
            for name in harmony.gauges_to_show(scene)
        ]
        # The usual number of lines is kept free, so that the gauges hold still as the sentence changes.
        lines = padded(_whole_sentences(harmony.sentences(scene), width), 3 if scene.tree else 2)
        gap = [] if is_short else [Text()]
        lines += gap + padded(gauges, harmony.SHOWN_GAUGES)
        is_in_chat = scene.current is not None and bool(scene.findings_beside(scene.current))
        gives_way = scene.records.requests or (is_short and is_in_chat and scene.state.question_state)  # to other boxes
        if (trouble := harmony.trouble(scene)) and not gives_way:
            alarm = hanging(line(("◆ ", colours.warn)), line((trouble, colours.warn)), width, 3 if is_short else 6)
            lines += gap + [clickable(row, "command", "next_finding") for row in alarm]
        return lines


class HarmonyStrip(SceneWidget):
    """The same on one line, for when the chat has taken the side column."""

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, alarms = scene.colours, harmony.alarms(scene)
        text = Text()
        for name in harmony.gauges_to_show(scene):
            if (value := harmony.gauge_values(scene, name)[-1]) is not None:
                shown = f"{figure(name, value)}{'!' if name in alarms else ''}"
                gauge = line((f" {name} ", colours.dim), (shown, colours.bad + BOLD if name in alarms else BOLD), " ")
                text.append_text(clickable(gauge, "gauge", name))
        return [fitted(line(text, " ", " ".join(harmony.sentences(scene))), width)]


def _whole_sentences(sentences: list[str], width: int) -> list[Text]:
    while len(sentences) > 1 and len(wrapped(line(" ".join(sentences)), width)) > MOST_SENTENCE_LINES:
        sentences = sentences[:-1]
    return hanging(Text(), line(" ".join(sentences)), width, MOST_SENTENCE_LINES)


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
