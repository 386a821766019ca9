"""Check that a room's names are distinct, and that each refers to something."""

import json
from collections.abc import Iterable, Mapping

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.core.events import GENERAL, OPERATOR
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import Agent, Cue, Live, Prompts, RoomSpec
from jamroom.engine.text.words import caseless
from jamroom.rooms.seats.prompt import check_template
from jamroom.rooms.seats.server import check_server

_RESERVED = {
    "everyone": "@everyone addresses the whole room",
    "here": "@here addresses the whole room",
    "channel": "@channel addresses the whole room",
}
_OWN_FIELDS = {  # of a model's request
    "model": "Use the key model",
    "messages": "Use [prompts]",
    "tools": "Use the keys tools and asks",
    "stream": "Take it out",
    "n": "Take it out",
}


def check_size(agents: int) -> None:
    if agents > limits.AGENTS:
        raise BadInput(f"{agents} agents are over the limit of {limits.AGENTS} in a room.", ("agents",))


def validate(spec: RoomSpec) -> None:
    if not spec.agents:
        raise BadInput('a room needs an agent. Add [[agents]] with a line such as id = "ada".', ("agents",))
    check_size(len(spec.agents))
    agents = [agent.id for agent in spec.agents]
    people = [person.id for person in spec.people]
    taken = _check_ids("agents", agents, {OPERATOR: "the operator is always in the room, as a person"})
    _check_ids("people", people, {name: why for name, why in taken.items() if name != OPERATOR})
    _check_ids("desks", [desk.id for desk in spec.desks], {GENERAL: "general always exists, with everyone"})

    everyone = Roster.opening(spec).names
    for index, agent in enumerate(spec.agents):
        _check_seat(agent, ("agents", index), scripted=agent.script is not None)
        _check_known(agent.hears or (), everyone, ("agents", index, "hears"))
        _check_tools(agent, agents, ("agents", index))
        _check_prompts(agent.prompts, spec, ("agents", index, "prompts"))
    _check_prompts(spec.prompts, spec, ("prompts",))
    for index, desk in enumerate(spec.desks):
        _check_known(desk.members, everyone, ("desks", index, "members"))
        if desk.selector:
            _check_seat(desk.selector, ("desks", index, "selector"))
            if desk.responder != "auto" or not desk.selector.kinds:
                message = 'a selector needs responder = "auto" and one of model, command, python or human.'
                raise BadInput(message, ("desks", index, "selector"))
    for name, seat in spec.live_seats().items():
        if name not in agents and not name.startswith("#"):  # a protocol's own seat, under a key of that name
            _check_seat(seat, (name,))
    desks = dict.fromkeys([GENERAL, *(desk.id for desk in spec.desks)])
    for index, cue in enumerate(spec.cues):
        if cue.desk not in desks:
            raise unknown("desk", cue.desk, desks, ("cues", index, "desk"))
        _check_cue(cue, agents, everyone, ("cues", index))


def _check_ids(table: str, ids: Iterable[str], taken: dict[str, str]) -> dict[str, str]:
    taken = _RESERVED | taken
    for index, name in enumerate(ids):
        place = (table, index, "id")
        if not name.strip():
            raise BadInput("the id is blank. Give it a name.", place)
        if name[0] in "@#" or name != name.strip():
            raise BadInput(f'the id "{name}" should be bare: write "{name.strip().lstrip("@#")}".', place)
        if caseless(name) in taken:
            raise BadInput(f'the id "{name}" is taken: {taken[caseless(name)]}. Choose another.', place)
        taken[caseless(name)] = f"it is a duplicate of {table}[{index}]"
    return taken


def _check_known(names: Iterable[str], known: Mapping[str, str], place: Place) -> None:
    for name in names:
        if name not in known:
            if ids := [who for who in known if caseless(known[who]) == caseless(name) != caseless(who)]:
                raise BadInput(f'"{name}" is a name. Use the id, "{ids[0]}".', place)
            raise unknown("participant", name, known, place)


def _check_seat(seat: Live, place: Place, scripted: bool = False) -> None:
    kinds = (["script"] if scripted else []) + seat.kinds
    if len(kinds) > 1:
        raise BadInput(f"it has both {kinds[0]} and {kinds[1]}. Keep one.", (*place, kinds[1]))
    if seat.python and ":" not in seat.python:
        raise BadInput('name a file and a function in it, as in "agents.py:reply".', (*place, "python"))
    check_server(seat, place)
    for field in seat.request.keys() & _OWN_FIELDS.keys():
        raise BadInput(f'jamroom decides "{field}" itself. {_OWN_FIELDS[field]}.', (*place, "request"))
    try:
        json.dumps(seat.request, allow_nan=False)
    except (TypeError, ValueError):
        raise BadInput("JSON cannot hold a date, inf or nan. Put it in quotes.", (*place, "request")) from None


def _check_tools(agent: Agent, agents: list[str], place: Place) -> None:
    for name in agent.asks:
        if name not in agents:
            raise unknown("agent", name, agents, (*place, "asks"))
        if name == agent.id:
            raise BadInput(f"{name} cannot ask itself.", (*place, "asks"))
    if not all(all(tool.rpartition(":")) for tool in agent.tools):
        raise BadInput('name a file and a function in it, as in "tools.py:lookup".', (*place, "tools"))
    if len({*agent.function_tools, *agent.teammate_tools}) < len({*agent.tools}) + len({*agent.asks}):
        raise BadInput("two of its tools have the same name. Rename one of the functions.", (*place, "tools"))


def _check_prompts(prompts: Prompts, spec: RoomSpec, place: Place) -> None:
    for key, template in (("system", prompts.system), ("turn", prompts.turn)):
        if template:
            check_template(template, spec.case, (*place, key))


def _check_cue(cue: Cue, agents: list[str], everyone: Mapping[str, str], place: Place) -> None:
    actions = [key for key in ("text", "join", "leave", "retire") if getattr(cue, key) is not None]
    if len(actions) != 1:
        has = f"it has {' and '.join(actions)}" if actions else "it has none"
        raise BadInput(f"a cue needs exactly one of text, join, leave and retire; {has}.", place)
    if cue.move and cue.move[1] not in agents:
        raise unknown("agent", cue.move[1], agents, (*place, cue.move[0]))
    _check_known([cue.author], everyone, (*place, "from"))
    _check_known(cue.to, everyone, (*place, "to"))
