"""The trace: a lane for each participant along the timeline. Enter on one seeks there, in that view."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from jamroom.engine.text.wording import excerpt
from jamroom.tui.screens.room.widgets.base import around, clickable
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings.keys import binding
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale
from jamroom.tui.text.trace_lanes import TraceLanes
from jamroom.tui.widgets.basic import DrawnLines, hints, masthead
from jamroom.tui.widgets.prompt import InputLine

NARROWEST_TRACK = 24
MOST_CELLS_A_TICK = 5


class TraceScreen(Screen[tuple[str, int] | None]):
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("left", "other_fact(-1)", show=False),
        Binding("right", "other_fact(1)", show=False),
        Binding("enter", "choose", show=False),
        Binding("slash", "ask", show=False),
        binding("trace", "ask"),
        binding("leave", "dismiss"),
        binding("quit", "dismiss"),
    ]

    def __init__(self, playback: Playback, text: str) -> None:
        super().__init__()
        self._playback, self._text, self._chosen = playback, text, 0
        self._facts = [fact.id for fact in playback.log.head.spec.facts]
        self._prompt = InputLine()

    def compose(self) -> ComposeResult:
        colours = colours_of(self.app)
        self._follow(self._text)
        keys = {"↑↓": "lane", "enter": "open their view"}
        if self._facts:
            keys["←→"] = "fact"
        keys |= {"/": "phrase", "esc": "back"}
        yield DrawnLines(
            lambda width, height: [masthead("trace: who received it, and who did not", colours)], "masthead"
        )
        yield DrawnLines(self._draw, "lanes")
        yield DrawnLines(lambda width, height: [hints(keys, colours)], "keys")
        yield self._prompt

    def _follow(self, text: str) -> None:
        if text.strip('" '):
            self._text, self._lanes = text, TraceLanes(self._playback.log, text, colours_of(self.app))
            lanes = self._lanes
            missing = (
                n for n, who in enumerate(lanes.names) if who in lanes.lanes and lanes.lanes[who].seen.turns_without
            )
            self._chosen = next(missing, 0)
            self.query("#lanes").refresh()

    def _draw(self, width: int, height: int) -> list[Text]:
        lanes, colours = self._lanes, self._lanes.colours
        head = [*self._tabs(width), *(row for text in lanes.heading() for row in wrapped(text, width, 2)), Text()]
        if self._playback.progress:
            head.insert(-1, line(("The file is still being read, so this is not complete.", colours.warn + ITALIC)))
        if not lanes.names:
            return head
        indent = lanes.name_width + 2
        spare = width - indent - max(lanes.verdict(who).cell_len for who in lanes.names) - 2
        beside, last = spare >= NARROWEST_TRACK, self._playback.log.ticks
        track = TickScale(last, min(spare if beside else width - indent, MOST_CELLS_A_TICK * last + 1))
        foot = [line(" " * indent, track.axis(colours)), Text(), lanes.legend()]
        spaced = 2 * len(lanes.names) + len(head) + len(foot) + 4 <= height
        rows: list[Text] = []
        focus = 0
        for number, who in enumerate(lanes.names):
            focus = len(rows) if number == self._chosen else focus
            pointer = ("▸ " if number == self._chosen else "  ", colours.accent + BOLD)
            lane = line(pointer, lanes.name(who), lanes.drawn(who, track))
            verdict = lanes.verdict(who)
            own = [line(lane, "  ", verdict)] if beside else [lane, line(" " * indent, verdict)]
            rows += [clickable(row, "lane", number) for row in own]
            if spaced and beside and who != lanes.names[-1]:
                rows.append(Text())
        lines = [*head, *around(rows, focus, max(1, height - len(head) - len(foot)), colours.dim), *foot]
        return [*lines, Text(), *self._quoted(width, height - len(lines) - 1)]

    def _tabs(self, width: int) -> list[Text]:
        """The room's facts, from as far along as it takes to show the current one."""
        colours, facts = self._lanes.colours, self._facts
        first = place = facts.index(self._text) if self._text in facts else 0
        while first and sum(len(fact) + 2 for fact in facts[first - 1 : place + 1]) <= width:
            first -= 1
        styles = {self._text: colours.accent + BOLD + REVERSE}
        tabs = (line((f" {fact} ", styles.get(fact, colours.dim))) for fact in facts[first : first + width])
        return [line(*map(clickable, tabs, ["fact"] * width, facts[first:])), Text()] if facts else []

    def _quoted(self, width: int, height: int) -> list[Text]:
        """What the chosen participant said at the point where its lane turns."""
        lanes, log = self._lanes, self._playback.log
        who = lanes.names[self._chosen]
        tick, count = lanes.turning_point(who), log.state_at(lanes.turning_point(who)).messages
        said = [m for m in log.messages[max(0, count - 10) : count] if (m.tick, m.author) == (tick, who)]
        if not said or height < 1:
            return []
        head = line(lanes.colours.name(who, log.head.roster), (f" at {tick:,}  ", lanes.colours.dim))
        return hanging(head, line((excerpt(said[-1].text, 600), ITALIC)), width, height)

    def action_move(self, by: int) -> None:
        self._chosen = max(0, min(self._chosen + by, len(self._lanes.names) - 1))
        self.query("#lanes").refresh()

    def action_other_fact(self, by: int) -> None:
        if facts := self._facts:
            self._follow(facts[(facts.index(self._text) + by) % len(facts) if self._text in facts else 0])

    def action_ask(self) -> None:
        self._prompt.ask("trace", "a phrase, in any letter case, or the id of a fact", self._follow, self._facts)

    def action_choose(self) -> None:
        if self._lanes.names:
            who = self._lanes.names[self._chosen]
            self.dismiss((who, self._lanes.turning_point(who)))

    def on_click(self, event: events.Click) -> None:
        if "fact" in event.style.meta:
            self._follow(event.style.meta["fact"])
        elif (lane := event.style.meta.get("lane")) == self._chosen:
            self.action_choose()
        elif lane is not None:
            self.action_move(lane - self._chosen)
