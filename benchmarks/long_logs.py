"""Long transcripts to measure with: the same seeded talk in our format and as an OpenAI-style list."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from jamroom.engine.core.events import GENERAL, Stop
from jamroom.engine.core.roster import Roster
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.transcript.codec import ENCODER, encode_header

SPEAKERS = ("ada", "bo", "cy", "dee", "eli")
DESK = {"id": "backend", "members": ["ada", "bo"]}
MARK = "Item"  # every message opens with it and its number, so that it can be found on a screen

_VERDICTS = ("", "", "", "", " I agree.", " Sounds good.", " That worries me.")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def _talk(messages: int, words: int) -> Iterator[tuple[str, str]]:
    """No two texts are alike, so that no cache flatters the reader. A third hold a mention."""
    dice = random.Random(1)
    vocabulary = ["".join(dice.choices(_SYLLABLES, k=dice.randint(2, 3))) for _ in range(5000)]
    for number in range(messages):
        author, other = dice.sample(SPEAKERS, 2)
        ping = f" @{other}?" if dice.random() < 1 / 3 else ""
        yield author, f"{MARK} {number}: {' '.join(dice.choices(vocabulary, k=words))}.{dice.choice(_VERDICTS)}{ping}"


def write_ours(path: Path, messages: int) -> None:
    tables = {"name": "Long", "agents": [{"id": who} for who in SPEAKERS], "desks": [DESK], "policy": {"window": 0}}
    header = RoomFile("long", tables).header(Options(ticks=messages))
    roster = Roster.opening(header.room)
    with path.open("wb") as file:
        file.write(encode_header(header))
        for tick, (author, text) in enumerate(_talk(messages, words=19)):
            desk = "backend" if author in DESK["members"] and tick % 4 == 0 else GENERAL
            file.write(ENCODER.encode(roster.address(tick, tick, author, text, desk)) + b"\n")
        file.write(ENCODER.encode(Stop(messages - 1, "finished", "It is long enough.")) + b"\n")


def write_theirs(path: Path, messages: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for author, text in _talk(messages, words=25):
            file.write(json.dumps({"role": "assistant", "name": author, "content": text}) + "\n")
