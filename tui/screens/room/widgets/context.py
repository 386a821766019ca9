"""The context panel: what fills the current request, and how its thread's requests have grown."""

from rich.text import Text

from jamroom.engine.llm.call import PARTS, Call
from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.harmony import history_of
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.charts import figure
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.context_bar import UNKNOWN, context_bar, part_marks
from jamroom.tui.text.safe import fitted, line

MOST_BARS = 24
FRAME_AND_LEGEND = 4  # lines
SHORT_NAMES = {"messages": "msgs"}


class ContextPanel(SceneWidget):
    terms = {
        "context": "What fills the current request, as shares of its characters. Below is a bar for each call of the "
        "same thread, with its tick and its tokens. A click on a bar goes to that call.",
        "thread": "Calls that carry on one history. A sub-agent's is folded to a line that starts with ▸.",
        "chat": "The threads that serve one person or one job. If there are several, each has a tab.",
    }

    def wanted(self, scene: Scene) -> bool:
        return scene.call is not None

    def show(self, scene: Scene) -> None:
        """It takes the room that the panels above it leave, but no more than its thread needs."""
        self.styles.max_height = FRAME_AND_LEGEND + len(history_of(scene.call, MOST_BARS))
        super().show(scene)

    def titles(self, scene: Scene) -> tuple[str, str]:
        return f"Context · {scene.call.agent if scene.call else ''}", f"{scene.key('briefing')} reads it"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        if scene.call is None:
            return []
        legend = _legend(scene, scene.call, width)
        history = history_of(scene.call, max(1, min(MOST_BARS, height - len(legend))))
        longest = max(sum(call.lineage.sizes) for call in history) or 1
        return [*legend, *(_bar(scene, call, longest, width) for call in reversed(history))][-height:]


def _legend(scene: Scene, call: Call, width: int) -> list[Text]:
    column, cells = width // 2, []
    for mark, (part, share) in zip(part_marks(scene.colours), call.parts.items(), strict=True):
        name = part if column >= 15 else SHORT_NAMES.get(part, part)
        style = "" if share else scene.colours.faint
        cells.append(line(mark, (" " * (column >= 15) + name, style), (f" {share:.0%}", scene.colours.dim)))
    return [line(fitted(cells[at], column), cells[at + 1]) for at in range(0, len(PARTS), 2)]


def _bar(scene: Scene, call: Call, longest: int, width: int) -> Text:
    style = BOLD if call is scene.call else scene.colours.dim
    tick = f"{call.tick:>{len(str(scene.playback.last_tick))}} "
    tokens = f" {figure('context', call.exchange.tokens_in) if call.exchange.tokens_in else UNKNOWN:>4}"
    room = max(1, width - len(tick) - len(tokens))
    bar = context_bar(call.lineage.sizes, max(1, round(room * sum(call.lineage.sizes) / longest)), scene.colours)
    return clickable(line((tick, style), fitted(bar, room), (tokens, style)), "tick", call.tick)
