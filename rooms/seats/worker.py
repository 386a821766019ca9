"""The process in which a Python seat's file runs: pickled requests come in, and a line of JSON goes out for each."""

import faulthandler
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from operator import attrgetter
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from jamroom.engine.core.errors import unknown
from jamroom.rooms.seats.function import awaited, describe_error, plain
from jamroom.rooms.seats.process import END_OF_CALL
from jamroom.rooms.seats.seat import Failure

# What calls the user's function: a function that takes it first, or a class that is made from it and then kept.
Caller = Callable[..., object]

DUMP_AHEAD = 0.2  # seconds


class FunctionCall(NamedTuple):
    function: str
    arguments: tuple[object, ...]
    caller: Caller | None = None
    reload: bool = False  # forget the last room first


def serve(path: str) -> None:
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        # The file gets no input, and all that it prints goes to standard error.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout, sys.argv = sys.stderr, [path]
        sys.path.insert(0, os.path.dirname(path))
        own_modules = set(sys.modules)
        while requests.peek(1):
            (name, arguments, caller, reload), deadline = pickle.load(requests)
            # The host ends this process at the deadline, so say just before it where the function is.
            faulthandler.dump_traceback_later(min(max(0.01, deadline - monotonic() - DUMP_AHEAD), 1e6), file=2)
            if reload:
                _forget(path, own_modules)
            try:
                answer = msgspec.json.encode([plain(awaited(_callable(path, name, caller)(*arguments))), ""])
            except Exception as error:
                answer = msgspec.json.encode([None, describe_error(error)])
                if not isinstance(error, Failure):
                    traceback.print_exception(error)
            faulthandler.cancel_dump_traceback_later()
            sys.stderr.flush()
            os.write(2, END_OF_CALL)
            replies.write(answer + b"\n")
            replies.flush()


def _forget(path: str, own_modules: set[str]) -> None:
    """Drop the file and the user's modules beside it, so that none of their globals reach the next room."""
    _callable.cache_clear()
    _module.cache_clear()
    folder = os.path.join(os.path.dirname(path), "")
    for name in sys.modules.keys() - own_modules:
        file = getattr(sys.modules[name], "__file__", None) or ""
        if file.startswith(folder) and "site-packages" not in file and not name.startswith("jamroom"):
            del sys.modules[name]


@cache
def _callable(path: str, name: str, caller: Caller | None) -> Callable[..., Any]:
    module = _module(path)
    try:
        function: Callable[..., Any] = attrgetter(name)(module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise Failure(f"{Path(path).name}: {unknown('function', name, known)}") from None
    if caller is None:
        return function
    return caller(function) if isinstance(caller, type) else partial(caller, function)


@cache
def _module(path: str) -> ModuleType:
    name = Path(path).stem
    loader = SourceFileLoader(f"{name}_seat" if name in sys.modules else name, path)
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)
    module.__file__ = path
    # Compiled afresh, since cached bytecode is not what the user agreed to run, and would litter their folder.
    exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    return module
