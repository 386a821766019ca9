"""One view of the chat. It is anchored on a message and wraps only what is on screen."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message

from jamroom.engine.text.wording import counted
from jamroom.tui.screens.room.widgets.base import CLICK_TARGETS, SceneWidget, padded
from jamroom.tui.screens.room.widgets.blocks import AlignedBlocks, ChatBlocks
from jamroom.tui.screens.room.widgets.lanes import Lanes
from jamroom.tui.screens.room.widgets.tabs import chat_tabs, desk_tabs
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import ITALIC
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import fitted, line

SPACED_HEIGHT = 26
WHEEL_LINES = 3

Position = tuple[int, int]  # a block, and a line within it


@dataclass
class Scroll:
    top: tuple[int, int] | None = None  # a message and a line in its block; None follows the newest
    revealed: int | None = None  # the selection that was last brought into sight
    pending: int = 0  # lines to move by at the next draw


class ChatPane(SceneWidget):
    needs_state = False

    class Chosen(Message):
        def __init__(self, pane: int, seq: int | None, opened: bool) -> None:
            super().__init__()
            self.pane, self.seq, self.opened = pane, seq, opened

    def __init__(self, number: int, scroll: Scroll, panes: "list[ChatPane]") -> None:
        super().__init__(id=f"chat-{number}")
        self.number, self._scroll, self._panes = number, scroll, panes

    @classmethod
    def side_by_side(cls, count: int) -> "list[ChatPane]":
        """Panes that scroll as one."""
        scroll, panes = Scroll(), list[ChatPane]()
        panes += [cls(number, scroll, panes) for number in range(count)]
        return panes

    def _viewer(self, scene: Scene) -> str | None:
        viewers = scene.viewpoint.viewers
        return viewers[self.number] if self.number < len(viewers) else None

    def wanted(self, scene: Scene) -> bool:
        return self.number < len(scene.viewpoint.viewers)

    def titles(self, scene: Scene) -> tuple[str, str]:
        viewer, only = self._viewer(scene), scene.viewpoint.only
        active = len(scene.viewpoint.viewers) > 1 and scene.viewpoint.pane == self.number
        self.set_class(active or (viewer is not None and len(scene.viewpoint.viewers) == 1), "-lit")
        chat = scene.viewpoint.chat
        title = f"As {viewer} sees it" if viewer else f"Chat {chat:,}" if chat else "Everything"
        if active:
            title = f"▸ {title}"
        if only:
            title += f" · only {only}"
        if scene.rows(viewer).is_pending or not scene.rows(viewer).is_filtered or scene.folds:
            return title, Lanes(scene, self.screen.size.width if not self.size.width else self.size.width - 1).legend()
        return title, f"{len(scene.rows(viewer)):,} of {counted(scene.messages, 'message')}"

    def rows_to_paint(self, painted: list[Text], size: Size) -> range:
        """Drawing moves the scroll, so it waits for the size that the pane will have."""
        return range(size.height)

    @property
    def scrolled(self) -> bool:
        return self._scroll.top is not None

    def follow(self) -> None:
        self._scroll.top = self._scroll.revealed = None

    def scroll_lines(self, lines: int) -> None:
        self._scroll.pending += lines
        for pane in self._panes:
            pane._drawn.clear()
            pane.refresh()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINES)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        if not event.style.meta.keys() & CLICK_TARGETS:
            self.post_message(self.Chosen(self.number, event.style.meta.get("message"), event.chain > 1))

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        viewers, spaced = scene.viewpoint.viewers, self.screen.size.height > SPACED_HEIGHT
        if self.number >= len(viewers):
            return []
        # Panes can differ by a cell, and must all wrap alike to line up.
        width = min([width, *(pane.size.width for pane in self._panes[: len(viewers)] if pane.size.width)])
        heads = [_pinned(scene, viewer, width, height) for viewer in viewers]
        pinned = padded(heads[self.number], max(map(len, heads)))
        blocks: ChatBlocks | AlignedBlocks = ChatBlocks(scene, viewers[0], width - 1, spaced)
        if len(viewers) > 1:
            blocks = AlignedBlocks(scene, self.number, width - 1, spaced)
        height -= len(pinned)
        bottom = _moved(blocks, (len(blocks), 0), -height)
        top = self._placed(scene, blocks, bottom, height)
        self._scroll.top = None if top == bottom else (blocks.rows.seq(top[0]), top[1])

        lines: list[Text] = []
        row = top[0]
        while len(lines) < height + top[1] and row < len(blocks):
            lines += blocks[row]
            row += 1
        lines = lines[top[1] :][:height]
        if top != bottom and height > 2:
            newer = len(blocks.rows) - min(row, len(blocks.rows))
            notice = (
                f"↓ {counted(newer, 'newer message') if newer else 'more'} · {scene.key('leave')} follows the newest"
            )
            lines[-1] = fitted(line(" ", (notice, scene.colours.accent)), width)
        return pinned + lines

    def _placed(self, scene: Scene, blocks: ChatBlocks | AlignedBlocks, bottom: Position, height: int) -> Position:
        top = bottom
        if self._scroll.top is not None:
            row = blocks.rows.row_of(self._scroll.top[0])
            top = min(bottom, (row, min(self._scroll.top[1], max(0, len(blocks[row]) - 1))))
        if self._scroll.pending:
            top, self._scroll.pending = _moved(blocks, top, self._scroll.pending), 0
        selected = scene.viewpoint.selected
        if selected is not None and selected != self._scroll.revealed and selected in blocks.rows:
            row = blocks.rows.row_of(selected)
            top = min((row, 0), max(top, _moved(blocks, (row + 1, 0), 1 - height)))
        self._scroll.revealed = selected
        return min(top, bottom)


def _moved(blocks: ChatBlocks | AlignedBlocks, spot: Position, lines: int) -> Position:
    row, offset = spot[0], spot[1] + lines
    while offset < 0 and row > 0:
        row -= 1
        offset += len(blocks[row])
    while row < len(blocks) - 1 and offset >= len(blocks[row]):
        offset -= len(blocks[row])
        row += 1
    return min(row, len(blocks) - 1), max(0, offset)


def _pinned(scene: Scene, viewer: str | None, width: int, height: int) -> list[Text]:
    brief = _brief(scene, viewer, width, 2 + height // 16)
    lanes = Lanes(scene, width - 1)
    pinned = desk_tabs(scene, viewer, width - lanes.width) or chat_tabs(scene, width - lanes.width)
    if lanes.width:
        pinned = [line(" ", lanes.heading(), *(tabs[1:] for tabs in pinned))]
    pinned += brief
    if brief and height > SPACED_HEIGHT // 2:
        pinned.append(line(("╌" * width, scene.colours.faint)))
    return pinned[: height // 3]


def _brief(scene: Scene, viewer: str | None, width: int, most: int) -> list[Text]:
    """The start of what this viewer alone is told."""
    colours = scene.colours
    if viewer and not scene.records.views:
        words = "The source does not record who saw what."
        return hanging(line(" "), line((words, colours.warn + ITALIC)), width, most)
    if viewer is None or viewer not in scene.roster.agents or not scene.is_loaded:
        return []
    facts = scene.state.protocol.briefing(scene.state, viewer)
    held = (
        [fact.text for fact in scene.state.question_state.held_by(viewer) if fact.known_by]
        if scene.state.question_state
        else []
    )
    private = " ".join(f"{' '.join(held[:20])} {facts.notes or ''} {facts.brief[:1000]}".split())
    if not private:
        return []
    lines = hanging(line((" brief ", colours.warn)), line((private, colours.dim + ITALIC)), width - 1)
    if len(lines) > most:
        more = line((f" {scene.key('briefing')} reads all", colours.accent))
        lines[most - 1 :] = [line(fitted(line(lines[most - 1], " " * width), width - 1 - more.cell_len), more)]
    return lines
