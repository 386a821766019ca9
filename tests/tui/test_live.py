"""Live seats on the screen."""

import threading

import pytest

from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.screens.consent import ConsentDialog
from jamroom.tui.screens.room.opening import open_named
from jamroom.tui.session.launching import watched
from jamroom.tui.session.playback import Playback
from tests.rooms.seats.making import FAMILY, alive, calls, family_in, linux, passes, room_file, said, seated
from tests.rooms.seats.server import hangs, refuses, says, serving
from tests.tui.watcher import watch


@pytest.fixture
def server():
    with serving() as running:
        yield running


def playing(*agents, **tables):
    return watched(seated(*agents, patient=True, **tables), bpm=6000)


def test_a_reply_streams_in_while_the_keys_answer_and_why_shows_the_call(server):
    begin, finish = threading.Event(), threading.Event()
    server.will(says(begin, "bo: Tests [/]", finish, " pass."))
    playback = playing(server.seat(brief="Be brief."))

    async def scene(user):
        await user.until("thinking…")
        begin.set()
        await user.until("Tests [/]▍")
        await user.press("space", "pageup")
        await user.until("paused")
        assert said(playback.log) == []
        finish.set()
        await user.until("Tests [/] pass.")
        await user.press("w")
        await user.until("11 tokens in, 7 out")
        await user.press("D")
        assert "18 tokens" in user.text
        await user.press("escape")
        await user.press("enter")
        await user.until("reply   bo: Tests [/] pass.")
        for message in server.calls[0].body["messages"]:
            assert all(row[:80] in user.text for row in message["content"].splitlines())

    watch(scene, playback)


def test_a_reply_that_lands_while_looking_back_does_not_move_the_view(server):
    finish = threading.Event()
    server.will(says("@cy first."), says(finish, "Second."))
    playback = playing(server.seat(), server.seat("cy"))

    async def scene(user):
        await user.until(lambda: len(server.calls) == 2)
        await user.press("left")
        finish.set()
        await user.until(lambda: playback.last_tick == 2)
        assert (playback.tick, "Second." in user.text) == (0, False)

    watch(scene, playback)


def test_quitting_hangs_up_and_leaves_a_whole_transcript(server):
    server.will(hangs)
    playback = playing(server.seat())

    async def scene(user):
        await user.until(lambda: server.calls)
        await user.press("q")

    watch(scene, playback)
    assert server.hung_up.wait(20)
    assert TranscriptReader(playback.path).finish().summary.stop.reason == "interrupted"


@linux
def test_quitting_ends_a_program_and_all_that_it_started(tmp_path):
    playback = playing({"id": "bo", "command": ["sh", "-c", FAMILY + "wait"]}, folder=tmp_path)

    async def scene(user):
        await user.until((tmp_path / "ids").exists)
        await user.press("q")

    watch(scene, playback)
    assert not alive(family_in(tmp_path))


def test_a_failed_room_says_why_and_its_replay_calls_nothing_until_a_fork_is_allowed(server):
    server.will(refuses(401, "bad [key]"))
    room = seated(server.seat(), policy={"speaker": "round_robin"})
    path = watched(room).path
    room.run()
    server.calls.clear()

    async def scene(user):
        await user.press("end", "w")
        await user.until("FAILED")
        assert "failed  the server answered 401: bad [key]" in user.text
        await user.press("i", "x", "enter")
        await user.until(f"send the chat to {server.url}")
        await user.press("n")
        assert server.calls == []
        await user.press("i", "x", "enter", "y")
        await user.until(lambda: server.calls)

    watch(scene, Playback(TranscriptReader(path)))


def test_a_person_plays_a_seat_from_its_own_view():
    cues = [{"tick": 1, "text": "Not for bo.", "to": ["ada"]}]
    agents = {"id": "bo", "human": True}, {"id": "ada", "script": ["Hm."], "repeat": True}
    playback = playing(*agents, cues=cues, policy={"speaker": "round_robin", "max_ticks": 4})

    async def scene(user):
        await user.until("bo, your turn")
        await user.until("Reply to the latest message")
        assert "Not for bo." not in user.text
        await user.press("escape", "i", *"@a", "tab", "q", "enter")
        await user.until(lambda: playback.tick == 3 and playback.thinking)
        await user.press("enter")
        await user.until("EXHAUSTED")

    watch(scene, playback)
    assert (said(playback.log)[1:], passes(playback.log)) == (["@ada q", "Hm."], ["nothing to add"])
    assert calls(playback.log) == []


def test_a_persons_turn_waits_for_what_is_being_typed(server):
    finish = threading.Event()
    server.will(says(finish, "@cy yours."))
    playback = playing(server.seat(), {"id": "cy", "human": True})

    async def scene(user):
        await user.press("slash", *"well")
        finish.set()
        await user.until(lambda: playback.thinking == "cy")
        await user.press("enter")
        await user.until("cy, your turn")
        assert user.app.screen.viewpoint.search_text == "well"

    watch(scene, playback)


def test_consent_is_for_one_folder_and_a_long_list_is_seen_first(tmp_path):
    for name in ("mine", "theirs"):
        (tmp_path / name).mkdir()
        room_file(tmp_path / name, {"id": "bo", "command": ["touch", "ran"]})
    long = room_file(tmp_path, {"id": "bo", "command": ["echo", *["harmless"] * 200, "the-catch"]})

    async def scene(user):
        open_named(user.app, str(tmp_path / "mine/room.toml"))
        await user.until("run touch ran")
        await user.press("y", "right")
        await user.until((tmp_path / "mine/ran").exists)
        open_named(user.app, str(tmp_path / "theirs/room.toml"))
        await user.until("This room would")
        await user.press("enter")
        open_named(user.app, str(long))
        await user.until("harmless")
        assert "the-catch" not in user.text
        await user.press("y")
        await user.until("the-catch")
        assert isinstance(user.app.screen, ConsentDialog)

    watch(scene, size=(80, 24))
    assert not (tmp_path / "theirs/ran").exists()


def test_a_player_is_not_shown_who_is_thinking_in_private(server):
    finish = threading.Event()
    server.will(says(finish, "Psst."))
    cues = [{"tick": 1, "text": "A secret.", "to": ["bo"]}]
    playback = playing({"id": "ada"}, server.seat(), task="", cues=cues)

    async def scene(user):
        await user.until("bo …")
        await user.press("1")
        assert "As ada sees it" in user.text and "bo …" not in user.text
        finish.set()

    watch(scene, playback)
