"""The help sheet: the keys, and what everything on the screen means."""

from collections.abc import Container, Iterable, Mapping

from rich.text import Text

from jamroom.engine.log.readings import GAUGES
from jamroom.tui.screens.sheet import Sheet
from jamroom.tui.settings.keys import COMMANDS, GROUPS, KeyCommand, labels
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE, UNDERLINE, Colours
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import fitted, line

INTRODUCTION = (
    "A room moves in ticks, and on each at most one participant speaks. These keys are enough to begin with. "
    "Further down are the other keys, and what each word and mark means."
)
FIRST_KEYS = ("play", "step", "back", "why", "next_view", "trace", "next_finding", "say", "fork", "leave")
WORDS = {
    "tick": "One step of a room. The tempo, in bpm, is ticks a minute.",
    "bar": "Four ticks, between two lines of the metronome. In a jam, each bar is the next phase.",
    "floor": "The right to speak on a tick.",
    "desk": "A channel that only its members read. Its first agent leads it.",
    "ping": "A mention, such as @bo, that reaches the one it names.",
    "hop": "One agent passes the turn to another by mentioning it. The number of hops in a row is limited.",
    "ladder": "The rule for who answers a person: the agent mentioned or written to, or else the desk's first agent.",
    "cue": "A message that is written in the room file and sent at a set time.",
    "stage": "A part of a run that has its own protocol.",
    "finding": "A problem that jamroom found in the run, such as a loop.",
    "fork": "A copy of the run up to a tick, which continues with a change that you make.",
}
ROOM_WORDS = {"bar", "desk", "hop", "ladder", "cue", "stage"}  # these mean nothing in a recording or an imported log
MEASURES = {
    **{name: gauge.meaning for name, gauge in GAUGES.items()},
    "strain": "How close the room has come to splitting into two equal camps, since its last decision.",
    "score": "The number of pairs that agree, minus the number that conflict.",
    "!": "An alarm: a finding concerns this gauge, or the room is deadlocked.",
    "took a side": 'In plain chat, stances are estimated from "+1", "I disagree", "needs changes" and the like.',
}


def help_sheet(
    colours: Colours, keymap: Mapping[str, str], terms: Mapping[str, str] | None = None, idle: Container[str] = ()
) -> Sheet:
    def draw(width: int) -> list[Text]:
        def section(title: str, rows: list[tuple[Text, str]]) -> list[Text]:
            entries = [hanging(line(" ", fitted(label, 12)), line(about), width) for label, about in rows]
            return [Text(), line((title, BOLD)), *(text for entry in entries for text in entry)] if rows else []

        def keys(commands: Iterable[KeyCommand]) -> list[tuple[Text, str]]:
            usable = (command for command in commands if command.id not in idle)
            return [(line(("  ".join(labels(c.id, keymap)), colours.accent + BOLD)), c.about) for c in usable]

        def words(title: str, meanings: Mapping[str, str]) -> list[Text]:
            return section(title, [(line((name, colours.accent)), about) for name, about in meanings.items()])

        lines = wrapped(line(INTRODUCTION), width) + section("To begin with", [
            *keys(COMMANDS[id] for id in FIRST_KEYS),
            (line(("ctrl+p", colours.accent + BOLD)), "The palette: every command by name, and more themes"),
            (line(("mouse", colours.accent + BOLD)), "Click a name, desk, lane, message or beat"),
        ])  # fmt: skip
        lines += words("In this room", terms or {})
        for title, commands in GROUPS.items():
            lines += section(title, keys(command for command in commands if command.id not in FIRST_KEYS))
        meant = {word: about for word, about in WORDS.items() if word not in ROOM_WORDS or word not in idle}
        lines += words("Words", meant) + words("Gauges", MEASURES)
        return lines + section("Marks", [
            (line(colours.stance(1), " ", colours.stance(-1), " ", colours.stance(0)), "For, against, and no stance"),
            (line(("@bo", colours.accent + BOLD)), "A mention that pings"),
            (line(("@bo", colours.accent + BOLD + REVERSE)), "A mention of the one whose view this is"),
            (line(("@bo", colours.accent + ITALIC)), "A quiet mention: a repeat, or of someone who has left"),
            (line(("@bob", colours.bad + ITALIC + UNDERLINE)), "A mention that reaches nobody"),
            (line("◆ ● ◐ ○ ·"), "In an agent's lane: wrote it, has it, has part or a summary, had it, lacks it"),
            (line(("◆ ", colours.warn), ("■", colours.dim)), "On the metronome: where a finding begins, and the stop"),
        ])  # fmt: skip

    return Sheet("Help", draw)
