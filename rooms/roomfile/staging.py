"""Checking the raw tables of a room with stages, each stage by the keys of its own protocol."""

from collections.abc import Sequence
from typing import Any

import msgspec

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, Place, unknown
from jamroom.engine.core.spec import ROOM_WIDE, STAGED, Policy, Speaker
from jamroom.engine.protocols.registry import PROTOCOLS, protocol_named
from jamroom.engine.stages.kinds import protocol_of
from jamroom.engine.stages.spec import agent_in, agent_type, types_in
from jamroom.engine.text.wording import in_prose
from jamroom.engine.text.words import caseless
from jamroom.rooms.roomfile.schema import UnknownKey, keys_of, keys_under, normalise, schema_of, tables_of

Tables = dict[str, Any]


def normalise_staged(tables: Tables) -> Tables:
    """The tables, ready to convert. Each stage comes out with its protocol named and its policy in full."""
    given, agents = tables.get("policy", {}), tables["agents"]
    shared = {key: given[key] for key in given if key in Policy.__struct_fields__} if isinstance(given, dict) else given
    room: Tables = _outline(tables | {"policy": shared, "agents": []})
    room["protocol"] = protocol_of({}, room)
    protocol_named(room["protocol"])  # refuses an unknown one
    _check_names(room["stages"])
    for number, stage in enumerate(room["stages"]):
        stage["protocol"] = protocol_of(stage, room)
        PROTOCOLS.named(stage["protocol"], ("stages", number, "protocol"))
    protocols = list(dict.fromkeys(stage["protocol"] for stage in room["stages"]))
    _check_keys(given, "policy", protocols, ("policy",))
    if room.get("judge") and not any("judge" in types_in(protocol) for protocol in protocols):
        raise BadInput('only a riff has a judge. Add a stage with protocol = "riff", or take it out.', ("judge",))
    room["agents"] = _agents(agents, protocols)
    for number, stage in enumerate(room["stages"]):
        stage["policy"] = _policy(stage, given, ("stages", number, "policy"))
        _check_members(stage.get("members"), [agent["id"] for agent in room["agents"]], ("stages", number, "members"))
    return room


def _outline(tables: Tables) -> Any:
    try:
        return normalise(tables, schema_of(STAGED))
    except UnknownKey as error:
        key, in_a_stage = error.key, error.place[0] == "stages" and len(error.place) == 3
        if key in ROOM_WIDE and in_a_stage:
            raise _room_wide(key, error.place) from None
        if in_a_stage and any(key in keys_under(protocol, "policy") for protocol in PROTOCOLS):
            raise BadInput(f'unknown key "{key}" here. Write policy = {{ {key} = … }}.', error.place) from None
        raise


def _check_names(stages: Sequence[Tables]) -> None:
    if not stages:
        raise BadInput(
            'there are no stages. Add [[stages]] with a line such as name = "Ideas", or take this out.', ("stages",)
        )
    if len(stages) > limits.STAGES:
        raise BadInput(f"{len(stages)} stages are over the limit of {limits.STAGES} in a room.", ("stages",))
    names = [caseless(stage["name"].strip()) for stage in stages]
    for number, name in enumerate(names):
        if names.index(name) < number:
            cause = f'the name "{stages[number]["name"]}" is taken by stages[{names.index(name)}]. Choose another.'
            raise BadInput(cause, ("stages", number, "name"))


def _check_keys(table: Tables, under: str, protocols: Sequence[str], place: Place) -> None:
    known = {key: None for protocol in protocols for key in keys_under(protocol, under)}
    for key in (key for key in table if key not in known):
        owners = [protocol for protocol in PROTOCOLS if key in keys_under(protocol, under)]
        if not owners:
            raise UnknownKey(key, list(known), (*place, key))
        cause = f'"{key}" is a key of {in_prose(owners)}'
        if place[0] == "stages":
            hint = f'Take it out, or give the stage protocol = "{owners[0]}".'
            raise BadInput(f"{cause}, and this is a {protocols[0]} stage. {hint}", (*place, key))
        raise BadInput(
            f'{cause}, which no stage plays. Take it out, or give a stage protocol = "{owners[0]}".', (*place, key)
        )


def _policy(stage: Tables, rooms: Tables, place: Place) -> Tables:
    protocol, own = stage["protocol"], stage.get("policy", {})
    _check_keys(own, "policy", [protocol], place)
    for key in (key for key in ROOM_WIDE if key in own):
        raise _room_wide(key, (*place, key))
    schema = keys_of(schema_of(protocol))["policy"]
    inherited = normalise({key: rooms[key] for key in rooms if key in keys_of(schema)}, schema, ("policy",))
    policy = msgspec.convert(inherited | normalise(own, schema, place), types_in(protocol)["policy"])
    return {key: value for key, value in tables_of(policy).items() if key not in ROOM_WIDE}


def _room_wide(key: str, place: Place) -> BadInput:
    cap = " To cap one stage, give it ticks." if key == "max_ticks" else ""
    return BadInput(f'"{key}" is for the whole room. It belongs under [policy].{cap}', place)


def _agents(agents: Any, protocols: Sequence[str]) -> list[Tables]:
    """Each protocol checks the keys that it knows. Scripts take the form of the protocol that allows most in them."""
    *others, last = sorted(protocols, key=lambda protocol: not issubclass(agent_type(protocol), Speaker))
    if not isinstance(agents, list) or not all(isinstance(agent, dict) for agent in agents):
        _normalised(agents, last)  # it raises
    for seat, agent in enumerate(agents):
        _check_keys(agent, "agents", protocols, ("agents", seat))
    keys = keys_under(last, "agents")
    own = _normalised([{key: value for key, value in agent.items() if key in keys} for agent in agents], last)
    for protocol in others:
        read = [agent_in(protocol, agent | checked) for agent, checked in zip(agents, own, strict=True)]
        more = _normalised(read, protocol)
        own = [theirs | checked for theirs, checked in zip(more, own, strict=True)]
    return list(own)


def _normalised(agents: Any, protocol: str) -> Any:
    return normalise(agents, keys_of(schema_of(protocol))["agents"], ("agents",))


def _check_members(members: Sequence[str] | None, ids: Sequence[str], place: Place) -> None:
    if members is not None and not members:
        raise BadInput("a stage needs a member. List some, or take this out to have every agent.", place)
    for member in members or ():
        if ids and member not in ids:
            raise unknown("agent", member, ids, place)
