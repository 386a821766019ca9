import threading
from pathlib import Path

import pytest
from textual.events import Key

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.app import Jamroom
from jamroom.tui.screens.lobby import Lobby
from jamroom.tui.session.launching import RoomRequest
from jamroom.tui.settings import preferences
from tests.tui.watcher import paused, watch


def test_from_the_lobby_to_a_room_and_back_to_its_replay():
    async def scene(user):
        await user.until("jamroom watch incident")
        choices = user.app.screen.query_one("ChoiceList")
        choices.highlighted = choices.get_option_index("launch")
        await user.press("enter", "space", "right", "right")
        path, tick = user.playback.path, user.playback.tick
        await user.press("escape")
        await user.until(
            lambda: isinstance(user.app.screen, Lobby) and not user.app.screen.is_modal and user.app.played
        )
        assert jamroom.open_transcript(path).summary.stop.reason == "interrupted"
        await user.answer("o", str(path))
        await user.until(lambda: not isinstance(user.app.screen, Lobby))
        await user.settle()
        assert user.playback.tick == 0 and "due out on Thursday" in user.text
        await user.press("end")
        assert user.playback.tick == tick and "INTERRUPTED" in user.text

    watch(scene)


def test_the_lobby_answers_keys_while_a_file_is_slow_to_open(monkeypatch):
    may_open, start = threading.Event(), TranscriptReader._start
    monkeypatch.setattr(TranscriptReader, "_start", lambda reader: may_open.wait(30) and start(reader))

    async def scene(user):
        await user.answer("o", str(next(Path(__file__).parents[1].glob("fixtures/v2/*.jsonl"))))
        await user.until(lambda: "Reading" in user.told)
        await user.press("down")
        assert "jamroom record --watch" in user.text
        may_open.set()
        await user.until(lambda: not isinstance(user.app.screen, Lobby))
        assert user.playback.log.messages

    watch(scene)


def test_text_that_arrives_with_the_key_of_its_prompt_goes_into_it():
    async def scene(user):
        for key, character in [("g", "g"), ("1", "1"), ("2", "2"), ("enter", None)]:
            user.app.post_message(Key(key, character))
        await user.until(lambda: user.playback.tick == 12)

    watch(scene, paused("jam", 14))


def test_stepping_back_and_forth_shows_the_same_screen():
    async def scene(user):
        await user.press("right", "full_stop", "right")
        third = user.text
        await user.press("left", "comma")
        assert user.playback.tick == 1 and user.text != third
        await user.press("home", "end")
        assert user.text == third
        await user.press("end")
        await user.until("QUIET")

    watch(scene, paused("launch"))


def test_the_tempo_goes_up_to_the_top_and_the_keys_still_answer(tmp_path):
    room = tmp_path / "endless.toml"
    room.write_text('protocol = "jam"\n[policy]\nsprints = 9999999\nmax_ticks = 99999999\n[[agents]]\nid = "a"')

    async def scene(user):
        await user.press(*["plus"] * 9, "space")
        await user.until(lambda: "top tempo" in user.text and user.playback.tick > 200)
        await user.press("space", "minus")
        assert not user.playback.playing and "6000 bpm" in user.text

    watch(scene, paused(room))


def test_a_view_hides_what_its_participant_cannot_read():
    async def scene(user):
        assert "!propose #sqlite" in user.text
        await user.press("1")
        assert "3 hidden: blind round" in user.text and "you" in user.text and "!propose #sqlite" not in user.text
        await user.press("p")
        assert "Your rough scores" in user.text
        await user.press("escape", "0", "s")
        assert "!propose #sqlite" in user.text and "hidden: blind round" in user.text

    watch(scene, paused("hive", 4))


def test_why_gives_the_ladder():
    async def scene(user):
        await user.press("w")
        assert "✓ mention" in user.text and "not needed" in user.text and "1 of 1 message" in user.text

    watch(scene, paused("launch", 1))


def test_a_citation_can_be_jumped_to_and_the_truth_waits_for_the_end():
    async def scene(user):
        await user.press("c")
        assert user.app.screen.viewpoint.selected == 4 and "found" not in user.text
        await user.click("^1")
        assert user.app.screen.viewpoint.selected == 1
        await user.press("right", "right")
        assert "best #postgres ✓ found" in user.text and "CONVERGED" in user.text

    watch(scene, paused("hive", 8))


def test_the_operator_speaks_with_completion_and_in_the_past_that_forks():
    first = paused("launch", 2)

    async def scene(user):
        await user.press("i", "@", "f", "tab", "h", "i", "enter", "right")
        assert [(m.author, m.text) for m in first.log.messages[3:4]] == [("operator", "@fay hi")]
        assert first.log.messages[4].author == "fay"
        await user.press("home")
        await user.answer("i", "@bo?")
        assert user.playback is not first and user.playback.log.messages[1].text == "@bo?"

    watch(scene, first)


def test_the_mouse_picks_a_seat_a_desk_and_a_tick():
    async def scene(user):
        viewpoint = user.app.screen.viewpoint
        await user.click("1 ada")
        await user.click("#backend")
        await user.click("op  ada")
        assert (viewpoint.viewer, viewpoint.desk, user.playback.tick) == ("ada", "backend", 0)

    watch(scene, paused("launch", 20), size=(160, 40))


def test_a_key_jumps_to_a_finding():
    async def scene(user):
        await user.press("right_square_bracket")
        assert user.playback.tick == 3 and "◆ loop" in user.text

    watch(scene, paused("riff-stale", 99))


def test_restart_takes_the_next_seed_and_reload_reads_the_file_again(tmp_path):
    room = tmp_path / "room.toml"
    room.write_text('task = "One"\n[[agents]]\nid = "a"')

    async def scene(user):
        await user.press("r")
        assert "seed 2" in user.text
        room.write_text('tusk = "Two"\n[[agents]]\nid = "a"')
        await user.press("R")
        assert 'Did you mean "task"' in user.told
        room.write_text('task = "Two"\n[[agents]]\nid = "a"')
        await user.press("R")
        assert user.playback.log.messages[0].text == "Two"

    watch(scene, paused(room), room_request=RoomRequest.read(str(room)))


def test_the_lobby_runs_a_bench_and_opens_a_room_that_went_wrong():
    async def scene(user):
        choices = user.app.screen.query_one("ChoiceList")
        choices.highlighted = choices.get_option_index("hive")
        await user.press("b")
        await user.until("hive+pool")
        await user.press("enter", "end", "end")
        await user.until("missed")
        assert user.playback.log.head.spec.policy.quorum == 2

    watch(scene)


def test_the_lobby_shows_how_to_record_and_open_ones_own():
    async def scene(user):
        assert "Watch a room" in user.text and "Design a room" in user.text
        await user.press("down")
        assert "jamroom record --watch -- python app.py" in user.text
        await user.press("down", "enter")
        assert "tab completes" in user.text

    watch(scene, size=(80, 24))


@pytest.mark.parametrize(("room", "has_modes"), [("riff", True), ("jam", False)])
def test_the_help_and_the_palette_leave_out_what_cannot_apply(room, has_modes):
    async def scene(user):
        titles = [command.title for command in user.app.get_system_commands(user.app.screen)]
        await user.press("question_mark")
        for text in (" ".join(titles), user.text):
            assert ("next round's mode" in text) == has_modes and "held call" not in text

    watch(scene, paused(room), size=(100, 120))


def test_a_key_sets_a_riffs_next_mode():
    async def scene(user):
        await user.answer("M", "piv")
        await user.press("right", "w")
        assert "in pivot: operator" in user.text and "Pivot" in user.text.splitlines()[-3]

    watch(scene, paused("riff"))


def test_the_panel_and_the_metronome_follow_the_stage():
    async def scene(user):
        assert "Standings" in user.text and "Decide › Blind" in user.text
        await user.press(*["left"] * 3)
        assert "Riffs" in user.text and "Standings" not in user.text

    watch(scene, paused("studio", 15))


def test_keys_can_be_remapped_and_the_theme_is_remembered():
    preferences.folder().mkdir()
    (preferences.folder() / "keys.toml").write_text('step = "w"')

    async def scene(user):
        await user.press("w", "right", "t")
        assert user.playback.tick == 1 and "w step" in user.text and "Why" not in user.text

    watch(scene, paused("launch"))
    assert not Jamroom().current_theme.dark


def test_a_key_that_does_not_exist_is_refused():
    preferences.folder().mkdir()
    (preferences.folder() / "keys.toml").write_text('back = "ctrl+f,comma,[,f5"\nstep = "nokey"')
    with pytest.raises(BadInput, match='"nokey" is no key'):
        Jamroom()


def test_the_palette_runs_a_command():
    async def scene(user):
        await user.press("ctrl+p")
        user.app.focused.value = "Step one"
        await user.until("Key: → or .")
        await user.press("enter")
        await user.until(lambda: getattr(user.app.screen, "playback", None) and user.playback.tick == 1)

    watch(scene, paused("launch"))


@pytest.mark.parametrize("protocol", ["chat", "hive", "crew"])
def test_markup_and_escape_codes_show_as_text(tmp_path, protocol):
    room = tmp_path / "odd.toml"
    room.write_text(
        f'protocol = "{protocol}"\nname = "[/]"\ntask = "x[red]y \\u001b[31m \\u009b"\n'
        '[[agents]]\nid = "[/]\\u001b"\nscript = ["[/] [red] @[/]"]'
    )

    async def scene(user):
        for keys in (["w"], ["1", "s"], ["enter"], ["escape", "m"], ["escape", "p"]):
            await user.press(*keys)
            assert "[/]" in user.text and "\x1b" not in user.text and "\x9b" not in user.text
        await user.press("escape", "home")
        assert "x[red]y ␛[31m" in user.text

    watch(scene, paused(room, 12), size=(160, 40))


def test_going_to_a_later_tick_plays_up_to_it():
    playback = paused("launch")

    async def scene(user):
        await user.answer("g", "24")
        await user.until(lambda: not playback.playing)
        assert playback.tick == playback.last_tick == 24

    watch(scene, playback)


def test_details_open_on_demand():
    async def scene(user):
        assert "max_hops" not in user.text
        await user.press("D")
        assert "max_hops" in user.text and "#backend #outreach · 14% of the latest talk" in user.text

    watch(scene, paused("launch", 21))


def test_the_lobby_folds_the_crews_into_one_entry():
    async def scene(user):
        choices = user.app.screen.query_one("ChoiceList")
        folded = choices.option_count
        choices.highlighted = choices.get_option_index("family:crew")
        await user.press("enter")
        assert choices.option_count == folded + 12

    watch(scene)
