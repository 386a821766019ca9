"""A transcript of a later release may hold events that this one does not know."""

import json

import jamroom
from jamroom.rooms.experiments.fork import Fork

LATER = ['{"type":"applause","tick":2,"from":["bo"],"seq":{"loud":true}}', '{"type":"weather","sky":"grå"}']


def with_later_events(launch):
    lines = launch.read_text(encoding="utf-8").splitlines()
    at = next(number for number, line in enumerate(lines) if json.loads(line).get("tick") == 3)
    path = launch.with_name("later.jsonl")
    path.write_text("\n".join([*lines[:at], *LATER, *lines[at:], ""]), encoding="utf-8")
    return path


def test_an_unknown_event_opens_without_complaint_and_is_kept_on_export(launch, cli):
    later, again = with_later_events(launch), launch.with_name("again.jsonl")
    assert cli("report", later, "--json") == cli("report", launch, "--json")
    assert cli("export", later, "-o", again)[::2] == (0, "")
    assert again.read_bytes() == later.read_bytes()


def test_a_fork_passes_an_unknown_event_on(launch):
    room = Fork(parent=jamroom.open_transcript(with_later_events(launch)), tick=5).open()
    room.save(launch.with_name("fork.jsonl"))
    room.run()
    assert set(LATER) <= set(launch.with_name("fork.jsonl").read_text(encoding="utf-8").splitlines())


def test_a_known_event_with_a_key_missing_is_still_damage(launch):
    launch.write_text(launch.read_text(encoding="utf-8").replace('"author":"ada",', "", 1), encoding="utf-8")
    assert "author" in jamroom.open_transcript(launch).notices[0]
