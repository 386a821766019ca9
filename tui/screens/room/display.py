"""The room screen's widgets, their layout, and the base of the commands that act on them."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.screen import Screen

from jamroom.engine.core.turn import Reply, Turn
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.room.panels.question import QuestionPanel
from jamroom.tui.screens.room.panels.registry import PANELS
from jamroom.tui.screens.room.widgets.banner import Banner
from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.screens.room.widgets.cast import CastStrip
from jamroom.tui.screens.room.widgets.chat import ChatPane
from jamroom.tui.screens.room.widgets.findings import FindingsPanel
from jamroom.tui.screens.room.widgets.harmony import HarmonyPanel, HarmonyStrip
from jamroom.tui.screens.room.widgets.hints import KeyHints
from jamroom.tui.screens.room.widgets.metronome import MetronomeBar
from jamroom.tui.screens.room.widgets.topbar import TopBar
from jamroom.tui.screens.room.widgets.why import WhyPanel
from jamroom.tui.session.beats import Beats
from jamroom.tui.session.pacing import Pacer
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import MOST_PANES, Viewpoint
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.safe import safe_line
from jamroom.tui.widgets.prompt import InputLine

NARROWEST_PANE = 26
COMFORTABLE_PANE = 40
SIDE_WIDTHS = {"-slim": 28, "-medium": 36, "-wide": 44}
ONE_LINE_BARS = 3  # the top bar, the cast and the hints
BOX_ROWS, BOX_COLUMNS = 2, 4  # taken by a box's border and padding


class ProtocolChanged(Message):
    """A followed file was overwritten by a room of another protocol, which has other panels."""


class Display:
    def __init__(self, screen: Screen[None], playback: Playback, viewpoint: Viewpoint | None) -> None:
        self.screen = screen
        self.playback = playback
        self.viewpoint = viewpoint or Viewpoint()
        if playback.room and self.viewpoint.viewers == [None]:
            self.viewpoint.viewers = [playback.room.played_by_hand]  # so that a blind round is blind for them too
        self.pacer = Pacer(playback, self.redraw, self.ask_human)
        self.prompt = InputLine()
        self.panes = ChatPane.side_by_side(MOST_PANES)
        self.scene: Scene
        self._right, self._beats = Vertical(id="right"), Beats()
        self._harmony_strip = HarmonyStrip()
        self._banner, self._metronome = Banner(), MetronomeBar()
        self._widgets: list[SceneWidget] = []
        self._side_width, self._drawn_at = 0, Size()
        self._unsaved = ""
        self._protocols = _protocols(playback)
        playback.on_break = self._at_breakpoint

    @property
    def app(self) -> BaseApp:
        assert isinstance(self.screen.app, BaseApp)
        return self.screen.app

    def compose(self) -> ComposeResult:
        self.arrange()  # now, or each widget would be styled twice
        yield TopBar()
        yield CastStrip()
        with Horizontal(id="middle"):
            with Vertical(id="centre"):
                yield Horizontal(*self.panes, id="panes")
                yield WhyPanel(classes="box")
            with self._right:
                yield HarmonyPanel(classes="box")
                yield from (PANELS[protocol](protocol) for protocol in self._protocols if protocol in PANELS)
                yield QuestionPanel(classes="box")
                yield FindingsPanel(classes="box")
                if self.playback.log.header.has_requests:
                    from jamroom.tui.screens.room.widgets.context import ContextPanel  # it loads the model APIs

                    yield ContextPanel(classes="box")
        yield self._harmony_strip
        yield self._banner
        yield self._metronome
        yield KeyHints()
        yield self.prompt

    def start(self) -> None:
        self._widgets = list(self.screen.query(SceneWidget))
        self.app.theme_changed_signal.subscribe(self.screen, lambda theme: self.redraw())
        self.redraw()
        self.screen.run_worker(self.pacer.run_clock())
        self.screen.run_worker(self.pacer.follow_recording())
        self.screen.call_after_refresh(lambda: self.screen.run_worker(self.pacer.read_more(self.warn)))

    def arrange(self) -> None:
        """The side column is hidden if the chat panes would be too narrow beside it."""
        width, panes = self.app.size.width, len(self.viewpoint.viewers)
        size = "-slim" if width < 100 else "-medium" if width < 160 else "-wide"
        self._side_width = SIDE_WIDTHS[size]
        beside_right = width - self._side_width
        classes = {name: name == size for name in SIDE_WIDTHS}
        # Not by a class on the screen, which would restyle every widget at each split.
        self._right.display = beside_right >= panes * (NARROWEST_PANE if panes == 1 else COMFORTABLE_PANE)
        self._harmony_strip.display = not self._right.display
        classes["-short"] = self.app.size.height < 30
        classes["-tall"] = self.app.size.height >= 50
        for name, wanted in classes.items():
            if wanted != self.screen.has_class(name):
                self.screen.set_class(wanted, name)

    def redraw(self) -> None:
        # A closing screen loses its widgets one by one, before its workers are stopped.
        if not all(widget.is_attached for widget in self._widgets):
            return
        if _protocols(self.playback) != self._protocols:
            self.screen.post_message(ProtocolChanged())
            return
        if self.playback.recording:  # an agent is renamed when its name comes to light
            self.viewpoint.viewers = self.viewpoint.viewers_among(self.playback.log.head.roster.names)
        self.scene = scene = Scene(self.playback, self.viewpoint, colours_of(self.app), self.app.keymap, self._beats)
        shown = scene.roster.desks if self.viewpoint.desk is None else [self.viewpoint.desk]
        self.viewpoint.read_up_to |= dict.fromkeys(shown, scene.messages)
        self.arrange()
        self._show(scene)
        if self.playback.unsaved not in ("", self._unsaved):
            self._unsaved = self.playback.unsaved
            self.warn(f"Not saved: {self._unsaved} The room carries on.")

    def _show(self, scene: Scene) -> None:
        """The side boxes come last, so that each can be told how much room is left for it."""
        width, height = self._drawn_at = self.app.size
        boxes = [widget for widget in self._widgets if widget.parent is self._right]
        for widget in self._widgets:
            if widget not in boxes:
                widget.show(scene)
        left = height - ONE_LINE_BARS - self._banner.lines_wanted(width) - self._metronome.lines_wanted(width)
        for box in boxes:
            box.lines_left = left - BOX_ROWS
            box.show(scene)
            if self._right.display and box is not boxes[-1] and box.wanted(scene):
                left -= box.lines_wanted(self._side_width - BOX_COLUMNS) + BOX_ROWS

    def resized(self) -> None:
        if self._widgets and self._drawn_at != self.app.size:
            self.redraw()

    def moved(self) -> None:
        """Call after any change to the playback."""
        self.pacer.wake()
        self.redraw()

    def follow_newest(self) -> None:
        self.viewpoint.selected = None
        for pane in self.panes:
            pane.follow()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.app.clear_notifications()
        self.screen.notify(safe_line(message), severity=severity, markup=False)
        self.app.notice_is_passing = severity == "information"

    def clear_passing_notice(self) -> None:
        if self.app.notice_is_passing:
            self.app.notice_is_passing = False
            self.app.clear_notifications()

    def warn(self, message: str) -> None:
        self.app.notice_is_passing = False
        self.screen.notify(safe_line(message), severity="warning", markup=False, timeout=10)

    def handles(self) -> list[str]:
        desks = [f"@#{desk}" for desk in self.scene.roster.desks]
        return [*(f"@{who}" for who in self.scene.participants), "@everyone", *desks]

    def ask_human(self, turn: Turn) -> None:
        def reply(text: str) -> None:
            self.pacer.answered(turn, Reply(text, excuse="nothing to add"))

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


def _protocols(playback: Playback) -> list[str]:
    return list(dict.fromkeys(stage.protocol for stage in playback.log.header.room.programme))


STILL_READING = "The file is still being read. Try again in a moment."


class Commands:
    """A group of commands. Each is a method, named by its id in `settings.keys`."""

    def __init__(self, display: Display) -> None:
        self.display = display
        self.playback = display.playback
        self.viewpoint = display.viewpoint

    @property
    def scene(self) -> Scene:
        return self.display.scene

    @property
    def fork_tick(self) -> int:
        """That of the selected message, or else the one on screen."""
        message = self.scene.explained
        return message.tick if message and self.viewpoint.selected is not None else self.playback.tick

    def pause(self) -> None:
        self.playback.pause()
        self.display.moved()

    def has_whole_log(self) -> bool:
        """Tells the user if it has not."""
        if self.playback.progress or not self.playback.log.is_loaded(self.playback.last_tick):
            self.display.tell(STILL_READING)
            return False
        return True
