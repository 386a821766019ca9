"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from jamroom.engine.core.errors import BadInput

if TYPE_CHECKING:
    from jamroom.rooms.roomfile.loader import Options

Room = Annotated[str, Argument(metavar="ROOM", help="A built-in room (see `jamroom rooms`) or a room file.")]
File = Annotated[str, Argument(metavar="FILE", help="A transcript, ours or another framework's; - is a pipe.")]

Seed = Annotated[int | None, Option(metavar="N", help="The random seed.")]
Ticks = Annotated[int | None, Option(metavar="N", help="Stop after this tick.")]
Arm = Annotated[str | None, Option(metavar="NAME", help="Use one of the named sets of settings that `bench` compares.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A policy key, or a path such as agents.bo.brief. May repeat."),
]
Cases = Annotated[str | None, Option(metavar="FILE", help="Rows of JSON Lines or CSV that fill in the room.")]
Case = Annotated[int | None, Option(metavar="N", help="Which of the room's cases to play, counted from 0.")]
Model = Annotated[str | None, Option(metavar="NAME", help="Use this model for every agent that has no script.")]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The OpenAI-compatible server for --model.")]
Trust = Annotated[bool, Option("--trust", help="Let the room run programs and call servers without asking.")]

Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Save = Annotated[Path | None, Option(metavar="FILE", help="Write the transcript here.", readable=False)]
Force = Annotated[bool, Option("--force", help="Overwrite an existing file.")]
Format = Annotated[str | None, Option("--format", metavar="NAME", help="Read the file as this format.")]
Chat = Annotated[int | None, Option(metavar="N", min=1, help="If the file holds several chats, open this one.")]
Names = Annotated[
    list[str] | None,
    Option("--name", metavar="AGENT=TEXT", help="Name the agent whose first request holds TEXT. May repeat."),
]
Ignore = Annotated[
    list[str] | None, Option(metavar="REGEX", help="In recordings, let whatever this matches differ. May repeat.")
]
Watch = Annotated[bool, Option("--watch", help="Show it on the screen as it happens.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the rows as CSV.", readable=False)]
Viewer = Annotated[str | None, Option("--as", metavar="NAME", help="Show what this participant can see.")]
Until = Annotated[str | None, Option(metavar="WHAT", help="Pause at a speaker, a text or a kind of finding.")]
Bpm = Annotated[float | None, Option(metavar="N", help="Ticks a minute; 0 is as fast as it goes.  [default: 45]")]
Upstream = Annotated[str | None, Option(metavar="URL", help="Send a recorded program's calls to this server instead.")]


def parse_names(names: list[str] | None) -> list[tuple[str, str]]:
    """Each --name as an agent's name and the text to know it by."""
    pairs = [(name.strip(), text) for name, _, text in (given.partition("=") for given in names or ())]
    for given, (name, text) in zip(names or (), pairs, strict=True):
        if not (name and text.strip()):
            raise BadInput(
                f'--name {given}: give a name and some words of its system prompt, as in "intake=Find the order".'
            )
    return pairs


def patterns(flag: str, written: list[str] | None) -> list[re.Pattern[str]]:
    try:
        return [re.compile(each) for each in written or ()]
    except re.error as error:
        raise BadInput(f"{flag} {error.pattern!s}: that is not a regular expression: {error.msg}.") from None


def room_options(
    seed: int | None, ticks: int | None, arm: str | None, settings: list[str] | None,
    model: str | None = None, base_url: str | None = None, cases: str | None = None, case: int | None = None,
) -> "Options":  # fmt: skip
    from jamroom.rooms.roomfile.loader import Options
    from jamroom.rooms.roomfile.settings import parse_settings

    changes = parse_settings(settings or [])
    return Options(
        seed=seed, ticks=ticks, arm=arm, settings=changes, model=model, base_url=base_url, cases=cases, case=case
    )
