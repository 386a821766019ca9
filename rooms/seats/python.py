"""A seat answered by a function in a Python file.

The file runs in a process of its own, so that a timeout can end it, its prints cannot spoil the
screen, and its imports cannot clash with ours or another room's.
"""

import io
import os
import pickle
import re
import sys
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Event, Exchange
from jamroom.engine.core.spec import Agent, Live
from jamroom.engine.core.turn import Teammate, Turn
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.function import line_from
from jamroom.rooms.seats.master import MasterRunner
from jamroom.rooms.seats.process import SeatProcess
from jamroom.rooms.seats.prompt import LONGEST_VIEW, TurnPrompts, as_text
from jamroom.rooms.seats.references import locate_function
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import SeatCall, TimedSeat
from jamroom.rooms.seats.tools import Schema, call_tool, describe_tool, teammate_schema
from jamroom.rooms.seats.worker import Caller, FunctionCall

_START = "import sys; sys.path[:] = sys.argv[2:]; from jamroom.rooms.seats.worker import serve; serve(sys.argv[1])"

_STACK_DUMP = re.compile(r"Timeout \([\d:.]+\)!\n(?:(?:Thread 0x|  ).*\n|\n)*")  # as faulthandler writes it

MOST_IDLE = 4
_IDLE: deque[tuple[object, "PythonFile"]] = deque()  # the processes of masters whose rooms have closed
_IDLE_LOCK = threading.RLock()


class PythonFile:
    """The seats of one room that name the same file share it, and so its globals."""

    def __init__(self, path: Path, folder: str) -> None:
        if not os.path.isfile(path):
            raise BadInput(f"{path}: there is no such Python file. Its path is relative to the room file.")
        self._command = [sys.executable, "-c", _START, str(path.absolute()), *map(os.path.abspath, sys.path)]
        self._folder, self._name = folder, path.name
        self._program: SeatProcess | None = None

    def started(self) -> SeatProcess:
        if self._program is None or not self._program.running:
            self._program = SeatProcess(self._command, self._folder)
            self._replies = io.BufferedReader(self._program.output)  # type: ignore[type-var]
        return self._program

    def ask(self, request: FunctionCall, call: SeatCall) -> Any:
        program, replies = self.started(), self._replies
        call.stop_with(lambda: self._stop(program, call))
        program.send(pickle.dumps((request, call.deadline)))
        if not (answer := replies.readline()).endswith(b"\n"):
            raise (not call.error and program.finish(call)) or Failure("it exited without a reply")
        call.stop_with(lambda: None)  # an exception in the function is no reason to lose its globals
        call.printed = _STACK_DUMP.sub("", program.printed())
        returned, error = msgspec.json.decode(answer, type=tuple[Any, str])
        if error:
            raise Failure(error)
        return returned

    def _stop(self, program: SeatProcess, call: SeatCall) -> None:
        """After a timeout, add to the error the line that the file had reached."""
        program.stop()
        printed = program.printed()
        call.printed, stack = _STACK_DUMP.sub("", printed), "".join(_STACK_DUMP.findall(printed))
        if found := re.search(rf'[/\\]{re.escape(self._name)}", line (\d+)', stack):
            call.error += f" at {self._name}, line {found[1]}"

    def call(self, function: str, arguments: tuple[object, ...], timeout: float) -> Any:
        """Call a function outside any turn. The arguments are pickled, and the result is JSON. Raises `Failure`."""
        call = SeatCall(monotonic() + timeout)
        timer = threading.Timer(timeout, call.end, [f"no result within {timeout:g} s (timeout)"])
        timer.start()
        try:
            return self.ask(FunctionCall(function, arguments), call)
        except Failure as failure:
            call.end()  # which waits for a timeout's error to be complete
            raise Failure(call.error or str(failure)) from None
        finally:
            timer.cancel()

    def close(self) -> None:
        if self._program:
            self._program.stop()


class PythonSeat(TimedSeat):
    def __init__(self, live: Live, file: PythonFile, name: str, secrets: Secrets) -> None:
        super().__init__(live.timeout, secrets)
        self._file, self._name = file, name

    def fetch(self, turn: Turn, call: SeatCall) -> None:
        wording = TurnPrompts(turn)
        call.prompt = (("turn", as_text(wording.prompt(wording.overflow(LONGEST_VIEW)))),)
        call.add_text(self._file.ask(FunctionCall(self._name, (turn,), line_from), call))

    def said(self, raw: str, turn: Turn) -> str:
        return raw

    def close(self) -> None:
        super().close()
        self._file.close()


class PythonTool(PythonSeat):
    def fetch(self, turn: Turn, call: SeatCall) -> None:
        call.add_text(self._file.ask(FunctionCall(self._name, (turn.call,), call_tool), call))


class Toolbox:
    """Describes an agent's tools. A function's file is run for that, so it waits for the first turn that needs it."""

    def __init__(self, live: Live, folder: str, files: Callable[[Path, str], PythonFile]) -> None:
        self._agent = live if isinstance(live, Agent) else Agent(id="")
        self._folder, self._files = folder, files
        self._described: dict[str, Schema] = {}

    def schemas(self, turn: Turn, call: SeatCall) -> list[Schema]:
        if not turn.tools:
            return []
        for name, reference in self._agent.function_tools.items():
            if name not in self._described:
                path, function = locate_function(reference, self._folder)
                try:
                    schema = self._files(path, self._folder).ask(FunctionCall(function, (), describe_tool), call)
                except Failure as failure:
                    raise Failure(f"its tool {name} cannot be loaded: {failure}") from None
                self._described[name] = {"name": name} | schema
        team = {mate.id: mate for mate in turn.facts.teammates}
        asks = self._agent.teammate_tools.items()
        teammates = [teammate_schema(name, team.get(who) or Teammate(who, who, "")) for name, who in asks]
        return [*self._described.values(), *teammates]


class RuleSeat(PythonSeat):
    """A seat that runs the room. It is sent each event once, and all of them again if its process restarts."""

    is_free = True
    reloads = False  # whether its first call runs the file afresh

    def __init__(self, live: Live, file: PythonFile, name: str, secrets: Secrets, caller: Caller) -> None:
        super().__init__(live, file, name, secrets)
        self._caller = caller
        self._events: list[Event] = []
        self._sent_to: SeatProcess | None = None

    def fetch(self, turn: Turn, call: SeatCall) -> None:
        events = [event for event in turn.new_events if type(event) is not Exchange]  # prompts are long
        self._events += events
        program = self._file.started()
        if is_first := program is not self._sent_to:
            self._sent_to, events = program, self._events
        turn = msgspec.structs.replace(turn, new_events=tuple(events))
        call.add_text(self._file.ask(FunctionCall(self._name, (turn,), self._caller, is_first and self.reloads), call))


class PythonMaster(RuleSeat):
    """Its process is its own, and is kept for the next room: starting one takes longer than many whole games."""

    reloads = True

    def __init__(self, live: Live, path: Path, folder: str, name: str, secrets: Secrets) -> None:
        self._key = os.getpid(), path.absolute(), folder, dict(os.environ)
        with _IDLE_LOCK:
            if idle := next((each for each in list(_IDLE) if each[0] == self._key and path.is_file()), None):
                _IDLE.remove(idle)
        super().__init__(live, idle[1] if idle else PythonFile(path, folder), name, secrets, MasterRunner)

    def close(self) -> None:
        with _IDLE_LOCK:
            if self._closed:
                return
            TimedSeat.close(self)  # which stops the process if it is still working
            _IDLE.append((self._key, self._file))
            if len(_IDLE) > MOST_IDLE:
                _IDLE.popleft()[1].close()
