"""Builds the live seats of a room, and lists what they would run or call so that the user can consent."""

import os
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import Live, MasterSeat, RoomSpec, ToolSeat
from jamroom.engine.log.header import Header
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.function import IN_PROCESS, Answerer, FunctionSeat, reference_to
from jamroom.rooms.seats.master import InProcessMaster, Master
from jamroom.rooms.seats.references import BUILTIN, builtin_function, check_function, locate_function, shown_word
from jamroom.rooms.seats.rule import Rule, RuleRunner
from jamroom.rooms.seats.seat import HumanSeat, Seat
from jamroom.rooms.seats.server import address_of, keys_sent, variables_sent

if TYPE_CHECKING:
    from jamroom.rooms.seats.scorer import Scorer


def seats_for(
    spec: RoomSpec, folder: str, but: Collection[str] = (), scorer: "Scorer | None" = None
) -> dict[str, Seat]:
    """Seats for one room. Nothing runs or connects until a seat is asked; what could never work is refused now."""
    wanted = {name: live for name, live in spec.live_seats().items() if name not in but}
    built_in = [name for name, live in wanted.items() if type(live) is MasterSeat and name.startswith(BUILTIN)]
    seats: dict[str, Seat] = {name: InProcessMaster(builtin_function(name)) for name in built_in}
    if spec.score and (scorer or not spec.score.startswith(IN_PROCESS)):
        from jamroom.rooms.seats.scorer import ScorerSeat

        seats[spec.score] = ScorerSeat(scorer)
    if wanted.keys() <= seats.keys():
        return seats
    from jamroom.rooms.seats.command import CommandSeat
    from jamroom.rooms.seats.model import Clients, ModelSeat
    from jamroom.rooms.seats.python import PythonFile, PythonMaster, PythonSeat, PythonTool, RuleSeat, Toolbox

    secrets, files, clients = _secrets(spec), cache(PythonFile), Clients()

    def seat(name: str, live: Live) -> Seat:
        if live.model:
            return ModelSeat(live, secrets, Toolbox(live, folder, files), clients)
        if live.command:
            return CommandSeat(live, folder, secrets, Toolbox(live, folder, files))
        if live.python:
            path, function = locate_function(live.python, folder)
            if type(live) is MasterSeat:
                return PythonMaster(live, path, folder, function, secrets)
            if type(live) is ToolSeat:
                return PythonTool(live, files(path, folder), function, secrets)
            if name == live.python and name not in spec.ids:
                return RuleSeat(live, files(path, folder), function, secrets, RuleRunner)
            return PythonSeat(live, files(path, folder), function, secrets)
        return HumanSeat()

    return seats | {name: seat(name, live) for name, live in wanted.items() if name not in seats}


def needs_consent(spec: RoomSpec, but: Collection[str] = (), folder: str = "") -> list[str]:
    """Each thing that the room would run or call, once, worded to follow "It would"."""
    seats = spec.live_seats()
    if seats:
        _refuse_written_keys(seats, _secrets(spec))
    for name, live in seats.items():
        if live.python and name not in but:
            keys = {ToolSeat: "tools", MasterSeat: "master"}
            check_function(live.python, folder, keys.get(type(live), "python" if name in spec.ids else "speaker"))
    actions = [_action(live, folder) for name, live in seats.items() if name not in but]
    if spec.score and not spec.score.startswith(IN_PROCESS):
        check_function(spec.score, folder, "score")
        actions.append(_action(Live(python=spec.score), folder))
    return [action for action in dict.fromkeys(actions) if action]


def files_named(spec: RoomSpec, folder: str) -> list[Path]:
    """The files that the room's seats may run. Any word of a command could name one."""
    seats = spec.live_seats().values()
    named = [locate_function(live.python, folder)[0] for live in seats if live.python]
    words = [Path(folder, word) for live in seats for word in live.command]
    return list(filter(os.path.isfile, named + words))


def allowed_by_flags(model: str | None, base_url: str | None) -> list[str]:
    """The actions that --model and --base-url already consent to. A room's own server or key is not among them."""
    return [_action(Live(model=model, base_url=base_url or ""), "")] if model else []


def _refuse_written_keys(seats: Mapping[str, Live], secrets: Secrets) -> None:
    for name, live in seats.items():
        if secrets.found_in(" ".join([live.model, live.base_url, live.api_key_env, str(live.request), *live.command])):
            advice = "Leave it in the environment, which programs inherit and api_key_env names."
            raise BadInput(f"the settings of {name} hold a key, and a transcript would record it. {advice}")


def _action(live: Live, folder: str) -> str:
    if live.model:
        variables = " and ".join(f"${name}" for name in variables_sent(live))
        sending = f"the chat and the value of {variables}" if variables else "the chat"
        return f"send {sending} to {address_of(live)}, for the model {shown_word(live.model)}"
    if live.command:
        return f"run {' '.join(map(shown_word, live.command))}{f' in {shown_word(folder)}' if folder else ''}"
    if live.python:
        path, name = locate_function(live.python, folder)
        if live.python.startswith(BUILTIN):
            return ""
        return f"run the Python file {shown_word(str(path))} and call its {shown_word(name)}"
    return ""


def _secrets(spec: RoomSpec) -> Secrets:
    return Secrets(key for live in spec.live_seats().values() for key in keys_sent(live))


class OwnFunctions(Struct, frozen=True):
    agents: Mapping[str, Answerer] = {}
    speaker: Rule | str | None = None  # text is a value for the policy's key
    master: Master | str | None = None

    def __bool__(self) -> bool:
        return bool(self.agents) or callable(self.speaker) or callable(self.master)

    def settings_with(self, settings: Mapping[str, object] | None) -> dict[str, object]:
        """The caller's settings come last, so that one of them can keep a stage from the rule."""
        given = {key: value for key, value in (("speaker", self.speaker), ("master", self.master)) if value is not None}
        own = {key: value if isinstance(value, str) else reference_to(value, key) for key, value in given.items()}
        return {**own, **(settings or {})}

    def _seats(self) -> dict[str, Seat]:
        seats: dict[str, Seat] = {seat: FunctionSeat(function) for seat, function in self.agents.items()}
        if callable(self.speaker):
            seats[reference_to(self.speaker, "speaker")] = FunctionSeat(RuleRunner(self.speaker))
        if callable(self.master):
            seats[reference_to(self.master, "master")] = InProcessMaster(self.master)
        return seats

    def seats(self, header: Header, scorer: "Scorer | None" = None) -> dict[str, Seat]:
        """New seats for one room."""
        own = self._seats()
        return seats_for(header.room, header.folder, own, scorer) | own

    def check(self, room: object, header: Header, trust: bool) -> None:
        """Refuse unknown agents, and a room that needs consent without `trust`: a library call cannot ask."""
        spec = header.room
        for seat in self.agents:
            if seat not in spec.seats():
                raise unknown("agent", seat, spec.seats())
        if (actions := needs_consent(spec, self._seats(), header.folder)) and not trust:
            raise BadInput(f"{room} would {'; '.join(actions)}. Pass trust=True to allow that.")
