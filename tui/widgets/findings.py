"""The findings so far. A click goes to where one began."""

from rich.text import Text

from tui.look import BOLD
from tui.prose import hanging
from tui.safe import fitted, line
from tui.scene import Scene
from tui.widgets.readout import Readout, clickable

MOST_LISTED = {False: 5, True: 12}  # by whether the screen is tall
MOST_EXPLAINED = 4
MOST_DETAIL_LINES = 3


class Findings(Readout):
    def wanted(self, scene: Scene) -> bool:
        return bool(scene.findings)

    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Findings", f"{scene.key('previous_finding')} {scene.key('next_finding')} to jump"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        look, tall = scene.look, self.screen.has_class("-tall")
        most = MOST_LISTED[tall]
        listed = scene.findings if len(scene.findings) <= most else scene.findings[1 - most :]
        explained, earlier = tall and len(listed) <= MOST_EXPLAINED, len(scene.findings) - len(listed)
        lines = [line((f"… {earlier:,} earlier", look.dim))] * bool(earlier)
        for finding in listed:
            first, last = finding.ticks[0], min(finding.ticks[1], scene.tick)
            ticks = f" {first}" if first == last else f" {first}–{last}"
            text = line(
                (f"◆ {finding.kind}", look.warn + BOLD),
                (ticks, look.dim),
                f" {', '.join(finding.who)}" * (not explained),
            )
            rows = [fitted(text, width)]
            if explained:
                rows += hanging(line("  "), line((finding.detail, look.dim)), width, MOST_DETAIL_LINES)
            lines += [clickable(row, "tick", first) for row in rows]
        return lines
