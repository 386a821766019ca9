"""Lanes: beside each message, a mark for each agent that says whether the agent has it at the current tick."""

from rich.style import Style
from rich.text import Text

from jamroom.engine.core.events import Message
from jamroom.engine.visibility.rules import CUT_SHORT, DROPPED, SUMMARISED, WINDOW
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import line

WROTE, HAS, HAS_PART, HAD, LACKS = "◆", "●", "◐", "○", "·"
ONCE_HAD, PARTLY_HAD = (WINDOW, DROPPED), (CUT_SHORT, SUMMARISED)
MOST_LANES = 12  # with more agents they fold to a count
MOST_COUNTED = 200
NARROWEST_TEXT = 34  # the lanes never leave the chat less than this
ROOMY_TEXT = 60


class Lanes:
    def __init__(self, scene: Scene, width: int) -> None:
        self.scene, self.agents = scene, list(scene.roster.agents)
        count = len(self.agents)
        self.spacing = " " if width - 2 * count >= ROOMY_TEXT else ""
        self.is_folded = count > MOST_LANES or width - count < NARROWEST_TEXT + len(str(count))
        self.width = 2 * len(str(count)) + 2 if self.is_folded else count * (1 + len(self.spacing)) + (not self.spacing)
        fewest = 1 if scene.records.requests else 2  # a lone recorded agent can still lose its history
        self._room = width
        is_plain_view = scene.viewpoint.viewers == [None]
        if not (is_plain_view and scene.is_loaded and scene.records.views and fewest <= count <= MOST_COUNTED):
            self.width = 0
        if width - self.width < NARROWEST_TEXT:
            self.width = 0

    def heading(self) -> Text:
        """Each lane's number, which is the agent's number in the cast."""
        if self.is_folded or not self.width:
            return line(("has".ljust(self.width) if self.width else "", self.scene.colours.dim))
        marks = [
            (str(number) if number < 10 else who[0], self._colour(who)) for number, who in enumerate(self.agents, 1)
        ]
        return self._spaced(marks)

    def legend(self) -> str:
        if self.is_folded or not self.width:
            return "has: how many agents have it" if self.width else ""
        if self.scene.records.requests:
            rest = f"  {LACKS} not sent" if self._room > 64 else ""
            return f"{WROTE} wrote  {HAS} has  {HAS_PART} summary/part  {HAD} dropped{rest}"
        return f"{WROTE} wrote it  {HAS} has it  {LACKS} lacks it"

    def beside(self, message: Message | None) -> Text:
        if message is None or not self.width:
            return line(" " * self.width)
        marks = [self._mark(who, message) for who in self.agents]
        if not self.is_folded:
            return self._spaced(marks)
        having, colours = sum(glyph in (WROTE, HAS, HAS_PART) for glyph, _ in marks), self.scene.colours
        count = f"{having}/{len(marks)} ".rjust(self.width)
        return line(
            (count, (colours.faint if having == len(marks) else colours.warn) + Style(meta={"lane": f"{message.seq} "}))
        )

    def _mark(self, who: str, message: Message) -> tuple[str, Style]:
        cause, colour, faint = self.scene.cause(who, message.seq), self._colour(who), self.scene.colours.faint
        if who == message.author and not (self.scene.tree and cause in (DROPPED, SUMMARISED)):
            glyph, style = WROTE, faint if cause in ONCE_HAD else colour + BOLD
        elif not cause or cause in PARTLY_HAD:
            glyph, style = HAS_PART if cause else HAS, colour
        else:
            glyph, style = HAD if cause in ONCE_HAD else LACKS, faint
        return glyph, style + Style(meta={"lane": f"{message.seq} {who}"})

    def _colour(self, who: str) -> Style:
        return self.scene.colours.voice(who, self.scene.roster)

    def _spaced(self, marks: list[tuple[str, Style]]) -> Text:
        return line(*(part for mark in marks for part in (mark, self.spacing)), "" if self.spacing else " ")


def explain_lane(scene: Scene, lane: str) -> str:
    """What a click on a mark says."""
    number, _, who = lane.partition(" ")
    causes = {each: scene.cause(each, int(number)) for each in ([who] if who else scene.roster.agents)}
    lacking = [f"{each}: {cause}" for each, cause in causes.items() if cause]
    if not who:
        return (
            f"Without this message: {'; '.join(lacking[:MOST_LANES])}." if lacking else "Every agent has this message."
        )
    if not causes[who]:
        return f"{who} has this message."
    if causes[who] == SUMMARISED:
        return f"{who} had this message, and now has a summary in its place."
    how = (
        "has part of" if causes[who] in PARTLY_HAD else "no longer has" if causes[who] in ONCE_HAD else "does not have"
    )
    return f"{who} {how} this message: {causes[who]}."
