"""The standings: who backs each topic, who was silenced, and at the end which was really best."""

from rich.text import Text

from engine.hive.protocol import Hive
from engine.hive.standings import Standing
from tui.look import BOLD, ITALIC, STRIKE
from tui.prose import hanging, wrapped
from tui.safe import line, spread
from tui.scene import Scene
from tui.widgets.readout import Readout, around, clickable

ROOMY_HEIGHT = 32
MOST_DOTS = 8
MOST_NAMED = 12


class HivePanel(Readout):
    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Standings", f"quorum {_hive(scene).spec.quorum}"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        hive, look = _hive(scene), scene.look
        roomy = self.screen.size.height >= ROOMY_HEIGHT
        lines: list[Text] = []
        for standing in hive.standings:
            topic = clickable(line((f"#{standing.topic}", look.accent + BOLD)), "cited", standing.opened)
            lines.append(spread(topic, _tally(standing, hive.spec.quorum, scene), width))
            if roomy and len(hive.standings) <= 5:
                lines += hanging(line("  "), _names(standing, scene), width, 2)
        lines = around(lines, 0, 10 if roomy else 4, look.dim) or [line(("nothing is proposed yet", look.dim + ITALIC))]
        return lines + wrapped(_reveal(scene), width) if hive.dealt else lines


def _hive(scene: Scene) -> Hive:
    assert isinstance(scene.state.protocol, Hive)
    return scene.state.protocol


def _tally(standing: Standing, quorum: int, scene: Scene) -> Text:
    look, backers, silenced = scene.look, len(standing.supporters), len(standing.silenced)
    colour = look.good if standing.carries else look.accent
    if max(backers, quorum) + silenced > MOST_DOTS:
        votes = line((f"✕{silenced} " * bool(silenced), look.bad), (f"{backers}/{quorum}", colour))
    else:
        votes = line(("✕" * silenced + " " * bool(silenced), look.bad), ("●" * backers, colour))
        votes.append("○" * (quorum - backers), look.faint)
    return line(votes, (" ✓" if standing.carries else "  ", look.good + BOLD))


def _names(standing: Standing, scene: Scene) -> Text:
    look = scene.look
    names = [line((who, look.voice(who, scene.roster))) for who in list(standing.supporters)[:MOST_NAMED]]
    names += [line((who, look.dim + STRIKE), (" silenced", look.bad)) for who in standing.silenced[:MOST_NAMED]]
    return Text(" ").join(names)


def _reveal(scene: Scene) -> Text:
    hive, look = _hive(scene), scene.look
    if hive.dealt is None or scene.state.stop is None:
        return line(("best: shown at the end", look.faint + ITALIC))
    right = hive.decision(scene.state) == hive.dealt.truth
    verdict = ("✓ found", look.good + BOLD) if right else ("✕ missed", look.bad + BOLD)
    return line(("best ", look.dim), (f"#{hive.dealt.truth} ", BOLD), verdict)
