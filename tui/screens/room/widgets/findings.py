"""The findings, with those that are yet to begin hollow. A click goes to where one begins."""

from rich.text import Text

from jamroom.engine.findings.suspect import Suspect
from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene, tick_of
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import fitted, line

MOST_LISTED = {False: 5, True: 12}  # by whether the screen is tall
FEWEST_LISTED = 2
MOST_EXPLAINED = 4
MOST_DETAIL_LINES = 3


class FindingsPanel(SceneWidget):
    def wanted(self, scene: Scene) -> bool:
        has_any = bool(scene.all_findings or _suspect(scene))
        fits = self.lines_left > bool(scene.all_findings and _suspect(scene))
        return has_any and fits and scene.viewpoint.viewer is None  # they are read from all of the log

    def titles(self, scene: Scene) -> tuple[str, str]:
        if not scene.all_findings:
            return "No findings", f"{scene.key('suspect')} to jump"
        return "Findings", f"{scene.key('previous_finding')} {scene.key('next_finding')} to jump"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, tall = scene.colours, self.screen.has_class("-tall")
        shares_column = scene.records.requests and self.screen.has_class("-short")  # with the context panel
        found, room = scene.all_findings, self.lines_left - bool(_suspect(scene))
        most = min(room, FEWEST_LISTED if shares_column else MOST_LISTED[tall])
        if len(found) > most > 1:
            most -= 1
        begun = sum(tick_of(finding) <= scene.tick for finding in found)
        start = max(0, min(begun - most // 2 - 1, len(found) - most))
        listed = found[start : start + most]
        explained = tall and len(found) <= MOST_EXPLAINED and (len(found) + 1) * (1 + MOST_DETAIL_LINES) <= room
        lines = []
        for finding in listed:
            first, last = finding.ticks if finding.call is None else (finding.call, finding.call)
            ticks = f" {first}" if first == last else f" {first}–{last}"
            kind = (
                (f"◆ {finding.kind}", colours.warn + BOLD)
                if first <= scene.tick
                else (f"◇ {finding.kind}", colours.dim)
            )
            text = line(kind, (ticks, colours.dim))
            if (named := line(text, f" {', '.join(finding.who)}")).cell_len <= width:
                text = named
            rows = [fitted(text, width)]
            if explained:
                rows += hanging(line("  "), line((finding.detail, colours.dim)), width, MOST_DETAIL_LINES)
            lines += [clickable(row, "finding", found.index(finding)) for row in rows]
        if len(found) > len(listed) and len(lines) < room:
            lines.append(line((f"… {len(found) - len(listed):,} more", colours.dim)))
        if suspect := _suspect(scene):
            head = line((f"{scene.key('suspect')} suspect", colours.accent + BOLD), (f" {suspect.tick}", colours.dim))
            rows = [fitted(line(head, f" {suspect.who}"), width)]
            if explained:
                rows += hanging(line("  "), line((suspect.why, colours.dim)), width, MOST_DETAIL_LINES)
            lines += [clickable(row, "tick", suspect.tick) for row in rows]
        return lines


def _suspect(scene: Scene) -> Suspect | None:
    return scene.log.suspect if scene.playback.is_read and scene.log.went_wrong else None
