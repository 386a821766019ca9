"""What `jamroom why` found: the object that `--json` prints."""

from typing import Literal

from msgspec import Struct

from jamroom.engine.causes.changes import MessageChange
from jamroom.engine.causes.evidence import Tally
from jamroom.engine.causes.search import Verdict


class Cause(Struct, frozen=True):
    changes: list[MessageChange]
    runs: int  # fresh trials, which had no part in choosing the changes
    good: int
    interval: tuple[float, float]  # at 95%, for the share of trials that are good


class Candidates(Struct, frozen=True):
    missing: int
    sent: int


class Answer(Struct, frozen=True):
    verdict: Verdict
    control: Tally
    cause: Cause | None
    candidates: Candidates
    calls: int
    tokens: int
    stopped: Literal["limit", "interrupted", "failed"] | None = None  # why a search with the verdict "budget" ended
    error: str = ""  # the last failure, if failures ended it
    suspects: list[MessageChange] = []  # what an unfinished search had come down to; nothing is proved of them
    notes: list[str] = []  # how the trials differed from the run, and what they cannot show
