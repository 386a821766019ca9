"""Colours. Meaning never rests on them alone: each use also has a glyph, a word or a text style."""

from dataclasses import dataclass
from functools import cached_property

from rich.style import Style

from jamroom.engine.core.events import WELL_ENDED
from jamroom.engine.core.roster import Roster


@dataclass(frozen=True, eq=False)
class Colours:
    dim: Style
    faint: Style
    accent: Style
    good: Style
    bad: Style
    warn: Style
    code: Style
    selected: Style
    voices: tuple[str, ...]
    syntax: str

    @cached_property
    def _voice_styles(self) -> list[Style]:
        return [Style(color=colour) for colour in self.voices]

    def voice(self, who: str, roster: Roster) -> Style:
        """An agent's own colour, by seat. People are in the colour of text."""
        seat = roster.seats.get(who)
        return Style() if seat is None else self._voice_styles[seat % len(self.voices)]

    def name(self, who: str, roster: Roster) -> tuple[str, Style]:
        return who, self.voice(who, roster) + BOLD

    def stop(self, reason: str) -> Style:
        return self.good if reason in WELL_ENDED else self.bad if reason == "failed" else self.warn

    def stance(self, value: int) -> tuple[str, Style]:
        """The glyph and colour of a stance, by its sign."""
        if value > 0:
            return "▲", self.good
        return ("▼", self.bad) if value < 0 else ("·", self.faint)


BOLD = Style(bold=True)
ITALIC = Style(italic=True)
UNDERLINE = Style(underline=True)
STRIKE = Style(strike=True)
REVERSE = Style(reverse=True)


def _colours(styles: str, voices: str, syntax: str) -> Colours:
    dim, faint, accent, good, bad, warn, code, selected = (Style.parse(s) for s in styles.split(","))
    return Colours(dim, faint, accent, good, bad, warn, code, selected, tuple(voices.split()), syntax)


DARK = _colours(
    "#9399b2, #565c75, #8fb4ff, #7fd99a, #ff8491, #f5c26b, #d7c4a1, on #232738",
    "#7cc4ff #ffb27d #8fe0b0 #f29fd0 #c3a6ff #e8d875 #6fdcd8 #ff9a9a #b5d67f #a5b4fc #e3b5a4 #8ed0e8",
    "github-dark",
)
LIGHT = _colours(
    "#5f6478, #a4a8b8, #2456c4, #17753a, #c0263a, #945c00, #7a4f12, on #e9ebf4",
    "#0b62b8 #b04e00 #0c7a4c #b0287c #6a3fd0 #7a6a00 #00747a #c0392b #4c7410 #3f4bc0 #8a5238 #1d6a8a",
    "friendly",
)
# For printed output, where the terminal's own palette is the only one known to suit its background.
PRINTED = _colours(
    "dim, dim, blue, green, red, yellow, none, none",
    "cyan yellow green magenta blue red bright_cyan bright_magenta bright_green bright_blue",
    "ansi_dark",
)
