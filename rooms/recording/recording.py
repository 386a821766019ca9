"""A program being recorded: its proxy, its process and its log."""

import asyncio
import os
import shlex
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from jamroom.engine.core.events import StopReason
from jamroom.engine.log.capabilities import RECORDING
from jamroom.engine.log.header import Header, RecordedProgram, Source
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallTranscriber
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.recording.child import Child, Output, check_runnable
from jamroom.rooms.recording.gate import Gate, PendingCall
from jamroom.rooms.recording.proxy import Proxy
from jamroom.rooms.recording.recorder import Recorder
from jamroom.rooms.recording.rerun import Rerun
from jamroom.rooms.recording.saving import Saver
from jamroom.rooms.recording.scrubbing import Scrubber
from jamroom.rooms.recording.upstream import VARIABLES, Upstream, variables_for
from jamroom.rooms.transcript.data_folder import new_path

_ASKED_TO_END = {128 + number for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}


@dataclass(frozen=True, kw_only=True)
class RecordingPlan:
    command: Sequence[str]  # empty for a program that is started by hand
    folder: str = field(default_factory=os.getcwd)
    upstream: str | None = None
    names: Sequence[tuple[str, str]] = ()  # an agent's name, and a text in its system prompt
    rerun: Rerun | None = None
    save: Path | None = None
    force: bool = False
    output: Output = "own"
    holding: bool = False  # every call waits until it is released


class Recording:
    """It starts as it is made. Its methods are for the thread that made it; the proxy has one of its own."""

    def __init__(self, plan: RecordingPlan) -> None:
        self.plan = plan
        self.status: int | None = None  # the program's, once it has ended
        self.interrupted = False
        upstreams = {family: Upstream(family, plan.upstream) for family in VARIABLES}
        if plan.command:
            check_runnable(plan.command, plan.folder)
        self.recorder = _recorder_for(plan, [key for upstream in upstreams.values() for key in upstream.keys])
        self._seen = self.recorder.written
        self.log = Log.of(self._seen.header, ())
        self._ended = threading.Event()
        self._loop = asyncio.new_event_loop()
        self._proxy = Proxy(self.recorder, upstreams)
        with ThreadPoolExecutor(1) as other_thread:  # the screen's loop may be running on this one
            address = other_thread.submit(self._loop.run_until_complete, self._proxy.start()).result()
        self.variables = variables_for(address)
        self.child = Child(plan.command, plan.folder, self.variables, plan.output) if plan.command else None
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._serve()], daemon=True)
        self._thread.start()

    async def _serve(self) -> None:
        status = await asyncio.to_thread(self.child.wait if self.child else self._wait_to_be_ended)
        await self._proxy.close()
        self.recorder.stop(*self._ending(status))
        self.status = status

    def _wait_to_be_ended(self) -> int:
        self._ended.wait()
        return 0

    def _ending(self, status: int) -> tuple[StopReason, str]:
        trouble = self.recorder.transcriber.last_trouble
        last = f" Its last call went wrong: {trouble.rstrip('.')}." if trouble else ""
        if self.child is None:
            return "finished", f"The recording was ended.{last}"
        if self.interrupted or status in _ASKED_TO_END:
            return "interrupted", "The program was interrupted."
        if self.parting:
            return "failed", self.parting
        if status - 128 in signal.valid_signals():
            return "failed", f"The program was ended by signal {status - 128} ({signal.strsignal(status - 128)}).{last}"
        return "failed" if status else "finished", f"The program exited with status {status}.{last}"

    def catch_up(self) -> bool:
        """Bring `log` up to date. True if it changed; it may then be another `Log`."""
        seen, now = self._seen, self.recorder.written
        self._seen = now
        if now.events is not seen.events:
            self.log = Log.of(now.header, now.events[: now.length])
            return True
        for event in now.events[seen.length : now.length]:
            self.log.append(event)
        return now.length > seen.length

    @property
    def exports(self) -> list[str]:
        """The shell lines that send the calls of a program started by hand here."""
        return [f"export {name}={shlex.quote(url)}" for name, url in self.variables.items()]

    @property
    def held(self) -> list[PendingCall]:
        return [pending for pending in self.recorder.gate.held if not pending.let_go]

    def release(self, pending: PendingCall, answer: str | None = None) -> None:
        """Send a held call on, or with `answer` answer it in the model's place."""
        pending.answer, pending.let_go = answer, True
        self._soon(lambda: self.recorder.gate.release(pending))

    def add_line(self, pending: PendingCall, text: str) -> None:
        self._soon(lambda: self.recorder.add_line(pending, text))

    def _soon(self, action: Callable[[], None]) -> None:
        self._loop.call_soon_threadsafe(action)

    def send(self, number: signal.Signals) -> None:
        if self.child:
            self.child.send(number)
        self._ended.set()

    def wait(self) -> int:
        """Until the program has ended and the transcript is closed."""
        self._thread.join()
        self.catch_up()
        return self.exit_status

    @property
    def parting(self) -> str:
        """Where the program of a fork, now ended, left its record."""
        return self.plan.rerun.unfinished() if self.plan.rerun and not self.interrupted else ""

    @property
    def exit_status(self) -> int:
        if self.status is None or (self.status == 0 and self.parting):
            return 1
        return self.status

    def close(self) -> None:
        """End the program, if it still runs."""
        if self.status is None:
            self.interrupted = True
            self.send(signal.SIGTERM)
            self._thread.join(1)
            self.send(signal.SIGKILL)
        self.wait()


def _recorder_for(plan: RecordingPlan, keys: list[str]) -> Recorder:
    scrubber, rerun = Scrubber(keys, plan.command), plan.rerun
    command = tuple(map(scrubber.text, plan.command))
    transcriber = CallTranscriber(_title(command), plan.names, rerun.seats if rerun else {})
    source, forks = Source(RECORDING, records_sight=True), rerun.forks if rerun else ()
    header = Header(transcriber.room, forks, source, well_formed(plan.folder), RecordedProgram(command))
    saver = Saver(plan.save or new_path(header.room), header, plan.force)
    return Recorder(header, transcriber, scrubber, saver, Gate(plan.holding), rerun)


def _title(command: Sequence[str]) -> str:
    """The script's name, if the command has one."""
    files = [Path(word).stem for word in command[1:] if Path(word).suffix[1:].isalpha() and " " not in word]
    return excerpt(files[0] if files else Path(command[0]).name if command else "recording", 40)
