"""Search and breakpoints, without the screen."""

import json
import math

import pytest

import jamroom
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.cli import playing
from jamroom.tui.session.breakpoint import Breakpoint
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.search import matches
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import DARK
from tests.foreign import lines, talk

pytestmark = pytest.mark.usefixtures("small_pages")


def found(path, tick, step, **viewpoint):
    playback = Playback(TranscriptReader(path))
    playback.reader.finish()
    playback.seek(tick)
    return [m.tick for m in matches(Scene(playback, Viewpoint(**viewpoint), DARK, {}), step) if m]


def stops(playback, what):
    """The ticks at which playing pauses, the last being the end. It reads on between plays, as the screen does."""
    playback.breakpoint, ticks = Breakpoint(what), []
    while not ticks or playback.progress or not playback.at_end or (playback.room and playback.room.can_go_on):
        playback.playing = True
        while playback.playing:
            playback.progress = playback.reader and playback.reader.read_more()
            playback.play(math.inf, 60)
        ticks.append(playback.tick)
    return ticks


@pytest.mark.parametrize("tick", [0, 12, 13, 20, 35, 45])
def test_a_search_goes_once_round_the_log(launch, tick):
    hits = [12, 13, 33, 34, 35]
    assert found(launch, tick, 0, search_text="Refund") == sorted(hits, key=lambda hit: hit < tick)
    assert found(launch, tick, 1, search_text="Refund") == sorted(hits, key=lambda hit: hit <= tick)
    assert found(launch, tick, -1, search_text="Refund") == sorted(hits, key=lambda hit: (hit >= tick, -hit))


def test_a_search_keeps_to_the_view_and_the_filter(launch):
    assert found(launch, 0, 0, search_text="refund", viewers=["ada"]) == [33, 34, 35]
    assert found(launch, 20, 0, search_text="refund", viewers=["cy"]) == [33, 34, 35, 12, 13]
    assert found(launch, 0, 0, search_text="refund", only="cy") == [13, 35]


@pytest.mark.parametrize("search_text", ["café", "CAFÉ", "東京", '"a/b"', "c:\\new", "<x>", ".*"])
def test_a_search_finds_what_json_escapes(tmp_path, search_text):
    text = lines(*talk(30), ("cy", 'Café 東京 "a/b" C:\\new <x> .*'), *talk(30))
    (tmp_path / "log.jsonl").write_text(text.replace("/", "\\/").replace("<", "\\u003c"))
    assert found(tmp_path / "log.jsonl", 0, 0, search_text=search_text) == [30]


@pytest.mark.parametrize(
    ("what", "ticks"), [("fay", [22, 25, 27, 39]), ("Partial refund", [13, 33, 34]), ('"fay"', [21, 24, 26, 38])]
)
def test_a_breakpoint_fires_alike_live_and_in_a_replay(launch, what, ticks):
    assert stops(Playback(TranscriptReader(launch)), what) == [*ticks, 45]
    assert stops(Playback(jamroom.load("launch")), what) == [*ticks, 45]


def test_a_live_room_does_not_run_past_its_breakpoint():
    playback = Playback(jamroom.load("launch"), playing=True)
    playback.breakpoint = Breakpoint("dee")
    playback.play(math.inf, 60)
    assert playback.tick == playback.last_tick == 21


def test_a_breakpoint_on_a_finding_waits_for_the_file_to_be_read(tmp_path):
    unlike = [(who, f"{n}a {n}b {n}c") for n, (who, _) in enumerate(talk(100))]
    (tmp_path / "log.jsonl").write_text(lines(*unlike, *[("ada", "Retry the failing deploy job.")] * 9, *unlike[:9]))
    loop = next(each for each in jamroom.open_transcript(tmp_path / "log.jsonl").findings if each.kind == "loop")
    assert stops(Playback(TranscriptReader(tmp_path / "log.jsonl")), "LOOP")[0] == loop.noticed > 100


@pytest.fixture
def opened(cli, monkeypatch):
    """Runs `replay` as far as the screen, and gives what the screen would be handed."""
    shown = []
    monkeypatch.setattr(playing, "need_terminal", lambda *_: None)
    monkeypatch.setattr(playing, "take_terminal", lambda *_: None)
    monkeypatch.setattr(playing, "show_room", lambda playback, viewer, until: shown.append((playback, viewer)))
    return lambda *arguments: (cli("replay", *arguments), shown.pop())[1]


def test_replay_opens_where_it_is_asked_to(opened, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*talk(500), ("Late Comer", "Hello.")))
    places = [opened(path, *options)[0] for options in ([], ["--at", 400], ["--follow"], ["--follow", "--at", 3])]
    assert [(each.tick, each.playing) for each in places] == [(0, False), (400, False), (500, True), (3, False)]
    assert not any(each.log.is_loaded(400) for each in places)
    assert opened(path, "--as", "late comer")[1] == "Late Comer"
    assert not opened(path, "--as", "ADA")[0].log.is_loaded(400)


@pytest.mark.parametrize(
    ("options", "words"),
    [([], "use `jamroom show"), (["--at", 46], "runs from 0 to 45"), (["--as", "adda"], 'Did you mean "ada"')],
)
def test_replay_refuses_what_it_cannot_do(cli, launch, options, words):
    status, _, error = cli("replay", launch, *options)
    assert status == 2 and words in error


def test_show_prints_a_view_after_a_tick(cli, launch):
    seen = [json.loads(row)["tick"] for row in cli("show", launch, "--as", "dee", "--at", 16, "--json")[1].splitlines()]
    assert seen == [0, 1, 2, 3, 4, 5, 15, 16]
    assert "9 hidden: 5 other desk, 4 private" in cli("show", launch, "--as", "dee", "--at", 16)[1]
    assert "idle" in cli("show", launch)[1].splitlines()[-1] and "idle" not in cli("show", launch, "--at", 44)[1]


def test_a_question_is_not_called_unanswered_while_its_answer_is_unread(tmp_path):
    path = tmp_path / "late.jsonl"
    path.write_text(lines(("cy", "Here."), ("ada", "@cy is it ready?"), *talk(300), ("cy", "It is."), *talk(4)))
    playback, so_far, shown = Playback(TranscriptReader(path)), set(), set()
    while progress := playback.reader.read_more():
        playback.progress = progress
        so_far |= {finding.kind for finding in playback.log.findings}
        shown |= {finding.kind for finding in Scene(playback, Viewpoint(), DARK, {}).all_findings}
    assert "unanswered" in so_far - shown
    assert stops(Playback(TranscriptReader(path)), "unanswered") == [306]
