"""What the screen shows of a tick that the reading has not reached. It may be less, and never different."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import jamroom
from benchmarks.long_logs import write_ours
from jamroom.engine.log.readings import GAUGES
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import PRINTED
from tests.making import opened
from tests.tui.watcher import watch

pytestmark = pytest.mark.usefixtures("small_pages")


def indexed(path):
    reader = TranscriptReader(path)
    while reader.read_on().doing == "indexing":
        pass
    return reader


def scene_of(source, tick, viewer):
    (playback := Playback(source)).seek(tick)
    return Scene(playback, Viewpoint([viewer]), PRINTED, {})


def latest_gauges(scene):
    return {name: value for name, value in scene.now.values().items() if not GAUGES[name].is_a_total}


def compare(path, step=1):
    """Gives how many views, and how many sets of gauges, were there ahead of the reading."""
    reader, whole = indexed(path), SimpleNamespace(log=jamroom.open_transcript(path))
    views = gauges = 0
    for tick in range(whole.log.ticks, 0, -step):
        for viewer in list(whole.log.head.roster.agents)[:2]:
            ahead, settled = scene_of(reader, tick, viewer), scene_of(whole, tick, viewer)
            if not ahead.settled and ahead.has_view(viewer):
                views += 1
                assert list(ahead.rows(viewer).seqs[-300:]) == list(settled.rows(viewer).seqs[-300:]), (tick, viewer)
                assert (ahead.roster.desks, ahead.state.playing) == (settled.roster.desks, settled.state.playing)
        ahead, settled = scene_of(reader, tick, None), scene_of(whole, tick, None)
        if not ahead.settled and ahead.has_gauges:
            gauges += 1
            assert latest_gauges(ahead) == latest_gauges(settled), tick
    return views, gauges


def saved(room, path):
    room.save(path)
    room.run()
    return path


def test_a_long_chat_has_its_view_and_gauges_anywhere(tmp_path):
    write_ours(path := tmp_path / "long.jsonl", 1500)
    assert compare(path, step=300) == (10, 5)


@pytest.mark.parametrize("name", ["hive", "incident", "studio", "jam", "riff", "crew"])
def test_every_protocol_has_its_views_and_a_jam_its_gauges(tmp_path, name):
    views, gauges = compare(saved(jamroom.load(name), tmp_path / "run.jsonl"), step=3)
    assert views and bool(gauges) == (name == "jam")


def test_moves_and_a_fork_far_behind_still_hold(tmp_path, cli):
    lines = ["I agree with the plan.", "That is wrong, the cache is stale.", "The queue is empty again."]
    agents = [{"id": who, "script": lines[at:], "repeat": True} for at, who in enumerate(("ada", "bo", "cy"))]
    room = opened(
        task="Begin.", agents=agents, cues=[{"tick": 20, "leave": "cy"}], policy={"speaker": "random", "max_ticks": 60}
    )
    fork = tmp_path / "fork.jsonl"
    changes = ("--set", "window=3", "--set", "ticks_per_turn=16", "--ticks", 400)
    assert cli("fork", saved(room, tmp_path / "run.jsonl"), "--at", 40, *changes, "--save", fork, "--json")[0] == 0
    assert compare(fork, step=100) == (8, 4)


def test_a_recorded_agent_has_its_view_once_it_has_called():
    assert compare(Path(__file__).parent.parent / "fixtures/v2/recording.jsonl")[0]


@pytest.mark.parametrize("name", ["hive-cascade", "incident", "riff-stale", "crew-phases"])
def test_gauges_that_rest_on_the_whole_log_come_before_its_findings(tmp_path, name):
    reader = indexed(path := saved(jamroom.load(name), tmp_path / "run.jsonl"))
    log, whole = reader.log, SimpleNamespace(log=jamroom.open_transcript(path))
    place, read, findings = 3 * log.ticks // 4, log.intake.read_pages, log.findings
    while not scene_of(reader, place, None).has_gauges:
        reader.read_on(place)
    assert (log.intake.read_pages, log.findings) == (read, findings)
    assert scene_of(reader, place, None).history == scene_of(whole, place, None).history
    shares = [progress.done for progress in iter(lambda: reader.read_on(place), None)]
    assert shares == sorted(shares) and shares[-1] == 1
    assert log.summary == whole.log.summary


def test_in_a_staged_room_the_gauges_come_before_the_findings_of_their_stage(tmp_path):
    reader = indexed(path := saved(jamroom.load("studio"), tmp_path / "run.jsonl"))
    log, whole = reader.log, SimpleNamespace(log=jamroom.open_transcript(path))
    place = 3 * log.ticks // 4
    while not scene_of(reader, place, None).has_gauges:
        reader.read_on(place)
    assert log.intake.read_pages <= log.page_of(log.head.stage.first) < log.intake.folded_pages
    assert scene_of(reader, place, None).history == scene_of(whole, place, None).history
    shares = [progress.done for progress in iter(lambda: reader.read_on(place), None)]
    assert shares == sorted(shares) and shares[-1] == 1
    assert log.summary == whole.log.summary


def test_the_fold_goes_only_so_far_ahead_of_the_findings(tmp_path, monkeypatch):
    monkeypatch.setattr("jamroom.engine.log.intake.MOST_WAITING_BEATS", 4)
    reader = indexed(path := saved(jamroom.load("studio"), tmp_path / "run.jsonl"))
    waiting = [len(reader.log.head.trail) for _ in iter(lambda: reader.read_on(reader.log.ticks), None)]
    assert 4 <= max(waiting) < 8
    assert reader.log.summary == jamroom.open_transcript(path).summary


def test_the_findings_are_the_same_wherever_the_reader_stands(tmp_path, cli):
    lines = [f"Step{number} of{number} work{number}." for number in range(100)]
    agents = [{"id": "ada", "script": [*lines[:40], "@Robertta, and you?", *lines[40:]]}]
    agents += [{"id": "bo", "name": "Roberta", "script": lines}]
    policy = {"speaker": "round_robin", "max_ticks": 200}
    room = opened(task="Pick one.", agents=agents, question={"options": ["red", "blue"]}, policy=policy)
    fork, renamed = tmp_path / "fork.jsonl", ("--set", "agents.bo.name=Zed")
    assert cli("fork", saved(room, tmp_path / "run.jsonl"), "--at", 150, *renamed, "--save", fork, "--json")[0] == 0
    reader = TranscriptReader(fork)
    while reader.read_on(190):
        pass
    assert reader.log.findings == jamroom.open_transcript(fork).findings
    assert any("Did you mean @bo?" in finding.detail for finding in reader.log.findings)


def held_at_the_end(path):
    """A playback whose reader gets no further until it is let go."""
    reader = indexed(path)
    playback = Playback(reader)
    playback.seek(reader.log.ticks)
    playback.progress = stuck = reader.read_on()
    reader.read_on = lambda place: stuck
    return playback


def test_the_rules_and_the_views_wait_behind_too_many_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("jamroom.engine.log.checkpoints.MOST_RECASTING_PAGES", 1)
    playback = held_at_the_end(saved(jamroom.load("studio"), tmp_path / "run.jsonl"))

    async def scene(user):
        await user.until("reading…")
        assert "window" not in user.text and "sits out" not in user.text and " ▸ " not in user.text.splitlines()[-3]
        await user.press("1")
        await user.until("this view is not complete yet")

    watch(scene, playback, size=(120, 60))


@pytest.mark.parametrize(("window", "is_whole"), [(30, True), (0, False), (600, False)])
def test_a_view_is_not_counted_while_it_may_reach_further_back(tmp_path, window, is_whole):
    agents = [{"id": who, "script": ["Hello."], "repeat": True} for who in ("ada", "bo")]
    room = opened(task="Begin.", agents=agents, policy={"speaker": "round_robin", "max_ticks": 700, "window": window})

    async def scene(user):
        await user.press("1")
        await user.until("As ada sees it")
        assert ("of 701 messages" in user.text, "not complete yet" not in user.text) == (is_whole, is_whole)

    watch(scene, held_at_the_end(saved(room, tmp_path / "run.jsonl")))


def test_no_panel_says_that_a_fact_is_unsaid_before_the_reading_knows(tmp_path):
    playback = held_at_the_end(saved(jamroom.load("incident"), tmp_path / "run.jsonl"))

    async def scene(user):
        await user.until("reading…")
        assert "The question" not in user.text and "The answer was" not in user.text
        del playback.reader.read_on
        await user.until("The question")

    watch(scene, playback)


def test_neither_a_suspect_nor_the_lack_of_findings_is_told_before_the_file_is_read(tmp_path):
    lines = ["What is the total?", "I will use placeholder data.", *(f"Step{n} of{n} work{n}." for n in range(200))]
    talk = [{"name": ("ada", "bo")[number % 2], "content": line} for number, line in enumerate(lines)]
    (path := tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, talk)))
    playback = held_at_the_end(path)

    async def scene(user):
        await user.press("!")
        assert "still being read" in user.told
        assert "No findings" not in user.text and "suspect" not in user.text
        del playback.reader.read_on
        await user.until("suspect 1 bo")

    watch(scene, playback, size=(120, 60))
