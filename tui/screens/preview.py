"""The lobby's preview of a room or a transcript: what it is, how it opens and how it ends."""

import asyncio
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual import work
from textual.content import Content
from textual.widget import Widget

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted
from jamroom.rooms.io.threads import in_background
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.run.room import Room
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.colours import BOLD, ITALIC, Colours
from jamroom.tui.text.prose import body, hanging, tags, wrapped
from jamroom.tui.text.safe import fitted, line, safe_line


class StartOption(NamedTuple):
    name: str
    about: str
    lines: tuple[str, ...] = ()  # one that starts with "jamroom" is a command


WATCH, OPEN = "watch", "open"
START_OPTIONS = {
    WATCH: StartOption("Watch a room", "See it through each agent's eyes"),
    "record": StartOption(
        "Record your program",
        "Be told what is wrong with it",
        (
            "Quit, and run your program under jamroom:",
            "jamroom record --watch -- python app.py",
            "",
            "Each call to an OpenAI- or Anthropic-style API becomes a turn. You see what every agent was really sent, "
            "and can hold a call, change it, or run again from any tick.",
        ),
    ),
    OPEN: StartOption(
        "Open a log",
        "Ours, or another framework's",
        (
            "Press enter and name the file, or run:",
            "jamroom replay chat.log",
            "",
            "Logs and traces of AG2, AutoGen, LangGraph, CrewAI, the OpenAI Agents SDK, ADK and others open as they "
            "are, as do plain lists of messages. Loops, echoes and missed stops are marked.",
        ),
    ),
    "write": StartOption(
        "Design a room",
        "Your own study, in one file",
        (
            "Quit, and start from a commented file:",
            "jamroom new my.toml",
            "jamroom watch my.toml",
            "jamroom sweep my.toml --vary candour=0,1",
            "",
            "Agents can be simulated, scripted, real models, programs or you.",
        ),
    ),
}


PREVIEWED_BYTES = 1 << 20
PREVIEWED_MESSAGES = 40
PASSING_SECONDS = 0.05  # a file that the cursor only passes over is not read


class Preview(Widget):
    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self._log: Log | None = None
        self._whole = True
        self._error = ""
        self._kinds: list[str] = []  # of its findings
        self._option: StartOption | None = None

    def explain(self, option: StartOption) -> None:
        self.workers.cancel_node(self)
        self._option, self.border_title, self.border_subtitle = option, option.name, ""
        self.refresh()

    def preview(self, choice: str | Path) -> None:
        """A built-in room is played to its end, which takes milliseconds."""
        self.workers.cancel_node(self)
        self._option, self._error = None, ""
        self.border_subtitle = Content(safe_line(f"jamroom watch {choice}" if isinstance(choice, str) else choice.name))
        if isinstance(choice, str):
            self._show(Room.open(read_room(choice).header(Options())).run(), whole=True)
        else:
            self._show(None)
            self._preview_file(choice)

    @work
    async def _preview_file(self, path: Path) -> None:
        await asyncio.sleep(PASSING_SECONDS)
        try:
            self._show(*await asyncio.wrap_future(in_background(partial(_read, path))))
        except (BadInput, OSError) as error:
            self._error = str(error)
            self.refresh()

    def _show(self, log: Log | None, whole: bool = False) -> None:
        self._log, self._whole, self._kinds = log, whole, []
        self.border_title = Content(safe_line(log.header.room.name if log else ""))
        self.refresh()
        self.call_after_refresh(self._add_findings)

    def _add_findings(self) -> None:
        """After the rest is painted, since the first time it has every detector to load."""
        if self._log and self._whole:
            self._kinds = list(dict.fromkeys(finding.kind for finding in self._log.findings))
            self.refresh()

    def render(self) -> Text:
        colours, (width, height), log = colours_of(self.app), self.size, self._log
        if self._option:
            styled = (
                line((each, colours.accent + BOLD if each.startswith("jamroom") else "")) for each in self._option.lines
            )
            return Text("\n").join(row for each in styled for row in wrapped(each, width))
        if log is None:
            return line((self._error, colours.bad) if self._error else ("Reading…", colours.dim))
        spec, roster = log.header.room, log.head.roster
        cast = Text("  ").join(line(colours.name(agent.id, roster)) for agent in spec.agents[:40])
        stages = " ▸ ".join(f"{stage.name} ({stage.protocol})" for stage in spec.stages or ())
        head = [
            *hanging(Text(), line((spec.about, BOLD)), width, 3 if spec.about else 0),
            *wrapped(line((stages or f"{spec.protocol}: {log.head.protocol.summary.lower()}", colours.dim)), width),
            *hanging(Text(), cast, width, 2),
            line(("─" * width, colours.faint)),
        ]
        foot = [line(("─" * width, colours.faint)), *_outcome(log, self._kinds, colours, width)] if self._whole else []
        talk: list[Text] = []
        spoken = [message for message in log.messages[:PREVIEWED_MESSAGES] if message.kind == "message"]
        name_width = min(12, max((line(message.author).cell_len for message in spoken), default=0)) + 1
        for message in spoken:
            name = fitted(line(colours.name(message.author, roster)), name_width)
            talk += hanging(
                name, line(tags(message, roster, colours), body(message, roster, colours, most=400)), width, 4
            )
        space = max(0, height - len(head) - len(foot))
        return Text("\n").join([*head, *(talk + [Text()] * space)[:space], *foot])


def _read(path: Path) -> tuple[Log, bool]:
    """The log, and whether all of it was read."""
    from jamroom.rooms.transcript.reader import TranscriptReader

    reader = TranscriptReader(path)
    if path.stat().st_size > PREVIEWED_BYTES:
        return reader.log, False
    _ = reader.finish().findings  # here, and not on the event loop
    return reader.log, True


def _outcome(log: Log, kinds: list[str], colours: Colours, width: int) -> list[Text]:
    stop = log.head.stop
    ending = (f"{stop.reason} ", BOLD) if stop else ("no recorded stop ", colours.dim + ITALIC)
    found = f"  ◆ {', '.join(kinds)}" if kinds else ""
    return wrapped(
        line(ending, (f"after {counted(len(log.messages), 'message')}", colours.dim), (found, colours.warn)), width
    )
