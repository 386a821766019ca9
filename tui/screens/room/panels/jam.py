"""The chord of this tick and what the mixer made of it."""

from rich.text import Text

from jamroom.engine.protocols.jam.chord import VOTE_WORDS
from jamroom.engine.protocols.jam.protocol import Jam
from jamroom.tui.screens.room.widgets.readout import Readout, around, padded
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import fitted, line, spread

ROOMY_HEIGHT = 32
MOST_ROWS = 8


class JamPanel(Readout):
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
        jam, look = scene.state.protocol, scene.look
        assert isinstance(jam, Jam)
        chord = jam.chord
        voices = len(chord.votes or scene.roster.active)
        listed = self.screen.size.height >= ROOMY_HEIGHT and voices <= MOST_ROWS
        if not chord.votes:
            return padded([line(("nobody has voted yet", look.dim + ITALIC))], 1 + (voices if listed else 1))
        glyph, colour = look.stance(chord.decision)
        verdict = line((f"{glyph} {VOTE_WORDS[(chord.decision > 0) - (chord.decision < 0)]}", colour + BOLD))
        mix = spread(line((f"{chord.mixer} mix", look.dim)), verdict, width)
        if not listed:
            notes = [line(look.stance(v.value), ("!" if v.breaks_rule else " ", look.bad)) for v in chord.votes]
            return [*around(wrapped(line(*notes), width), 0, 4, look.dim), mix]
        weights = {voice.id: voice.weight for voice in jam.spec.agents}
        lines = []
        for vote in chord.votes:
            cause = ("broke its rule!", look.bad) if vote.breaks_rule else (vote.cause, look.dim)
            weight = weights.get(vote.voice, 1)
            name = line(look.name(vote.voice, scene.roster), (f" ×{weight:g}" * (weight != 1), look.dim))
            lines.append(spread(line(look.stance(vote.value), " ", name), line(cause), width))
        return [*lines, fitted(mix, width)]
