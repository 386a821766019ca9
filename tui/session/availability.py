"""Which commands can do nothing in this run. The hints, the help and the palette leave those out."""

from jamroom.tui.session.scene import Scene


def idle_commands(scene: Scene) -> set[str]:
    records, is_recording = scene.records, scene.playback.recording is not None
    is_a_trace = records.requests and not scene.log.header.program  # it has no program to speak to or run again
    applies = {
        "answer": is_recording,
        "output": is_recording,
        "own_pace": records.time,
        "next_desk": len(scene.roster.desks) > 1,
        "say": not is_a_trace,
        "fork": not is_a_trace,
        "mode": any(stage.protocol == "riff" for stage in scene.state.spec.programme),
        "restart": scene.playback.room is not None,
        "reload": scene.playback.room is not None,
    }
    return {command for command, does in applies.items() if not does}


def has_modes(scene: Scene) -> bool:
    """Whether the stage on screen is a riff among rivals."""
    return getattr(scene.state.playing.policy, "style", "") == "rivals"
