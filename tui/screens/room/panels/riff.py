"""The mode, surprise by round, the streak and the best riff so far."""

from rich.text import Text

from jamroom.engine.protocols.riff.protocol import RiffProtocol
from jamroom.tui.screens.room.panels.registry import Panel
from jamroom.tui.screens.room.widgets.base import clickable, padded
from jamroom.tui.session.scene import Scene, has_modes
from jamroom.tui.text.charts import decimal, sparkline
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line, spread

ROOMY_HEIGHT = 32
LABEL = 9


class RiffPanel(Panel):
    terms = {
        "round": "One riff from each rival.",
        "surprise": "How unlike the recent riffs a round's wording is, from 0 to 1.",
        "mode": "How to answer: escalate after high surprise, invert after some, be provoked by none, or pivot.",
        "streak": "Productive rounds in a row. Flat ones in a row make the room stale.",
        "★": "A landing: a strong riff in a round of high surprise.",
    }

    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Riffs", f"{scene.key('mode')} sets the mode" if has_modes(scene) else ""

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        riff, colours = scene.known.protocol, scene.colours
        assert isinstance(riff, RiffProtocol)
        metrics, verdicts = riff.session.metrics(), riff.verdicts
        rivals = riff.spec.policy.style == "rivals"

        def row(label: str, left: Text, right: Text | None = None) -> Text:
            return spread(line((label.ljust(LABEL), colours.dim), left), right or Text(), width)

        mode = line((riff.session.mode.value if rivals else riff.spec.policy.style, colours.accent + BOLD))
        if steered := riff.steering(riff.round + 1):
            mode.append_text(line((f" → {steered.mode.value}", colours.dim)))
        shown = verdicts[-max(1, width - LABEL - 4) :]
        spark = line(*(("★", colours.warn) if v.landed else (sparkline([v.surprise]), colours.accent) for v in shown))
        flat = riff.session.unproductive_streak
        streak = line((f"{flat} flat", colours.bad)) if flat else line(str(metrics.streak))
        landings = line((f"★ {metrics.landed_count}", colours.warn if metrics.landed_count else colours.dim))
        lines = [
            row("next" if verdicts and not riff.played else "mode", mode),
            row("surprise", spark, line(decimal(verdicts[-1].surprise) if verdicts else "")),
            row("streak", streak, landings),
        ]
        landing = bool(verdicts) and verdicts[-1].landed and verdicts[-1].tick == scene.tick
        if landing:
            lines[0] = line(("★ ★ ★  LANDED  ★ ★ ★".center(width), colours.warn + BOLD + REVERSE))
        most = 5 if self.screen.size.height >= ROOMY_HEIGHT else 2
        shown_riff = riff.round_best if landing else riff.best
        if shown_riff is None:
            return lines + padded([line(("no riff yet", colours.dim + ITALIC))], 1 + most)
        best, text = shown_riff
        glyph, colour = colours.stance(best.quality)
        grade = line((f"{glyph} {best.quality.name.lower()}", colour if best.quality else colours.dim))
        quoted = padded(hanging(Text(), line((text[:400], ITALIC)), width, most), most)
        credit = row("landed" if landing else "best", line(colours.name(best.agent, scene.roster)), grade)
        return [*lines, *(clickable(text, "cited", best.seq) for text in (credit, *quoted))]
