"""The process in which a Python seat's file runs: pickled turns come in, and a line of JSON goes out for each."""

import os
import pickle
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import CHOOSING
from jamroom.rooms.seats.function import described, line_from
from jamroom.rooms.seats.process import END_OF_CALL
from jamroom.rooms.seats.rule import room_after, ruling
from jamroom.rooms.seats.seat import Failure


def serve(path: str) -> None:
    with open(os.dup(0), "rb") as turns, open(os.dup(1), "wb") as replies:
        # The file gets no input, and all that it prints goes to standard error.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout, sys.argv = sys.stderr, [path]
        sys.path.insert(0, os.path.dirname(path))
        heard: defaultdict[str, list[Message]] = defaultdict(list)  # by turn rule
        while turns.peek(1):
            name, turn = pickle.load(turns)
            try:
                if turn.reason == CHOOSING:
                    answer = ruling(room_after(heard[turn.agent], turn), _function(path, name)), ""
                else:
                    answer = line_from(_function(path, name), turn), ""
            except Exception as error:
                answer = "", described(error)
                if not isinstance(error, Failure):
                    traceback.print_exception(error)
            sys.stderr.flush()
            os.write(2, END_OF_CALL)
            replies.write(msgspec.json.encode(answer) + b"\n")
            replies.flush()


def _function(path: str, name: str) -> Callable[[Any], Any]:
    module = _module(path)
    try:
        function: Callable[[Any], Any] = attrgetter(name)(module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise Failure(f"{Path(path).name}: {unknown('function', name, known)}") from None
    return function


@cache
def _module(path: str) -> ModuleType:
    name = Path(path).stem
    loader = SourceFileLoader(f"{name}_seat" if name in sys.modules else name, path)
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)
    # Compiled afresh, since cached bytecode is not what the user agreed to run, and would litter their folder.
    exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    return module
