"""The standings: who backs each topic, who was silenced, and at the end which was really best."""

from rich.text import Text

from jamroom.engine.protocols.hive.ballots import Standing
from jamroom.engine.protocols.hive.protocol import HiveProtocol
from jamroom.tui.screens.room.panels.registry import Panel
from jamroom.tui.screens.room.widgets.base import around, clickable, padded
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC, STRIKE
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import line, spread

ROOMY_HEIGHT = 32
MOST_DOTS = 8
MOST_NAMED = 12


class HivePanel(Panel):
    terms = {
        "!propose": "Backs the #topic after it. So does !support, if it cites grounds.",
        "^3  >3": "Cites message 3 as grounds; aims at message 3.",
        "!object": "Silences the author of the message aimed at, whose vote (✕) no longer counts.",
        "●●○": "A topic's backers, out of the quorum that it needs. Then a !commit decides.",
        "a name twice": "Backing one topic does not withdraw an earlier vote for another.",
        "blind round": "Until all have spoken, members cannot read each other.",
        "bid": "The highest speaks next. Being cited, dissenting and waiting raise it.",
        "best": "The option that really was best, which no member knows.",
    }

    def titles(self, scene: Scene) -> tuple[str, str]:
        hive = _hive(scene)
        silenced = any(standing.silenced for standing in hive.standings)
        return (
            f"As {scene.viewpoint.viewer} counts" if scene.knowledge else "Standings",
            f"{'✕ silenced  ' if silenced else ''}quorum {hive.spec.quorum}",
        )

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        hive, colours = _hive(scene), scene.colours
        roomy = self.screen.size.height >= ROOMY_HEIGHT
        lines: list[Text] = []
        for standing in hive.standings:
            topic = clickable(line((f"#{standing.topic}", colours.accent + BOLD)), "cited", standing.opened)
            lines.append(spread(topic, _tally(standing, hive.spec.quorum, scene), width))
            if roomy and len(hive.standings) <= 5:
                lines += hanging(line("  "), _names(standing, scene), width, 1)
        most, options = 10 if roomy else 4, len(hive.spec.policy.topics)
        lines = around(lines, 0, most, colours.dim) or [line(("nothing is proposed yet", colours.dim + ITALIC))]
        lines = padded(lines, min(most, 2 * options if roomy else options))
        return lines + wrapped(_reveal(scene), width) if hive.dealt and not scene.viewpoint.viewer else lines


def _hive(scene: Scene) -> HiveProtocol:
    assert isinstance(scene.known.protocol, HiveProtocol)
    return scene.known.protocol


def _tally(standing: Standing, quorum: int, scene: Scene) -> Text:
    colours, backers, silenced = scene.colours, standing.support, len(standing.silenced)
    colour = colours.good if standing.carries else colours.accent
    if max(backers, quorum) + silenced > MOST_DOTS:
        votes = line((f"✕{silenced} " if silenced else "", colours.bad), (f"{backers}/{quorum}", colour))
    else:
        votes = line((("✕" if silenced else "") + (" " if silenced else ""), colours.bad), ("●" * backers, colour))
        votes.append("○" * (quorum - backers), colours.faint)
    return line(votes, (" ✓" if standing.carries else "  ", colours.good + BOLD))


def _names(standing: Standing, scene: Scene) -> Text:
    colours = scene.colours
    names = [line((who, colours.voice(who, scene.roster))) for who in list(standing.supporters)[:MOST_NAMED]]
    names += [line(("✕", colours.bad), (who, colours.dim + STRIKE)) for who in standing.silenced[:MOST_NAMED]]
    return Text(" ").join(names)


def _reveal(scene: Scene) -> Text:
    hive, colours = _hive(scene), scene.colours
    if hive.dealt is None or scene.state.stage.stop is None:
        return line(("best: shown at the end", colours.dim + ITALIC))
    right = hive.decision(scene.state) == hive.dealt.truth
    verdict = ("✓ found", colours.good + BOLD) if right else ("✕ missed", colours.bad + BOLD)
    return line(("best ", colours.dim), (f"#{hive.dealt.truth} ", BOLD), verdict)
