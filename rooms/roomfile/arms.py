"""What `--arm` can name: a protocol's own arms and, where it says so, its built-in rooms."""

import tomllib
from collections.abc import Mapping
from functools import cache

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.scoring.bench_rules import Arm
from jamroom.engine.stages.kinds import trial_of
from jamroom.rooms.roomfile.catalogue import builtin_paths, listings


@cache
def arms_of(protocol: str, has_question: bool = False) -> Mapping[str, Arm]:
    trial = trial_of(protocol, has_question)
    if not trial.rooms_as_arms:
        return trial.arms()
    rooms = [room for room in listings() if room.protocol == protocol]
    policies = [tomllib.loads(builtin_paths()[room.name].read_text("utf-8")).get("policy", {}) for room in rooms]
    # A key that one room sets is back at its default in the others.
    defaults = dict.fromkeys(key for policy in policies for key in policy)
    standing_in = {room.name: Arm(room.about, defaults | policy) for room, policy in zip(rooms, policies, strict=True)}
    return {**standing_in, **trial.arms()}


def arm_named(name: str, protocol: str, has_question: bool = False) -> Arm:
    arms = arms_of(protocol, has_question)
    if not arms:
        raise BadInput(f'unknown arm "{name}": {protocol} rooms have none. Use --set to change a setting.')
    if name.lower() not in arms:
        raise unknown("arm", name, arms)
    return arms[name.lower()]
