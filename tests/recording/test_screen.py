"""Stepping a real program on the screen."""

import asyncio
import json

import openai
import pytest

from jamroom.rooms.recording.recording import RecordingPlan
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.breakpoint import Breakpoint
from jamroom.tui.session.launching import watched_program
from jamroom.tui.session.playback import Playback
from tests.recording import team
from tests.recording.conftest import TEAM, said
from tests.recording.test_saved import RECORDING
from tests.rooms.seats.making import eventually
from tests.tui.watcher import watch


async def until(wanted):
    async with asyncio.timeout(60):
        while not wanted():
            await asyncio.sleep(0.02)


def at_its_end():
    playback = Playback(reader := TranscriptReader(str(RECORDING)))
    while reader.read_more():
        pass
    playback.seek(4)
    return playback


def test_a_paused_program_is_stepped_told_answered_and_forked(model):
    model.reply = team.replies
    playback = watched_program(RecordingPlan(command=[*TEAM, "plain"]), playing=False)

    async def scene(watcher):
        await until(lambda: "HELD  scout" in watcher.text)
        assert model.bodies == []
        await watcher.press("right")
        await until(lambda: "HELD  planner" in watcher.text)
        await watcher.answer("a", "Wait for the moon.")
        await until(lambda: "HELD  driver" in watcher.text)
        await watcher.answer("i", "The bridge is out.")
        await until(lambda: len(playback.log.messages) == 4)
        await watcher.press("p")
        assert "planner: Wait for the moon." in watcher.text and "[operator]: The bridge is out." in watcher.text
        await watcher.press("escape", "space")
        await until(lambda: "FINISHED" in watcher.text)
        await watcher.press("O")
        assert "What the program printed" in watcher.text and list(playback.recording.child.lines) == [
            "We took the ford."
        ]
        await watcher.press("escape", "left", "left")
        await watcher.answer("f", "@planner Hurry.")
        assert "Hurry" not in str(model.bodies)
        await watcher.press("y")
        await until(lambda: "fork at 1" in watcher.text and "FINISHED" in watcher.text)
        assert said(watcher.playback.log)[-1] == ("driver", "We fell in the river.")

    watch(scene, playback)
    assert ["Hurry" in str(body) for body in model.bodies] == [False, False, True, False]


def test_a_fork_whose_program_is_gone_says_so_after_consent(tmp_path):
    header, rest = RECORDING.read_text().split("\n", 1)
    moved = json.loads(header) | {"folder": str(tmp_path), "program": {"command": ["no-such-program"]}}
    (tmp_path / "moved.jsonl").write_text(f"{json.dumps(moved)}\n{rest}")

    async def scene(watcher):
        await watcher.answer("f", "Hurry.")
        await watcher.press("y")
        await watcher.until(lambda: "cannot run no-such-program" in watcher.told)

    watch(scene, Playback(TranscriptReader(str(tmp_path / "moved.jsonl"))))


def test_a_breakpoint_holds_the_next_call_and_quitting_ends_the_program(model):
    model.reply = team.replies
    playback = watched_program(RecordingPlan(command=[*TEAM, "plain"]))
    playback.breakpoint = Breakpoint("dawn")

    async def scene(watcher):
        await until(lambda: "HELD  driver" in watcher.text)

    watch(scene, playback)
    assert len(model.bodies) == 2 and playback.log.head.stop.reason == "interrupted"


def test_a_client_that_gives_up_on_a_held_call_and_retries_makes_one_turn(start, model):
    session = start(holding=True)
    patient, session.client = session.client, session.client.with_options(timeout=0.3)
    with pytest.raises(openai.APITimeoutError):
        session.ask("You are cook.", "What is for supper?")
    eventually(lambda: session.recording.held and session.recording.pipeline._abandoned)
    (held,) = session.recording.held
    session.recording.release(held)
    session.client = patient.with_options(timeout=9)
    session.ask("You are cook.", "What is for supper?")
    assert session.end().ticks == len(model.bodies) == 1


@pytest.mark.parametrize(("keys", "whole_copies"), [("3", 0), ("s 3", 1), ("3 up up enter", 0)])
def test_a_view_shows_only_the_part_that_was_sent(keys, whole_copies):
    async def scene(watcher):
        await watcher.press(*keys.split())
        assert "[cut short] Leave at dawn" in watcher.text and watcher.text.count("spare") == whole_copies

    watch(scene, at_its_end())
