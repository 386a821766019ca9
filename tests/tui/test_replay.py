"""Working with a saved run on the screen."""

import pytest
from textual import events

import jamroom
from jamroom.rooms.io.outputs import SaveFailed
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.launching import watched
from jamroom.tui.session.playback import Playback
from tests.foreign import append, lines, talk
from tests.tui.watcher import watch


@pytest.fixture
def replay(launch):
    return Playback(TranscriptReader(launch))


def test_go_to_find_and_copy(replay):
    async def scene(user):
        await user.answer("g", "20")
        assert replay.tick == 20 and "Are the help pages done?" in user.text
        await user.answer("g", "soon")
        assert replay.tick == 20 and '"soon" is not a tick' in user.told

        await user.answer("slash", "PARTIAL REFUND")
        await user.until(lambda: replay.tick == 33)
        await user.press("N")
        await user.until(lambda: user.app.screen.viewpoint.selected == 13)
        await user.press("y")
        assert user.app.clipboard == replay.log.messages[13].text
        await user.press("up", "y")
        assert user.app.clipboard == replay.log.messages[12].text
        await user.answer("slash", "[/] nowhere")
        await user.until(lambda: 'says "[/] nowhere"' in user.told)

    watch(scene, replay)


def test_filter_and_matrix(replay):
    async def scene(user):
        await user.press("end")
        await user.answer("o", "FAY")
        assert "only fay" in user.text and "4 of 46 messages" in user.text
        await user.answer("o", "@dee")
        assert "only @dee" in user.text and "5 of 46 messages" in user.text
        await user.answer("o", "fey")
        assert 'Did you mean "fay"' in user.told
        await user.press("escape", "m")
        assert "fay 4 ━╌╌╌╌╌╌╌ 9% · · · · 4" in " ".join(user.text.split())

    watch(scene, replay)


def test_a_breakpoint_pauses_the_replay(replay):
    async def scene(user):
        replay.bpm = 60_000
        await user.answer("b", "dee")
        await user.press("space")
        await user.until(lambda: "Paused at tick 21: dee speaks." in user.told)
        await user.answer("b", "unheard of")
        await user.press("space")
        await user.until(lambda: "The end came before the breakpoint" in user.told)
        assert (replay.tick, replay.playing) == (45, False)

    watch(scene, replay)


def test_the_fork_dialog_says_edits_and_changes_a_setting(replay):
    async def scene(user):
        await user.press("right", "right", "f")
        say, settings, words = user.app.screen.query("Input, TextArea")
        say.value, settings.value, words.text = "@bo and you?", "max_hop=2", ""
        await user.press("enter")
        assert 'Did you mean "max_hops"' in user.text
        settings.value = "max_hops=2"
        await user.press("tab", "tab", "N", "ctrl+j", "o", "enter")
        await user.until("fork at 2")
        fork = jamroom.open_transcript(user.playback.path)
        assert [(m.author, m.text) for m in fork.messages[2:4]] == [("cy", "N\no"), ("operator", "@bo and you?")]
        assert fork.head.spec.policy.max_hops == 2

    watch(scene, replay)
    assert jamroom.open_transcript(replay.name).ticks == 45


def test_an_imported_log_says_what_its_source_does_not_record(tmp_path):
    (tmp_path / "theirs.jsonl").write_text(lines(*talk(3)) + '{"role": "assi')

    async def scene(user):
        await user.until(lambda: "line 4 is damaged or cut short" in user.told)
        await user.press("end", "w")
        assert "does not record why ada spoke" in user.text and "does not record why it stopped" in user.text
        await user.press("w", "2")
        assert "The source does not record who saw what" in user.text and "3 of 3 messages" in user.text

    watch(scene, Playback(TranscriptReader(tmp_path / "theirs.jsonl")))


def test_a_long_log_fills_in_behind_the_screen(tmp_path, monkeypatch):
    monkeypatch.setattr("jamroom.rooms.transcript.paged.PAGE_BYTES", 600)
    (tmp_path / "long.jsonl").write_text(lines(*talk(1000), ("cy", "I object.")))
    playback = Playback(TranscriptReader(tmp_path / "long.jsonl"))
    assert playback.last_tick < 50 and "cy" not in playback.log.head.roster.names

    async def scene(user):
        await user.until("/ 1,000")
        await user.until("paused")
        await user.press("end", "3")
        assert "As cy sees it" in user.text and "1,001 of 1,001 messages" in user.text

    watch(scene, playback)


def test_a_followed_file_grows_and_is_replaced(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*talk(1)))

    async def scene(user):
        append(path, lines(*talk(4, first=1)))
        await user.until("Line 4.")
        assert "following" in user.text
        room = jamroom.load("jam")
        room.save(path, force=True)
        room.run()
        await user.until("Chord")
        await user.until("FINISHED")

    watch(scene, Playback(TranscriptReader(path, follow=True), playing=True))


@pytest.mark.parametrize("trouble", ["not a directory", "no space left"])
def test_a_watched_room_that_cannot_be_saved_says_so_and_carries_on(tmp_path, monkeypatch, trouble):
    def full(output, data):
        raise SaveFailed("run.jsonl: cannot write it: no space left on device.")

    if trouble == "no space left":
        monkeypatch.setattr("jamroom.rooms.io.outputs.Output.write", full)
    else:
        (tmp_path / "file").touch()
        monkeypatch.setenv("JAMROOM_DATA_DIR", str(tmp_path / "file" / "data"))
    playback = watched(jamroom.load("jam"), bpm=float("inf"))

    async def scene(user):
        await user.until("FINISHED")
        assert "not saved" in user.text and trouble in user.told and "The room carries on." in user.told

    watch(scene, playback)


def test_a_replay_opens_on_what_went_wrong_and_a_fork_leads_back_to_it(tmp_path):
    (tmp_path / "theirs.txt").write_text("ada: Please run the query again.\nbo: The query failed once more.\n" * 4)
    reader = TranscriptReader(tmp_path / "theirs.txt")
    original = Playback(reader)

    async def scene(user):
        await user.until("8 messages. ◆ loop")
        await user.press("right", "f")
        assert "Simulated stand-ins" in user.text
        for key in (*"hello", "enter"):  # in one burst, as over a slow link
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.until("fork at 1, simulated")
        assert user.playback.log.messages[2].text == "hello"
        await user.press("escape")
        assert user.playback is original

    watch(scene, original)


@pytest.mark.parametrize("in_place", [True, False])
def test_a_followed_file_is_replaced_by_one_of_as_many_ticks(tmp_path, in_place):
    path, new = tmp_path / "log.jsonl", tmp_path / "new"
    path.write_text(lines(("ada", "Apples."), *talk(8)))

    async def scene(user):
        await user.until("Apples.")
        (path if in_place else new).write_text(lines(("ada", "Quince."), *talk(8)))
        if not in_place:
            new.replace(path)
        await user.until("Quince.")

    watch(scene, Playback(TranscriptReader(path, follow=True)))


def test_a_frame_that_comes_while_the_screen_is_closing_is_dropped(tmp_path):
    (path := tmp_path / "log.jsonl").write_text(lines(*talk(8)))

    async def scene(user):
        parts = user.app.screen.parts
        await user.app.screen.query("#middle").remove()
        drawn = parts.scene
        parts.redraw()
        assert parts.scene is drawn

    watch(scene, Playback(TranscriptReader(path)))


def test_a_villager_finds_nothing_of_the_night_in_the_matrix_or_the_plot(tmp_path):
    room = jamroom.load("werewolf")
    room.save(tmp_path / "game.jsonl")
    log = room.run(16)
    room.close()
    night = [message for message in log.messages if message.to and "ada" not in message.to]

    async def scene(user):
        await user.press("end", "1", "m")
        assert "as far as ada knows" in user.text and "master 2 " in " ".join(user.text.split())
        for view, is_shown in (("1", False), ("0", True)):
            await user.press("escape", view, "H")
            seen = ""
            for _ in range(4):
                await user.press("down")
                seen += user.text
            assert any(f"{message.author} at {message.tick}:" in seen for message in night) == is_shown

    watch(scene, Playback(TranscriptReader(tmp_path / "game.jsonl")))


def saved_game(folder, **options):
    room = jamroom.load("werewolf", **options)
    room.save(folder / "game.jsonl")
    log = room.run(24)
    room.close()
    return log, Playback(TranscriptReader(folder / "game.jsonl"))


def test_a_villager_is_shown_the_same_whatever_the_wolves_do_at_night(tmp_path):
    """bo and gus are the wolves. In one game they plot, and in the other they repeat a line to nobody."""

    def player(night_lines):
        def reply(turn):
            if turn.choices:
                return "di" if "di" in turn.choices else "hal"
            return night_lines[turn.agent] if turn.facts.to else "I slept well."

        return dict.fromkeys(["bo", "gus", "di"], reply)

    def screens(name, night_lines):
        (tmp_path / name).mkdir()
        log, playback = saved_game(tmp_path / name, agents=player(night_lines))
        shown = []

        async def scene(user):
            await user.press("1")
            for tick in ("14", "19"):
                await user.answer("g", tick)
                await user.press("w")
                shown.append(user.text)
                await user.press("w")
            for key in ("enter", "H", "m", "D"):
                await user.press(key)
                shown.append(user.text)
                await user.press("escape")

        watch(scene, playback)
        return log.findings, shown

    plain = screens("a", {"bo": "Take the seer.", "gus": "I agree, @bo."})
    odd = screens("b", {"bo": "I slept well. @nobody", "gus": "I slept well. @nobody"})
    assert plain[0] != odd[0] and plain[1] == odd[1]
    assert "saw " not in plain[1][1] and "as ada knows" in plain[1][3]


def test_a_villager_is_not_told_who_passed_at_night_and_cannot_read_the_whole_room(tmp_path):
    _, playback = saved_game(tmp_path, agents={"gus": lambda turn: None})

    async def scene(user):
        await user.answer("g", "14")
        await user.press("1", "w")
        assert "turn    hidden: private" in user.text and "T trace" not in user.text
        for key in ("T", "W", "e", "b", "exclamation_mark", "right_square_bracket", "left_square_bracket"):
            await user.press(key)
            assert "could show what ada was not told. Press 0" in user.told and playback.tick == 14
        await user.press("0")
        assert "turn    gus" in user.text and "T trace" in user.text

    watch(scene, playback)
