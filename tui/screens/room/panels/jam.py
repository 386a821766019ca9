"""The chord of this tick and what the mixer made of it."""

from rich.text import Text

from jamroom.engine.protocols.jam.chord import VOTE_WORDS
from jamroom.engine.protocols.jam.protocol import JamProtocol
from jamroom.engine.protocols.jam.voices import Trit
from jamroom.tui.screens.room.panels.registry import Panel
from jamroom.tui.screens.room.widgets.base import around, padded
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import fitted, line, spread

SMALLEST_BOX = 3  # rows
MOST_ROWS = 8


class JamPanel(Panel):
    terms = {
        "chord": "This tick's votes, each with its cause, and the decision that the mixer made of them.",
        "free": "The voice votes its own tendency.",
        "parallel": "It leans with the vote before it; a contrary voice opposes that vote.",
        "swayed": "The phase overrode its rule: a tense phase sets it against the vote before.",
        "queued": "The room file gave this vote.",
    }

    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Chord", ""

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        jam, colours = scene.state.protocol, scene.colours
        assert isinstance(jam, JamProtocol)
        chord = jam.chord
        voices = len(chord.votes or scene.roster.active)
        kept_free = SMALLEST_BOX * (bool(scene.all_findings) + bool(scene.state.question_state))
        listed = voices <= min(MOST_ROWS, self.lines_left - kept_free - 1)
        if not chord.votes:
            return padded([line(("nobody has voted yet", colours.dim + ITALIC))], 1 + (voices if listed else 1))
        glyph, colour = colours.stance(chord.decision)
        verdict = line((f"{glyph} {VOTE_WORDS[Trit.sign(chord.decision)]}", colour + BOLD))
        mix = spread(line((f"{chord.mixer} mix", colours.dim)), verdict, width)
        if not listed:
            notes = [line(colours.stance(v.value), ("!" if v.breaks_rule else " ", colours.bad)) for v in chord.votes]
            return [*around(wrapped(line(*notes), width), 0, 4, colours.dim), mix]
        weights = {voice.id: voice.weight for voice in jam.spec.agents}
        lines = []
        for vote in chord.votes:
            cause = ("broke its rule!", colours.bad) if vote.breaks_rule else (vote.cause, colours.dim)
            weight = weights.get(vote.voice, 1)
            name = line(colours.name(vote.voice, scene.roster), (f" ×{weight:g}" if weight != 1 else "", colours.dim))
            lines.append(spread(line(colours.stance(vote.value), " ", name), line(cause), width))
        return [*lines, fitted(mix, width)]
