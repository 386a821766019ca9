"""Read a room file, apply a command's options to it, and return its checked definition."""

from collections.abc import Mapping
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.core.spec import STAGED, RoomSpec
from jamroom.engine.log.header import Header
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.engine.questions.checks import check_facts, check_options
from jamroom.engine.stages.kinds import kind_of, spec_type_of
from jamroom.rooms.io.files import decoded, reading
from jamroom.rooms.roomfile.cases import Case, read_cases
from jamroom.rooms.roomfile.catalogue import FOLDER, arm_named, builtin_paths
from jamroom.rooms.roomfile.controls import control_room
from jamroom.rooms.roomfile.schema import UnknownKey, keys_of, keys_under, normalise, schema_of
from jamroom.rooms.roomfile.settings import apply_setting
from jamroom.rooms.roomfile.syntax import dotted_path, line_of, parse_toml
from jamroom.rooms.roomfile.templates import FILLED_TABLES, columns_used, fill, gives_options
from jamroom.rooms.roomfile.validation import check_size, validate
from jamroom.rooms.seats.references import BUILTIN
from jamroom.rooms.seats.seating import files_named

_KEY_HINTS = {  # what other frameworks call an agent's keys
    **dict.fromkeys(("prompt", "system_message", "system_prompt", "instructions"), 'Did you mean "brief"?'),
    **dict.fromkeys(("desk", "desks"), "List the agent in the members of a [[desks]] table."),
}


class Options(Struct, frozen=True, kw_only=True):
    """What a command may change in a room. `settings` override the arm, which overrides the file."""

    seed: int | None = None
    ticks: int | None = None
    arm: str | None = None
    settings: Mapping[str, object] = {}
    model: str | None = None
    base_url: str | None = None
    cases: str | None = None  # a file, relative to the current folder
    case: int | None = None

    def changes(self, kind: str, has_question: bool) -> dict[str, object]:
        flags = {"seed": self.seed, "max_ticks": self.ticks, "cases": self.cases}
        given = {key: value for key, value in flags.items() if value is not None}
        of_arm = {} if self.arm is None else arm_named(self.arm, kind, has_question).settings
        return {**of_arm, **self.settings, **given}


class RoomFile(Struct, frozen=True):
    """A room's parsed TOML, with its text so that errors can name a line."""

    label: str
    tables: dict[str, Any]
    text: str = ""
    path: Path | None = None
    imported: bool = False  # its names come from another framework, and need not be ones that we allow

    def has_question(self, options: Options, case: Case | None = None) -> bool:
        if self.tables.get("question") is not None:
            return True
        case = case or self._chosen_case(options)
        return bool(case and gives_options(case) and spec_type_of(self.kind_with(options)).takes_a_question)

    def cases(self, options: Options) -> tuple[Case, ...]:
        """There are none for a room that a case has already filled in, such as a fork's."""
        named = options.settings.get("cases", self.tables.get("cases"))
        if self.tables.get("case_number") is not None or not (options.cases or (named and isinstance(named, str))):
            return ()
        folder = self._users_folder if "cases" in options.settings else self._folder
        path = Path(options.cases) if options.cases else folder / str(named)
        return read_cases(path, columns_used(self.tables, options.settings.values()))

    def _chosen_case(self, options: Options) -> Case | None:
        cases, number = self.cases(options), options.case
        if number is not None and not cases:
            raise BadInput(f'--case {number}: {self.label} has no cases. Give --cases FILE, or add cases = "FILE".')
        if number is not None and not 0 <= number < len(cases):
            raise BadInput(f"--case {number}: the cases are numbered from 0 to {len(cases) - 1}.")
        return cases[number or 0] if cases else None

    def check_cases(self, options: Options) -> int:
        """Fill in the room from every case, and return how many there are."""
        cases, without_answer = self.cases(options), []
        for case in cases:
            spec = self.define(options, case)
            if not (spec.score or (spec.question and spec.question.answer)):
                without_answer.append(case)
        if 0 < len(without_answer) < len(cases):
            raise BadInput("this case has no answer, and others do. Give it one.", file=without_answer[0].source)
        return len(cases)

    @property
    def _folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def _users_folder(self) -> Path:
        """A built-in room names none of the user's files, so one that is set on it is in the current folder."""
        return Path() if self._folder == FOLDER else self._folder

    def kind_with(self, options: Options) -> str:
        return kind_of({**self.tables, **options.settings})

    def header(self, options: Options) -> Header:
        spec = self.define(options)
        seats = spec.live_seats().values()
        own_files = [name for name in (spec.score, *(seat.python for seat in seats)) if not name.startswith(BUILTIN)]
        runs_programs = any(own_files) or any(seat.command for seat in seats)
        return Header(spec, folder=str(self._users_folder.resolve()) if runs_programs else "")

    def define(self, options: Options, case: Case | None = None) -> RoomSpec:
        """A room that has cases is filled in from `case`, or else from the one that the options choose."""
        changed: dict[Place, str] = {}
        case = case or self._chosen_case(options)
        try:
            return self._define(options, case, changed)
        except BadInput as error:
            where = self._located(error.place, changed)
            if case and (not error.place or error.place[0] in FILLED_TABLES):
                where += f", in case {case.number} ({case.source})"
            raise BadInput(error.cause, file=where) from None

    def _define(self, options: Options, case: Case | None, changed: dict[Place, str]) -> RoomSpec:
        kind = self.kind_with(options)
        spec_type = spec_type_of(kind)
        tables = deepcopy(self.tables)
        if "phases" in tables and isinstance(tables.setdefault("policy", {}), dict):
            tables["policy"].setdefault("phases", tables.pop("phases"))
        for key, value in options.changes(kind, self.has_question(options, case)).items():
            # These two may hold a key by mistake, so they are never echoed.
            setting = key if key.endswith(("base_url", "api_key_env")) else f"{key}={value}"
            try:
                changed |= dict.fromkeys(apply_setting(tables, kind, key, value), setting)
            except BadInput as error:
                raise BadInput(f"{setting}: {error}") from None
        if case:
            fill(tables, case, spec_type.takes_a_question, changed)
            tables |= {"case": case.row, "case_number": case.number}
            # As in a bench, each case has a seed of its own. Otherwise all would share their random draws.
            if options.seed is None and type(seed := tables.get("seed", 1)) is int:
                tables["seed"] = seed + case.number
        _keep_games_in_view(tables)
        tables.setdefault("agents", [])
        _gather_prompts(tables["agents"])
        if isinstance(tables["agents"], list):
            check_size(len(tables["agents"]))
        try:
            spec = msgspec.convert(_checked(tables, kind), spec_type)
        except UnknownKey as error:
            raise _misplaced(error, kind) or error from None
        if self.imported:
            return _with_model(spec, options)
        validate(spec)
        check_options(spec)
        spec = _with_model(spec.resolved(), options)
        validate(spec)
        check_facts(spec)  # last, since a protocol may have added seats or dropped them
        if options.arm and arm_named(options.arm, kind, spec.question is not None).formula:
            return control_room(spec, options.arm.lower())
        return spec

    def _stage_at(self, place: Place) -> str:
        try:
            return str(self.tables["stages"][place[1]]["name"]) if place[0] == "stages" else ""
        except (LookupError, TypeError):
            return ""

    def _located(self, place: Place, changed: Mapping[Place, str]) -> str:
        """The file, and the line or the setting at fault."""
        if not place:
            return self.label
        for start, setting in changed.items():
            if place[: len(start)] == start:
                stage = self._stage_at(place) if not setting.startswith("stages") else ""
                return f"{self.label}, with {setting}{stage and f', in the stage {stage}'}"
        line = line_of(place, self.text)
        return f"{self.label}, line {line}, {dotted_path(place)}" if line else f"{self.label}, {dotted_path(place)}"


def path_of(room: str | PathLike[str]) -> Path:
    """A built-in name wins over a file of that name; `./launch` reaches the file."""
    builtin = builtin_paths()
    if isinstance(room, str) and room in builtin:
        return builtin[room]
    path = Path(room)
    if not path.suffix and path.name == room and not path.exists():
        if Path(f"{room}.toml").exists():
            raise BadInput(f'unknown room "{room}". Did you mean "{room}.toml"?')
        raise unknown("room", path.name, [*builtin, *(file.name for file in Path().glob("*.toml"))])
    return path


def read_room(room: str | PathLike[str]) -> RoomFile:
    path = path_of(room)
    with reading(path) as file:
        data = file.read(limits.ROOM_FILE_BYTES + 1)
    if len(data) > limits.ROOM_FILE_BYTES:
        raise BadInput(f"{room}: a room file is over the limit of {limits.ROOM_FILE_BYTES // limits.MEGABYTE} MB.")
    text = decoded(data, room)
    return RoomFile(str(room), {"name": path.stem} | parse_toml(text, str(room)), text, path)


def _keep_games_in_view(tables: dict[str, Any]) -> None:
    """Under a game master there is no window unless the file sets one, or players would forget their roles."""
    stages = tables["stages"] if isinstance(tables.get("stages"), list) else []
    for table in (tables, *stages):
        if isinstance(table, dict) and isinstance(policy := table.get("policy"), dict) and policy.get("master"):
            policy.setdefault("window", 0)


def _gather_prompts(agents: object) -> None:
    """An agent may give `system` and `turn` directly, as well as under its `prompts`."""
    for agent in agents if isinstance(agents, list) else ():
        for key in ("system", "turn"):
            if isinstance(agent, dict) and key in agent and isinstance(agent.setdefault("prompts", {}), dict):
                agent["prompts"][key] = agent.pop(key)


def _checked(tables: dict[str, Any], kind: str) -> object:
    if kind != STAGED:
        return normalise(tables | {"protocol": kind}, schema_of(kind))
    from jamroom.rooms.roomfile.staging import normalise_staged  # it imports every protocol

    return normalise_staged(tables)


def _misplaced(error: UnknownKey, protocol: str) -> BadInput | None:
    """A better message for a real key in the wrong table or the wrong kind of room."""
    table, key = error.place[0] if len(error.place) > 1 else None, error.key
    top = keys_of(schema_of(protocol))
    if table == "agents" and key in _KEY_HINTS:
        return BadInput(f'unknown key "{key}". {_KEY_HINTS[key]}', error.place)
    if key in keys_of(top["policy"]) and table != "policy":
        return BadInput(f'unknown key "{key}" here. It belongs under [policy].', error.place)
    if table == "stages" and key in keys_under(STAGED, "stages"):
        return BadInput(f'unknown key "{key}" here. It belongs in the stage itself, outside its policy.', error.place)
    if key in top and table is not None:
        return BadInput(f'unknown key "{key}" here. It belongs at the top, above any [table].', error.place)
    for other in PROTOCOLS:
        if protocol not in (other, STAGED) and key in keys_under(other, str(table)):
            message = f'unknown key "{key}" in a {protocol} room. It needs protocol = "{other}".'
            return BadInput(message, error.place)
    return None


def _with_model(spec: RoomSpec, options: Options) -> RoomSpec:
    """Seat `--model` wherever the simulated agent would sit."""
    if options.base_url and not options.model:
        raise BadInput("--base-url needs --model, the name of the model to ask for.")
    if not options.model:
        return spec
    agents = tuple(
        msgspec.structs.replace(agent, model=options.model, base_url=options.base_url or agent.base_url)
        if agent.script is None and agent.kinds in ([], ["model"])
        else agent
        for agent in spec.agents
    )
    return msgspec.structs.replace(spec, agents=agents)


def inputs_of(room: str, *headers: Header) -> set[Path]:
    """The files that playing a room reads. No output of the same command may replace one."""
    paths = {path_of(room)}
    for header in headers:
        spec = header.room
        paths.update(files_named(spec, header.folder))
        paths.update([Path(spec.cases), path_of(room).parent / spec.cases] if spec.cases else [])
        paths.update([Path(header.folder, spec.score.rpartition(":")[0])] if spec.score else [])
    return paths
