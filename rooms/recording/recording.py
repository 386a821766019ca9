"""A program being recorded: its proxy, its process and its log."""

import asyncio
import os
import shlex
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from jamroom.engine.core.events import StopReason
from jamroom.engine.log.header import RECORDING, Header, RecordedProgram, Source
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.comparing import OPERATOR_PREFIX
from jamroom.engine.provenance.forks import ForkTranscriber
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.recording.flow import Flow, Hook, Pipeline
from jamroom.rooms.recording.forking import EditingHook, ProgramFork, command_and_folder
from jamroom.rooms.recording.masking import MaskingHook
from jamroom.rooms.recording.program import OutputMode, ProxiedProgram, check_runnable
from jamroom.rooms.recording.proxy import Address, Proxy
from jamroom.rooms.recording.recorder import Recorder, Saver
from jamroom.rooms.recording.replay import Replay
from jamroom.rooms.recording.upstream import find_upstreams
from jamroom.rooms.seats.references import shown_word
from jamroom.rooms.transcript.data_folder import new_path
from jamroom.rooms.transcript.tolerances import RANDOM_ID, strict_tolerances

if TYPE_CHECKING:
    from jamroom.rooms.roomfile.change import Change

_ASKED_TO_END = {128 + number for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}


class HoldingHook(Hook):
    """Makes each call wait for the operator."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.held: dict[Flow, asyncio.Event] = {}  # the screen's thread reads it, and takes out what it releases
        self._on_change = on_change

    async def request(self, flow: Flow) -> None:
        if flow.outcome is None:
            released = self.held[flow] = asyncio.Event()
            self._on_change()
            try:
                await released.wait()
            finally:
                self.held.pop(flow, None)

    def release(self, flow: Flow, answer: str | None, loop: asyncio.AbstractEventLoop) -> None:
        """Send a held call on, or with `answer` answer it in the model's place. Any thread may call this."""
        if released := self.held.pop(flow, None):
            if answer is not None:
                response = flow.request.api.answer(answer, token_hex(12), flow.original)
                flow.outcome = CallOutcome(response, 200, remark="the operator answered in the model's place")
            loop.call_soon_threadsafe(released.set)


@dataclass(frozen=True, kw_only=True)
class RecordingPlan:
    command: Sequence[str]  # empty for a program that is started by hand
    folder: str = field(default_factory=os.getcwd)
    upstream: str | None = None
    names: Sequence[tuple[str, str]] = ()  # an agent's name, and a text in its system prompt
    fork: ProgramFork | None = None
    save: Path | None = None
    force: bool = False
    output: OutputMode = "own"
    holding: bool = False  # every call waits until it is released
    hooks: Sequence[Hook] = ()  # the caller's own, which come last
    address: Address | None = None

    @property
    def action(self) -> str:
        """What the user is asked to allow."""
        return f"run {' '.join(map(shown_word, self.command))} in {shown_word(self.folder)}, with its tools"


def fork_plan(
    parent: Log, name: str, change: "Change", command: Sequence[str] = (), ahead: bool = False
) -> RecordingPlan:
    fork = ProgramFork(parent, name, change, ahead)
    command, folder = command_and_folder(parent, command, f"fork FILE --at {change.tick}")
    return RecordingPlan(command=command, folder=folder, fork=fork, names=parent.header.given_names)


class Recording(ProxiedProgram):
    """Its methods are for the thread that made it."""

    def __init__(self, plan: RecordingPlan) -> None:
        self.plan = plan
        upstreams = find_upstreams(plan.upstream)
        if plan.command:
            check_runnable(plan.command, plan.folder)
        self._masking = MaskingHook([key for upstream in upstreams for key in upstream.keys])
        pipeline = self._build_pipeline()
        self._seen = self.recorder.snapshot
        self.log = Log.of(self._seen.header, ())
        proxy = Proxy(pipeline, self._masking, upstreams, plan.address)
        super().__init__(proxy, pipeline, upstreams, plan.command, plan.folder, plan.output)

    def _build_pipeline(self) -> Pipeline:
        plan, masking = self.plan, self._masking
        self.replay: Replay | None = None
        self.editing: EditingHook | None = None
        if fork := plan.fork:
            tolerances = [*strict_tolerances(fork.parent), RANDOM_ID]
            self.replay = Replay(fork.parent, fork.change.tick, tolerances, masking, fork.change.edit)
            self.editing = EditingHook(fork, self.replay.agents)
        names = tuple((masking.text(name), masking.text(text)) for name, text in plan.names)
        program = RecordedProgram(masking.command(plan.command), datetime.now().astimezone().isoformat(), names=names)
        naming = _title(program.command), plan.names, self.replay.agents if self.replay else {}
        if fork and not fork.parent.is_damaged:
            transcriber: CallTranscriber = ForkTranscriber(fork.parent.header.room, fork.parent.events, *naming)
        else:
            transcriber = CallTranscriber(*naming)
        source, origins = Source(RECORDING, records_sight=True), fork.origins if fork else ()
        header = Header(transcriber.room, origins, source, well_formed(plan.folder), program)
        self.recorder = Recorder(header, transcriber, Saver(plan.save or new_path(header.room), header, plan.force))
        self._holding = HoldingHook(self._changed)
        hooks = masking, self.replay, self.recorder, self.editing, self._holding if plan.holding else None, *plan.hooks
        return Pipeline(
            [hook for hook in hooks if hook], self._changed, lambda why: self.recorder.note_unread(masking.text(why))
        )

    def _changed(self) -> None:
        self.recorder.on_change()

    def _on_end(self, status: int) -> None:
        reason, detail = self._ending(status)
        self.recorder.stop(reason, self._masking.text(detail), self.proxy.others.events(self.recorder.transcriber.tick))

    def _ending(self, status: int) -> tuple[StopReason, str]:
        trouble = self.recorder.transcriber.last_trouble
        last = f" Its last call went wrong: {trouble.rstrip('.')}." if trouble else ""
        if self.child is None:
            return "finished", f"The recording was ended.{last}"
        if self.interrupted or status in _ASKED_TO_END:
            return "interrupted", "The program was interrupted."
        if self.replay_failure:
            crashed = status and self.replay and not self.replay.refusal
            return "failed", self.replay_failure + (f" Its exit status was {status}." if crashed else "")
        if status - 128 in signal.valid_signals():
            return "failed", f"The program was ended by signal {status - 128} ({signal.strsignal(status - 128)}).{last}"
        return "failed" if status else "finished", f"The program exited with status {status}.{last}"

    def catch_up(self) -> bool:
        """Bring `log` up to date. Returns whether it changed; it may then be another `Log`."""
        seen, now = self._seen, self.recorder.snapshot
        self._seen = now
        if now.events is not seen.events:
            self.log = Log.of(now.header, now.events[: now.length])
            return True
        for event in now.events[seen.length : now.length]:
            self.log.append(event)
        return now.length > seen.length

    @property
    def exports(self) -> list[str]:
        """The shell lines that point a program started by hand at the proxy."""
        return [f"export {name}={shlex.quote(url)}" for name, url in self.variables.items()]

    @property
    def held(self) -> list[Flow]:
        return list(self._holding.held)

    def release(self, flow: Flow, answer: str | None = None) -> None:
        self._holding.release(flow, answer, self._loop)

    def add_line(self, flow: Flow, text: str) -> None:
        self._loop.call_soon_threadsafe(flow.add_line, OPERATOR_PREFIX + text)

    def wait(self) -> int:
        """Wait until the program has ended and the file is closed. Returns the exit status."""
        self.has_ended(None)
        self.catch_up()
        return self.exit_status

    @property
    def replay_failure(self) -> str:
        """Why a fork, now ended, could not follow its recording."""
        return self.replay.failure if self.replay and not self.interrupted else ""

    @property
    def exit_status(self) -> int:
        """The program's, or 1 if the program succeeded and jamroom did not."""
        return self.status or int(self.status is None or bool(self.replay_failure or self.recorder.saver.failure))

    def close(self) -> None:
        super().close()
        self.catch_up()


def _title(command: Sequence[str]) -> str:
    """The script's name, if the command has one."""
    files = [Path(word).stem for word in command[1:] if Path(word).suffix[1:].isalpha() and " " not in word]
    return excerpt(files[0] if files else Path(command[0]).name if command else "recording", 40)
