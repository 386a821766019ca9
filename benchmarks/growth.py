"""Work that could grow with the square, at one size and at ten times that: `python -m benchmarks.growth`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import JAMROOM, Command, Verdicts, cost_of, scratch
from jamroom.engine.core import limits

MOST_GROWTH = 12
REFUSED = 2

Work = Callable[[Path, int], Command]


def running(room: str, settings: str, folder: Path, ticks: int) -> Command:
    return ["run", room, *(f"--set={setting}" for setting in settings.split()), f"--ticks={ticks}", "--json"]


def riff(folder: Path, lists: int) -> Command:
    parts = "".join(f"s{n} = {json.dumps([f'{letter}{n}x' for letter in 'abcd'])}\n" for n in range(lists))
    (folder / "riff.toml").write_text(f'protocol = "riff"\n[policy.parts]\n{parts}[[agents]]\nid = "a"')
    return ["run", folder / "riff.toml", "--json"]


def dotted(folder: Path, dots: int) -> Command:
    (folder / "dots.toml").write_text("a." * dots + "a = 1")
    return ["check", folder / "dots.toml"]


def document(folder: Path, megabytes: int) -> Command:
    with (folder / "big.json").open("wb") as file:
        file.write(b"[" + b'{"name": "ada", "content": "Hello."},' * 50_000)
        file.truncate(megabytes * limits.MEGABYTE)
    return ["show", folder / "big.json"]


def exporting(piece: str, folder: Path, characters: int) -> Command:
    talk = [{"name": "ada", "content": piece * (characters // len(piece))}, {"name": "bo", "content": "Yes."}]
    (folder / "one.json").write_text(json.dumps(talk))
    return ["export", folder / "one.json", "-o", folder / "one.html", "--force"]


def crowd(folder: Path, speakers: int) -> Command:
    talk = [{"name": f"p{number}", "content": f"Line {number}."} for number in range(speakers)]
    (folder / "crowd.json").write_text(json.dumps(talk))
    return ["fork", folder / "crowd.json", f"--at={speakers - 1}", "--say=@p1 and you?", "--json"]


ENDLESS_HIVE = "quorum=5 noise=1000 turn_budget=1000000 quorum_window="
WORK: list[tuple[str, Work, int, int]] = [  # with its smaller size, and the status that it ends with
    # A tick's cost rises until the window is full, so both runs are long beside it.
    ("ticks of a hive that never decides", partial(running, "hive", f"{ENDLESS_HIVE}200"), 2000, 0),
    ("ticks that all count, refused", partial(running, "hive", f"{ENDLESS_HIVE}1000000"), 2000, REFUSED),
    ("ticks of a crew with no window", partial(running, "crew-anarchy", "window=0"), 5000, 0),
    ("lists of parts in a riff", riff, limits.RIFF_LISTS // 10, 0),
    ("lists of parts, refused", riff, 400, REFUSED),
    ("dots in a key, refused", dotted, 20_000, REFUSED),
    ("MB of one document, refused", document, 513, REFUSED),
    ("characters of mentions, exported", partial(exporting, "@bo "), 1_000_000, 0),
    ("characters of backticks, exported", partial(exporting, "` "), 1_000_000, 0),
    ("speakers, forked", crowd, 999, 0),
]


def main() -> bool:
    verdicts = Verdicts()
    with scratch() as folder:
        for what, work, size, status in WORK:
            small, large = (cost_of([*JAMROOM, *work(folder, each)], status) for each in (size, 10 * size))
            verdicts.note(f"{10 * size:,} {what}", large.cpu, f"s, {large.megabytes:.0f} MB")
            verdicts.at_most("  time, against a tenth of that", large.cpu / small.cpu, MOST_GROWTH)
            verdicts.at_most("  memory", large.megabytes / small.megabytes, MOST_GROWTH)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
