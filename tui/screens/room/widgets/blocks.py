"""The lines of one row of the chat: what came before the message, the message, and its reason."""

import re
from functools import lru_cache

from rich.style import Style
from rich.text import Text

from jamroom.engine.core.events import Event, Message, StageOpened
from jamroom.engine.core.roster import Roster
from jamroom.engine.protocols.jam.chord import Chord
from jamroom.engine.protocols.riff.session import RoundJudged
from jamroom.engine.text.wording import counted
from jamroom.tui.screens.room.widgets.lanes import Lanes
from jamroom.tui.screens.room.widgets.threads import thread_lines
from jamroom.tui.session.explain import short_reason
from jamroom.tui.session.rows import PaneRows
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE, Colours
from jamroom.tui.text.prose import body, hanging, hidden_line, tags, wrapped
from jamroom.tui.text.safe import fitted, line, safe, spread

FOLDED_AFTER = {"message": 10, "tool": 3, "note": 3}
MOST_HELD = 8
SHOWN_CHARACTERS = 3000
LONGEST_NAME_BESIDE = 12
NARROWEST_TEXT_BESIDE = 40
MOST_CAPTIONS = 4
MOST_VOTES, MOST_STANCES = 12, 3
CAPTIONED_TICKS = 64
DEEPEST = 3  # levels of sub-agents that are indented


class ChatBlocks:
    def __init__(
        self, scene: Scene, viewer: str | None, width: int, spaced: bool, shared: PaneRows | None = None
    ) -> None:
        """`shared` are the rows of a split, which has those that any of its views has."""
        self.scene, self.colours, self.viewer, self.width, self.spaced = scene, scene.colours, viewer, width, spaced
        self._own = scene.rows(viewer)
        self.rows = self._own if shared is None else shared
        self.tick_width = max(2, len(str(scene.playback.last_tick)))
        longest = max((line(who).cell_len for who in scene.participants[:100]), default=0)
        self.lanes = Lanes(scene, width)
        before_name = 1 + self.lanes.width + self.tick_width + 1
        beside = longest <= LONGEST_NAME_BESIDE and width - before_name - longest - 2 >= NARROWEST_TEXT_BESIDE
        self.name_width = max(3, longest) if beside else 0  # with 0, the text runs on from the name
        self.indent = before_name + (self.name_width + 1 if beside else 0)
        self._made: dict[int, tuple[list[Text], list[Text]]] = {}

    def __len__(self) -> int:
        """The last block holds what has happened since the last message."""
        return len(self.rows) + 1

    def __getitem__(self, row: int) -> list[Text]:
        return self.above(row) + self.below(row)

    def above(self, row: int) -> list[Text]:
        """What came before the row's message."""
        return self._block(row)[0]

    def below(self, row: int) -> list[Text]:
        return self._block(row)[1]

    def _block(self, row: int) -> tuple[list[Text], list[Text]]:
        if row not in self._made:
            message = self.scene.message(self.rows.seq(row))
            above = self._before(row, message)
            if message is None:
                below = self._after()
            else:
                below = self._message(message) if message.seq in self._own else self._gap(message)
            if self.spaced and row and (above or below) and not (message and self._continues(row, message)):
                above.insert(0, Text())
            self._made[row] = above, below
        return self._made[row]

    def _gap(self, message: Message) -> list[Text]:
        colours, projection = self.colours, self._own.projection
        cause = (f" hidden: {projection.cause(message.seq) if projection else ''} ", colours.dim + ITALIC)
        tick = (f" {message.tick:{self.tick_width}} ┄┄", colours.faint)
        summary = projection.summary_for(message.seq, message.seq + 1) if projection else ""
        return [line(tick, cause, ("┄" * self.width, colours.faint))[: self.width], *self._summary(summary)]

    def _continues(self, row: int, message: Message) -> bool:
        """Whether it belongs to the same turn as the row above, as a tool call does."""
        above = self.scene.message(self.rows.seq(row - 1))
        return above is not None and (above.tick, above.author) == (message.tick, message.author)

    def _rule(self, words: str, style: Style, stroke: str = "─") -> list[Text]:
        *lines, last = hanging(line((f" {stroke * 2} ", self.colours.faint)), line((words, style)), self.width, 2)
        return [*lines, line(last, " ", (stroke * max(0, self.width - last.cell_len - 1), self.colours.faint))]

    def _before(self, row: int, message: Message | None) -> list[Text]:
        first = self.rows.seq(row - 1) + 1 if row else 0
        if self._own.projection and (hidden := self._own.projection.hidden(first, self.rows.seq(row))):
            summary = self._own.projection.summary_for(first, self.rows.seq(row))
            return self._rule(hidden_line(hidden), self.colours.dim + ITALIC, "┄") + self._summary(summary)
        if self.viewer or self.rows.narrowed:
            return []
        captions = self._captions(self.scene.message(self.rows.seq(row) - 1), message)
        if len(captions) > MOST_CAPTIONS:
            captions[: 1 - MOST_CAPTIONS] = [(f"{len(captions) - MOST_CAPTIONS + 1} earlier events", self.colours.dim)]
        return [text for caption, style in captions for text in self._rule(caption, style)]

    def _summary(self, text: str) -> list[Text]:
        edge, style = line((" ┆ ", self.colours.accent)), ITALIC
        lines = [
            row for each in text[:SHOWN_CHARACTERS].splitlines() for row in wrapped(line((each, style)), self.width - 4)
        ]
        return [line(edge, row) for row in lines]

    def _captions(self, previous: Message | None, message: Message | None) -> list[tuple[str, Style]]:
        last = message.tick if message else self.scene.tick
        first = max(previous.tick if previous else 0, last - CAPTIONED_TICKS)
        captions: list[tuple[str, Style]] = []
        for event in self.scene.log.between(first, last):
            if type(event) is not Message:
                if caption := event.caption():
                    captions.append((caption, self._caption_style(event)))
            elif message and event.seq == message.seq:
                break
            else:
                captions.clear()
        if message and self.scene.is_loaded and self.scene.records.rules and not captions:
            phase = self.scene.beat(message.tick).phase
            if phase and (previous is None or phase != self.scene.beat(previous.tick).phase):
                captions.append((phase, self.colours.accent))
        return captions

    def _caption_style(self, event: Event) -> Style:
        if type(event) is RoundJudged and event.landed:
            return self.colours.warn + BOLD
        return self.colours.accent + BOLD if type(event) is StageOpened else self.colours.dim

    def _stances(self, message: Message) -> Text:
        """The votes of this tick in a jam, and otherwise whom the message is for or against."""
        scene, colours = self.scene, self.colours
        if not scene.is_loaded or message.kind != "message":
            return Text()
        events = scene.log.between(message.tick, message.tick)
        if chord := next((event for event in events if type(event) is Chord), None):
            return line(*(colours.stance(vote.value) for vote in chord.votes[:MOST_VOTES]))
        beat = scene.beat(message.tick)
        stances = beat.stances[:MOST_STANCES] if beat.speaker == message.author else ()
        return Text(" ").join(
            line(colours.stance(sign), (whom, colours.voice(whom, scene.roster))) for whom, sign in stances
        )

    def _message(self, message: Message) -> list[Text]:
        scene, colours = self.scene, self.colours
        if self._own.projection:
            message = self._own.projection.as_read(message)
        current = scene.current is not None and scene.current.seq == message.seq
        depth = min(DEEPEST, len([*scene.tree.path_to(scene.tree.thread_of(message.seq))])) if scene.tree else 0
        depth = depth if scene.folds else 0
        text_width = self.width - self.indent - 2 * depth
        with_desk = scene.viewpoint.desk is None
        search_text, with_name = scene.viewpoint.search_text, not self.name_width
        chat = scene.log.chat_of(message.seq) if scene.tree else None
        chat = None if chat == scene.viewpoint.chat else chat
        lines = list(
            _text(message, scene.roster, colours, self.viewer, text_width, with_desk, with_name, search_text, chat)
        )
        if len(lines) > FOLDED_AFTER[message.kind] or len(message.text) > SHOWN_CHARACTERS:
            size = counted(message.text.count("\n") + 1, "line") + " in all" if "\n" in message.text else "more"
            del lines[FOLDED_AFTER[message.kind] - 1 :]
            lines.append(fitted(line((f"… {size}: {scene.key('open')} opens it", colours.dim + ITALIC)), text_width))
        if stances := self._stances(message):
            last = lines.pop()
            fits = last.cell_len + stances.cell_len < text_width
            lines += [spread(last, stances, text_width)] if fits else [last, spread(Text(), stances, text_width)]
        if current and not self.viewer and not scene.viewpoint.why and (reason := short_reason(scene, message)):
            lines += hanging(line(("↳ ", colours.dim)), line((reason, colours.dim + ITALIC)), text_width, 2)
        if scene.folds:
            lines += thread_lines(scene, message.seq, text_width)
        for finding in () if self.viewer else scene.findings_beside(message):
            text = line((finding.kind, colours.warn + BOLD), (f" {finding.detail}", colours.warn))
            lines += hanging(
                line(("◆ ", colours.warn)), text, text_width, 6 if finding in scene.findings_beginning else 3
            )
            if finding in scene.findings_here and scene.viewpoint.selected is None:
                lines.append(
                    fitted(line((f"  {scene.key('open')} shows it in the request", colours.accent)), text_width)
                )
        if depth:
            lines = [line(("│ " * depth, colours.faint), text) for text in lines]
        return self._with_author(message.author, str(message.tick), lines, message.seq, current)

    def _with_author(self, author: str, tick: str, lines: list[Text], seq: int, current: bool) -> list[Text]:
        colours = self.colours
        label = _name(author, self.scene.roster, colours, self.viewer)
        head = line(
            self.lanes.beside(self.scene.message(seq)),
            (tick.rjust(self.tick_width), colours.dim if current else colours.faint),
            " ",
        )
        margin = " " * (self.indent - 1)
        if self.name_width:
            first, rest = line(head, fitted(label, self.name_width), " ", lines[0]), lines[1:]
        elif seq < 0:  # a turn that is still to come
            first, rest = line(head, label), lines
        else:
            first, rest = line(head, lines[0]), lines[1:]
        edge = line(("▌", colours.accent) if current else " ")
        block = [line(edge, first), *(line(edge, margin, text) for text in rest)]
        for text in block:
            text.style = Style(meta={"message": seq}) + (colours.selected if current else None)
        return block

    def _after(self) -> list[Text]:
        scene, playback = self.scene, self.scene.playback
        if playback.at_end and (asking := playback.your_turn):
            width = self.width - self.indent
            offered = " | ".join(asking.moves)
            words = line(("Your turn. ", self.colours.accent), (offered or asking.rules, self.colours.dim + ITALIC))
            lines = hanging(Text(), words, width, 5 if self.spaced else 3)
            return self._with_author(asking.agent, str(scene.tick + 1), lines, -1, False)
        if not playback.playing and (held := [each for each in playback.held if self.viewer in (None, each.call.seat)]):
            lines = wrapped(line(("about to call its model…", self.colours.dim + ITALIC)), self.width - self.indent)
            return [
                text for each in held[:MOST_HELD] for text in self._with_author(each.call.seat, "", lines, -1, False)
            ]
        if playback.thinking and playback.at_end and self.viewer in (None, playback.thinking):
            streamed = Text(safe(playback.streamed[-SHOWN_CHARACTERS:]) + "▍") if playback.streamed else None
            lines = wrapped(streamed or line(("thinking…", self.colours.dim + ITALIC)), self.width - self.indent)
            return self._with_author(
                playback.thinking, str(scene.tick + 1), lines[-FOLDED_AFTER["message"] :], -1, False
            )
        if self._own.is_pending:
            return self._rule("still reading the file up to this tick", self.colours.warn)
        return [] if len(self._own) else [line((" No messages here yet.", self.colours.dim + ITALIC))]


@lru_cache(maxsize=512)
def _text(
    message: Message, roster: Roster, colours: Colours, viewer: str | None, width: int,
    with_desk: bool, with_name: bool, search_text: str, chat: int | None,
) -> tuple[Text, ...]:  # fmt: skip
    text = body(message, roster, colours, viewer, SHOWN_CHARACTERS)
    if search_text:
        text.highlight_regex(re.compile(re.escape(search_text), re.IGNORECASE), colours.warn + REVERSE)
    text.rstrip()
    text = text[len(text.plain) - len(text.plain.lstrip("\n")) :] or line(("(empty)", colours.dim + ITALIC))
    name = line(_name(message.author, roster, colours, viewer), (": ", colours.dim)) if with_name else Text()
    return tuple(
        wrapped(line(name, tags(message, roster, colours, with_desk, chat), text), width, FOLDED_AFTER[message.kind])
    )


def _name(author: str, roster: Roster, colours: Colours, viewer: str | None) -> Text:
    name, style = colours.name(author, roster)
    return line(("you", style + REVERSE) if author == viewer else (name, style))


class AlignedBlocks:
    """One pane's blocks, over the messages of all the panes, each as tall as the tallest beside it."""

    def __init__(self, scene: Scene, pane: int, width: int, spaced: bool) -> None:
        viewers = scene.viewpoint.viewers
        self.rows = PaneRows.union([scene.rows(viewer) for viewer in viewers])
        self._panes = [ChatBlocks(scene, viewer, width, spaced, self.rows) for viewer in viewers]
        self._own = self._panes[pane]

    def __len__(self) -> int:
        return len(self._own)

    def __getitem__(self, row: int) -> list[Text]:
        above = max(len(pane.above(row)) for pane in self._panes)
        below = max(len(pane.below(row)) for pane in self._panes)
        own_above, own_below = self._own.above(row), self._own.below(row)
        return [*own_above, *[Text()] * (above - len(own_above)), *own_below, *[Text()] * (below - len(own_below))]
