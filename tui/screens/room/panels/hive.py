"""The standings: who backs each topic, who was silenced, and at the end which was really best."""

from rich.text import Text

from jamroom.engine.protocols.hive.protocol import Hive
from jamroom.engine.protocols.hive.standings import Standing
from jamroom.tui.screens.room.widgets.readout import Readout, around, clickable, padded
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC, STRIKE
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import line, spread

ROOMY_HEIGHT = 32
MOST_DOTS = 8
MOST_NAMED = 12


class HivePanel(Readout):
    terms = {
        "!propose": "Backs the #topic after it. So does !support, if it cites grounds.",
        "^3  >3": "Cites message 3 as grounds; aims at message 3.",
        "!object": "Silences the author of the message aimed at, whose vote (✕) no longer counts.",
        "●●○": "A topic's backers, out of the quorum that it needs. Then a !commit decides.",
        "blind round": "Until all have spoken, members cannot read each other.",
        "bid": "The highest speaks next. Being cited, dissenting and waiting raise it.",
        "best": "The option that really was best, which no member knows.",
    }

    def titles(self, scene: Scene) -> tuple[str, str]:
        hive = _hive(scene)
        silenced = any(standing.silenced for standing in hive.standings)
        return "Standings", f"{'✕ silenced  ' * silenced}quorum {hive.spec.quorum}"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        hive, look = _hive(scene), scene.look
        roomy = self.screen.size.height >= ROOMY_HEIGHT
        lines: list[Text] = []
        for standing in hive.standings:
            topic = clickable(line((f"#{standing.topic}", look.accent + BOLD)), "cited", standing.opened)
            lines.append(spread(topic, _tally(standing, hive.spec.quorum, scene), width))
            if roomy and len(hive.standings) <= 5:
                lines += hanging(line("  "), _names(standing, scene), width, 1)
        most, options = 10 if roomy else 4, len(hive.spec.policy.topics)
        lines = around(lines, 0, most, look.dim) or [line(("nothing is proposed yet", look.dim + ITALIC))]
        lines = padded(lines, min(most, options * (1 + roomy)))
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
    names += [line(("✕", look.bad), (who, look.dim + STRIKE)) for who in standing.silenced[:MOST_NAMED]]
    return Text(" ").join(names)


def _reveal(scene: Scene) -> Text:
    hive, look = _hive(scene), scene.look
    if hive.dealt is None or scene.state.stop is None:
        return line(("best: shown at the end", look.dim + ITALIC))
    right = hive.decision(scene.state) == hive.dealt.truth
    verdict = ("✓ found", look.good + BOLD) if right else ("✕ missed", look.bad + BOLD)
    return line(("best ", look.dim), (f"#{hive.dealt.truth} ", BOLD), verdict)
