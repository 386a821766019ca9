"""`jamroom test`: running a program again with every call answered from its recording, and nothing sent on."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj

import msgspec
from msgspec import Struct

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Stop
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.changes import PartChange
from jamroom.engine.provenance.comparing import Allowed
from jamroom.engine.text.wording import counted
from jamroom.rooms.io.escaping import escaped_json
from jamroom.rooms.io.outputs import replacing
from jamroom.rooms.recording.flow import Pipeline
from jamroom.rooms.recording.masking import MaskingHook
from jamroom.rooms.recording.other_requests import OtherRequests, is_replayable
from jamroom.rooms.recording.program import ProxiedProgram, check_runnable
from jamroom.rooms.recording.proxy import Address, Proxy
from jamroom.rooms.recording.replay import Replay
from jamroom.rooms.recording.upstream import find_upstreams
from jamroom.rooms.transcript.codec import is_header
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.rooms.transcript.tolerances import RANDOM_ID, SiteCollector, strict_tolerances

STAND_IN_KEY = "jamroom-test-has-no-key"
KEY_VARIABLES = {  # for each API, the official one first
    "chat": ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "OPENROUTER_API_KEY"),
    "responses": ("OPENAI_API_KEY",),
    "messages": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}
GRACE_SECONDS = 3  # for a program to end by itself once a call has been refused
CASSETTE = "vcr"


def stand_in_keys(recorded: Log) -> dict[str, str]:
    """A client will not start without a key, and one that goes past the proxy must not have a real one.

    A provider that the recording did not use gets none, as the program may choose its provider by the keys it finds.
    """
    calls = recorded.calls
    used = [KEY_VARIABLES[calls[numbers[0]].request.kind][0] for numbers in calls.by_seat.values()]
    present = [name for names in KEY_VARIABLES.values() for name in names if os.environ.get(name)]
    return dict.fromkeys([*used, *present], STAND_IN_KEY)


class ReplayResult(Struct, frozen=True):
    calls: int  # that were answered
    problem: str = ""  # empty if the test passed
    tick: int | None = None
    agent: str | None = None
    changes: Sequence[PartChange] = ()
    is_a_change: bool = False  # recording again is the cure, if it was meant

    @property
    def may_vary_by_itself(self) -> bool:
        """Whether the lines that differ have the same words, and only other numbers or ids."""
        return bool(self.changes) and all(
            list(map(_words, change.removed)) == list(map(_words, change.added)) for change in self.changes
        )

    def lines(self) -> list[str]:
        changes = ([f"  {each.what}", *(f"    {line}" for line in each.lines())] for each in self.changes)
        return [self.problem, *(line for lines in changes for line in lines)]


def _words(line: str) -> str:
    return re.sub(rf"{RANDOM_ID.pattern}|[\w-]*\d[\w-]*|[\w-]*…", "", line)


def open_recording(path: str | Path) -> Log:
    """Raises BadInput unless it holds a whole run that can be replayed."""
    with TranscriptReader(path, measured=False).finish() as log:
        is_cassette = log.records.format == CASSETTE
    if log.is_damaged:
        cause = f"it is damaged ({log.notices[-1].removeprefix(f'{path}: ').rstrip('.')})"
    elif not (log.header.program or is_cassette):
        what = "a trace, which lacks the replies as the server sent them" if log.records.requests else "a transcript"
        cause = f"it is {what}, and not a recording of a program's calls"
    elif not (log.head.stop or is_cassette):
        cause = "it is cut short, or is still being recorded"
    elif not log.calls:
        cause = "it holds no call"
    else:
        return log
    raise BadInput(f"it cannot be replayed: {cause}.", file=path)


class ProgramTest(ProxiedProgram):
    """With `learning`, any number or id may differ, and `learned` then says which did."""

    def __init__(
        self, recorded: Log, command: Sequence[str], folder: str, *, ignored: Sequence[re.Pattern[str]] = (),
        learning: bool = False, address: Address | None = None, pauses: bool = True,
    ) -> None:  # fmt: skip
        upstreams = find_upstreams(None)
        if command:
            check_runnable(command, folder)
        masking = self._masking = MaskingHook([key for upstream in upstreams for key in upstream.keys])
        self._recorded, self._collector = recorded, SiteCollector()
        tolerances = [*strict_tolerances(recorded), *([self._collector.tolerance] if learning else [])]
        self._replay = Replay(
            recorded, recorded.ticks, tolerances, masking, ignored=ignored, is_closed=True, pauses=pauses
        )
        self._replay.loaded.result()  # a damaged body is found before any tool runs
        self._unread = ""
        pipeline = Pipeline([masking, self._replay], lambda: None, self._note_unread)
        proxy = Proxy(pipeline, masking, upstreams, address, OtherRequests(masking, recorded), self._refuse)
        super().__init__(proxy, pipeline, upstreams, command, folder, "stderr", stand_in_keys(recorded))

    def _note_unread(self, why: str) -> None:
        self._unread = why

    def _refuse(self, request: str) -> Exception:
        request = self._masking.text(request)
        if is_replayable(request):
            why = "the recording has no reply to it with this body. If you meant to change it, record again"
        else:
            why = f"{self._unread or 'jamroom does not record such requests'}. Have the program skip it in tests"
        return self._replay.refuse(f"The program asked for {request}, which cannot be replayed: {why}.")

    def wait(self) -> ReplayResult:
        try:
            while not self.has_ended(0.2) and not self._replay.refusal:
                pass
            self.has_ended(GRACE_SECONDS)
        finally:
            self.close()
        return self.verdict()

    @property
    def was_refused(self) -> bool:
        return bool(self._replay.refusal)

    @property
    def may_have_lost_a_race(self) -> bool:
        """Whether calls ran in parallel, and the lines that differ only pass on what a model said."""
        mismatch, log = self._replay.mismatch, self._recorded
        if not (mismatch and mismatch.nearest and self._replay.schedule.has_parallel_calls):
            return False
        said = "\0".join(log.messages[seq].text for call in log.calls for seq in call.replies)
        lines = (line for change in mismatch.changes for line in (*change.removed, *change.added))
        return all(line.strip("-*•… ") in said for line in lines)

    @property
    def log(self) -> Log:
        """The recording, as far as the program has come."""
        calls = self._recorded.calls
        made = len(calls) - len(self._replay.not_made)
        events = self._recorded.between(0, calls[made - 1].tick) if made else ()
        return Log.of(self._recorded.header, (event for event in events if type(event) is not Stop))

    @property
    def learned(self) -> dict[str, list[Allowed]]:
        return self._collector.by_site(self._replay.allowed)

    def verdict(self) -> ReplayResult:
        replay, stop, left = self._replay, self._recorded.head.stop, self._replay.not_made
        made = len(self._recorded.calls) - len(left)
        if mismatch := replay.mismatch:
            if (call := mismatch.nearest) is None:
                return ReplayResult(made, replay.refusal, changes=mismatch.changes, is_a_change=True)
            problem = f"The call of {call.agent} at tick {call.tick:,} has changed."
            return ReplayResult(made, problem, call.tick, call.agent, mismatch.changes, is_a_change=True)
        if replay.refusal:
            return ReplayResult(made, replay.refusal)
        ended = f"exited with status {self.status}" if self.status else "ended"
        if left and not made:
            cause = "" if self.status else " A client whose base URL is set in code goes past jamroom."
            return ReplayResult(made, f"The program {ended} before it made any call.{cause}")
        if left:
            problem = (
                f"The program {ended} with {counted(len(left), 'recorded call')} not made. "
                f"The first is that of {left[0].agent} at tick {left[0].tick:,}."
            )
            return ReplayResult(made, problem, left[0].tick, left[0].agent, is_a_change=not self.status)
        if self.status and not (stop and stop.reason == "failed"):
            return ReplayResult(made, f"Every call was the same, but the program {ended}.")
        return ReplayResult(made)


def check_rewritable(path: Path) -> None:
    """Only a plain file of our own can be added to or replaced."""
    with open(path, "rb") as file:
        _header_in(file.readline(), path)


def _header_in(line: bytes, path: Path) -> dict[str, object]:
    try:
        header: dict[str, object] = msgspec.json.decode(line.decode("utf-8-sig"))
    except ValueError:
        header = {}
    if not (is_header(header) and type(header.get("program")) is dict):
        raise BadInput("only a file that `jamroom record` wrote is changed. Record to a new file instead.", file=path)
    return header


def copy_recording(source: Path, target: Path, varies: Sequence[str]) -> None:
    """The copy also notes that values vary at these sites. It appears whole, and may replace its source."""
    with open(source, "rb") as file, replacing(target, force=True, private=True) as output:
        header = _header_in(file.readline(), source)
        program = header["program"]
        assert isinstance(program, dict)
        program["varies"] = sorted({*program.get("varies", ()), *varies})
        output.write(escaped_json(msgspec.json.encode(header)) + b"\n")
        copyfileobj(file, output)


def sites_in(path: Path) -> list[str]:
    """What was learned of a recording, even if the rest of it is damaged."""
    try:
        with open(path, "rb") as file:
            return msgspec.convert(_header_in(file.readline(), path)["program"], _Learned).varies
    except (OSError, ValueError, BadInput):
        return []


class _Learned(Struct):
    varies: list[str] = []
