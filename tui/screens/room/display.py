"""The room screen's layout and state. Its commands are in the modules that build on it."""

import gc
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.notifications import SeverityLevel
from textual.screen import Screen

from jamroom.engine.turn import Reply, Turn
from jamroom.tui.screens.room.panels.registry import panels_for
from jamroom.tui.screens.room.widgets.about import Spare
from jamroom.tui.screens.room.widgets.banner import Banner
from jamroom.tui.screens.room.widgets.chat import ChatPane
from jamroom.tui.screens.room.widgets.findings import Findings
from jamroom.tui.screens.room.widgets.gauges import Gauges
from jamroom.tui.screens.room.widgets.hints import Hints
from jamroom.tui.screens.room.widgets.metronome import Metronome
from jamroom.tui.screens.room.widgets.readout import Readout
from jamroom.tui.screens.room.widgets.seats import Seats
from jamroom.tui.screens.room.widgets.timeline import Timeline
from jamroom.tui.screens.room.widgets.topbar import TopBar
from jamroom.tui.screens.room.widgets.why import Why
from jamroom.tui.session.launching import Programme
from jamroom.tui.session.pacing import Transport
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import MOST_PANES, Viewpoint
from jamroom.tui.settings.themes import look_of
from jamroom.tui.text.safe import safe_line
from jamroom.tui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from jamroom.tui.app import Jamroom

SEATS_COLUMN_FROM = 110
NARROWEST_PANE = 26
COMFORTABLE_PANE = 40
SIDE_WIDTHS = {"-slim": 28, "-medium": 32, "-wide": 44}
WARM_UP_SECONDS = 0.5
SHORT_PAUSES = (2000, 10, 100)  # for the collector; a command with no screen does better with fewer, longer pauses


class Stage(Screen[None]):
    AUTO_FOCUS = ""
    app: "Jamroom"

    def __init__(
        self, playback: Playback, viewpoint: Viewpoint | None = None, programme: Programme | None = None
    ) -> None:
        super().__init__()
        self.playback = playback
        self.viewpoint = viewpoint or Viewpoint()
        if playback.room and self.viewpoint.viewers == [None]:
            self.viewpoint.viewers = [playback.room.played_by_hand]  # so that a blind round is blind for them too
        self.programme = programme
        self.transport = Transport(playback, self.redraw, self.ask_human)
        self.prompt = Prompt()
        self.panes = [ChatPane(number) for number in range(MOST_PANES)]
        self.scene: Scene
        self._left, self._right, self._spare = Vertical(id="left"), Vertical(id="right"), Spare()
        self._readouts: list[Readout] = []
        self._unsaved = ""
        self._protocol = playback.log.header.room.protocol
        playback.on_break = self._at_breakpoint

    def compose(self) -> ComposeResult:
        yield TopBar()
        with Horizontal(id="middle"):
            with self._left:
                yield Seats(classes="box")
            with Vertical(id="centre"):
                yield Horizontal(*self.panes, id="panes")
                yield Why(classes="box")
            with self._right:
                yield Gauges(classes="box")
                yield from panels_for(self._protocol)
                yield self._spare
                yield Findings(classes="box")
        yield Banner()
        yield Metronome()
        yield Timeline()
        yield Hints()
        yield self.prompt

    def on_mount(self) -> None:
        self._readouts = list(self.query(Readout))
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.redraw())
        self.redraw()
        self.run_worker(self.transport.keep_time())
        self.call_after_refresh(lambda: self.run_worker(self.transport.read_on(self.warn)))
        self.set_timer(WARM_UP_SECONDS, partial(self.run_worker, _warm_up, thread=True))

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_unmount(self) -> None:
        self.app.put_away(self.playback)

    def on_resize(self, event: events.Resize) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The side columns give way, the left one first, until the chat panes are wide enough."""
        width, panes = self.app.size.width, len(self.viewpoint.viewers)
        size = "-slim" if width < 100 else "-medium" if width < 160 else "-wide"
        beside_right = width - SIDE_WIDTHS[size]
        classes = {name: name == size for name in SIDE_WIDTHS}
        # Not by a class on the screen, which would restyle every widget at each split.
        self._left.display = width >= SEATS_COLUMN_FROM and beside_right - 24 >= panes * COMFORTABLE_PANE
        self._right.display = beside_right >= panes * (NARROWEST_PANE if panes == 1 else COMFORTABLE_PANE)
        classes["-short"] = self.app.size.height < 30
        classes["-tall"] = self.app.size.height >= 50
        for name, wanted in classes.items():
            if wanted != self.has_class(name):
                self.set_class(wanted, name)

    def redraw(self) -> None:
        if self.playback.log.header.room.protocol != self._protocol:
            self._begin_anew()
            return
        self.scene = scene = Scene(self.playback, self.viewpoint, look_of(self.app), self.app.keymap)
        shown = scene.roster.desks if self.viewpoint.desk is None else [self.viewpoint.desk]
        self.viewpoint.read_up_to |= dict.fromkeys(shown, scene.messages)
        self._arrange()
        self._spare.arrange_for(len(scene.roster.agents))
        for readout in self._readouts:
            readout.show(scene)
        if self.playback.unsaved not in ("", self._unsaved):
            self._unsaved = self.playback.unsaved
            self.warn(f"Not saved: {self._unsaved} The room carries on.")

    def _begin_anew(self) -> None:
        """A followed file was overwritten by a room of another protocol, which has other panels."""
        if self.is_active:
            self.app.switch_screen(type(self)(self.playback))

    def moved(self) -> None:
        """Call after any change to the playback."""
        self.transport.wake()
        self.redraw()

    def follow_newest(self) -> None:
        self.viewpoint.selected = None
        for pane in self.panes:
            pane.follow()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.app.clear_notifications()
        self.notify(safe_line(message), severity=severity, markup=False)

    def warn(self, message: str) -> None:
        self.notify(safe_line(message), severity="warning", markup=False, timeout=10)

    def handles(self) -> list[str]:
        desks = [f"@#{desk}" for desk in self.scene.roster.desks]
        return [*(f"@{who}" for who in self.scene.participants), "@everyone", *desks]

    def ask_human(self, turn: Turn) -> None:
        def reply(text: str) -> None:
            self.transport.answered(turn, Reply(text, excuse="nothing to add"))

        hint = f"tab completes · nothing passes · esc, then {self.scene.key('briefing')}: the rules"
        self.prompt.ask(f"{turn.agent}, your turn", hint, reply, [*turn.moves, *self.handles()])

    def _at_breakpoint(self, hit: bool) -> None:
        if self.playback.breakpoint is None:
            return
        what = self.playback.breakpoint.describe(self.playback.log)
        if hit:
            self.follow_newest()
            self.tell(f"Paused at tick {self.playback.tick:,}: {what}.")
        else:
            self.tell(f"The end came before the breakpoint ({what}).")


@cache
def _warm_up() -> None:
    """Takes two pauses out of the user's way: loading NumPy for the first view, and the collector's walks
    through all that start-up made."""
    import_module("jamroom.engine.log.projection")
    gc.freeze()
    gc.set_threshold(*SHORT_PAUSES)
