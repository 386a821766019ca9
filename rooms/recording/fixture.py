"""What pytest's `recorded` fixture gives a test: a proxy that records its calls, or replays them."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.recording.proxy import Address
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from jamroom.rooms.recording.testing import ProgramTest, copy_recording, open_recording, sites_in, stand_in_keys
from jamroom.rooms.recording.upstream import find_upstreams, variables_for

_NO_CALL = (
    "No model call reached jamroom, so nothing was recorded. The client must read its base URL from the environment, "
    "and be made in the test, in a fixture that takes `recorded`, or as the test's module is imported."
)


@cache
def _address() -> Address:
    """All tests of a process share one, since a client may outlive its test."""
    return Address.unused()


def variables_for_import(recordings: Path | None) -> dict[str, str]:
    """With the folder of a module's recordings, these include stand-in keys."""
    variables = variables_for(_address().url, find_upstreams(None))
    for path in sorted(recordings.glob("*.jsonl")) if recordings else ():
        with suppress(BadInput):  # its own test reports that
            variables |= stand_in_keys(open_recording(path))
    return variables


class Recorded:
    def __init__(self, path: Path, record: bool, learn: bool) -> None:
        self.path, self._ignored = path, list[re.Pattern[str]]()
        self._drafts = TemporaryDirectory() if record else None
        self._run: Recording | ProgramTest
        if self._drafts:
            draft = Path(self._drafts.name, path.name)
            self._run = Recording(RecordingPlan(command=[], folder="", save=draft, address=_address()))
        elif path.exists():
            log = open_recording(path)
            self._run = ProgramTest(log, [], os.getcwd(), ignored=self._ignored, learning=learn, address=_address())
        else:
            raise BadInput("there is no such recording.", file=path)
        self.variables = self._run.variables

    @property
    def log(self) -> Log:
        """The calls that the test has made so far."""
        if isinstance(self._run, Recording):
            self._run.catch_up()
        return self._run.log

    def ignore(self, pattern: str) -> None:
        """Let whatever this regular expression matches differ in later calls."""
        self._ignored.append(re.compile(pattern))

    def finish(self, has_passed: bool) -> str:
        """Returns why the test must fail, if it must and its own error does not say."""
        self._run.close()
        if isinstance(self._run, Recording):
            return self._save(self._run, has_passed)
        verdict = self._run.verdict()
        if not verdict.problem:
            if learned := self._run.learned:
                copy_recording(self.path, self.path, list(learned))
            return ""
        if not (has_passed or self._run.was_refused):
            return ""  # the calls were not made because it failed
        advice = ["If you meant this change, record again with --jamroom-record."] * verdict.is_a_change
        advice += ["If it varies by itself, note that once with --jamroom-learn."] * verdict.may_vary_by_itself
        return "\n".join([*verdict.lines(), *advice, f"The recording is {self.path}."])

    def _save(self, recording: Recording, has_passed: bool) -> str:
        """A test that fails keeps its old recording. With none, it keeps the calls that it paid for."""
        saver, calls = recording.recorder.saver, recording.log.calls
        if not calls:
            return _NO_CALL if has_passed else ""
        if saver.failure:
            return f"The recording was not saved: {saver.failure}"
        if has_passed or not (self.path.exists() or calls[-1].exchange.error):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            copy_recording(saver.path, self.path, sites_in(self.path))
        return ""

    def close(self) -> None:
        self._run.close()
        if self._drafts:
            self._drafts.cleanup()
