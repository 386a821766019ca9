"""A seat answered by a program, run once a call: the prompt on standard input, the reply on standard output."""

import codecs
import os
import shutil
import sys
import threading

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import Live
from jamroom.engine.core.turn import Turn
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.process import SeatProcess
from jamroom.rooms.seats.prompt import LONGEST_VIEW, TurnPrompts, as_text, written_tools
from jamroom.rooms.seats.python import Toolbox
from jamroom.rooms.seats.timed import SeatCall, TimedSeat

READ_BYTES = 65_536


class CommandSeat(TimedSeat):
    def __init__(self, live: Live, folder: str, secrets: Secrets, toolbox: Toolbox) -> None:
        super().__init__(live.timeout, secrets)
        self._command, self._folder, self._toolbox = live.command, folder, toolbox
        name = live.command[0]
        if any("\0" in word for word in live.command):
            raise BadInput("a command cannot hold a NUL character.")
        if not (found := shutil.which(os.path.join(folder, name) if os.path.dirname(name) else name)):
            raise BadInput(f'cannot run "{name}": {_why_not(name, folder)}')
        if sys.platform == "win32":  # which starts a .cmd only by its whole name
            self._command = (found, *live.command[1:])

    def fetch(self, turn: Turn, call: SeatCall) -> None:
        wording = TurnPrompts(turn)
        call.dropped = wording.overflow(LONGEST_VIEW)
        text = as_text((*wording.prompt(call.dropped), *written_tools(turn, self._toolbox.schemas(turn, call))))
        call.prompt = (("stdin", text),)
        program = SeatProcess(self._command, self._folder)
        program.serve(call)
        # Fed from another thread, since a program may write much before it has read all.
        threading.Thread(target=_feed, args=(program, text), daemon=True).start()
        decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        with program.output as output:
            while received := output.read(READ_BYTES):
                call.add_text(decoder.decode(received))
        call.add_text(decoder.decode(b"", final=True))
        if failure := program.finish(call):
            raise failure

    def said(self, raw: str, turn: Turn) -> str:
        return super().said(raw.replace("\r\n", "\n"), turn)


def _feed(program: SeatProcess, text: str) -> None:
    with program.input:
        program.send(text.encode(errors="replace"))


def _why_not(name: str, folder: str) -> str:
    if os.path.isfile(os.path.join(folder, name)):
        return "it is not executable." if os.path.dirname(name) else f'it is not on the PATH. Write "./{name}".'
    if " " in name:
        return 'there is no shell, so give each word apart, as in ["python3", "agent.py"].'
    return "there is no such program."
