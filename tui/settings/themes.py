"""The app's two themes, and the look that goes with any theme."""

from typing import Any

from textual.app import App
from textual.theme import Theme

from jamroom.tui.text.colours import DARK, LIGHT, Colours

NIGHT = Theme(
    name="jamroom-dark", dark=True, primary="#8fb4ff", accent="#f5c26b", foreground="#dcdfec",
    background="#151722", surface="#1b1e2b", panel="#232738", success="#7fd99a", warning="#f5c26b",
    error="#ff8491", variables={"block-cursor-background": "#2f3550", "block-cursor-foreground": "#ffffff"},
)  # fmt: skip
DAY = Theme(
    name="jamroom-light", dark=False, primary="#2456c4", accent="#945c00", foreground="#22252f",
    background="#fbfbfd", surface="#f2f3f8", panel="#e9ebf4", success="#17753a", warning="#945c00",
    error="#c0263a", variables={"block-cursor-background": "#d5dcf3", "block-cursor-foreground": "#101219"},
)  # fmt: skip


def colours_of(app: App[Any]) -> Colours:
    return DARK if app.current_theme.dark else LIGHT
