"""The line that stands for a sub-agent's thread, under the tool call that began it."""

from rich.text import Text

from jamroom.engine.text.wording import counted, excerpt
from jamroom.tui.screens.room.widgets.base import clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import figure
from jamroom.tui.text.safe import fitted, line

FOLDED, OPENED = "▸", "▾"
WIDE = 60  # cells from which the line has room for tokens


def thread_lines(scene: Scene, seq: int, width: int) -> list[Text]:
    return [_thread_line(scene, thread, width) for thread in scene.tree.begun_by(seq)] if scene.tree else []


def _thread_line(scene: Scene, thread: int, width: int) -> Text:
    assert scene.tree
    colours, calls, is_open = scene.colours, scene.tree.so_far(thread), thread in scene.viewpoint.opened
    tokens = sum(call.exchange.tokens for call in calls)
    sent = (scene.message(span.source) for call in calls for span in call.new_spans)
    failed = len({message.seq for message in sent if message and message.failed and message.author == calls[0].agent})
    failed += sum(bool(call.exchange.error) for call in calls)
    last = None if is_open or not calls[-1].replies else scene.message(calls[-1].replies[-1])
    text = line(
        (f"{OPENED if is_open else FOLDED} ", colours.accent),
        colours.name(calls[0].agent, scene.roster),
        (f" {counted(len(calls), 'call')}", colours.dim),
        (f" · {figure('tokens', tokens)} tokens" if tokens and width >= WIDE else "", colours.dim),
        (f" · {failed:,} failed" if failed else "", colours.bad),
        f" · {excerpt(last.text[: 4 * width], 2 * width)}" if last and last.kind == "message" else "",
    )
    return clickable(fitted(text, min(width, text.cell_len)), "thread", thread)
