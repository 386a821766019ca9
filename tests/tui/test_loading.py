"""What the screen shows of a tick that the reading has not reached. It may be less, and never different."""

import json
from types import SimpleNamespace

import pytest

import jamroom
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import PRINTED
from tests.tui.watcher import watch

pytestmark = pytest.mark.usefixtures("small_pages")


def indexed(path):
    reader = TranscriptReader(path)
    while reader.read_more().doing == "indexing":
        pass
    return reader


def scene_of(source, tick):
    (playback := Playback(source)).seek(tick)
    return Scene(playback, Viewpoint(), PRINTED, {})


def saved(name, folder):
    room = jamroom.load(name)
    room.save(folder / "run.jsonl")
    room.run()
    return folder / "run.jsonl"


def held_at_the_end(path):
    """A playback whose reader gets no further until it is let go."""
    reader = indexed(path)
    playback = Playback(reader)
    playback.seek(reader.log.ticks)
    playback.progress = stuck = reader.read_more()
    reader.read_more = lambda: stuck
    return playback


@pytest.mark.parametrize("name", ["hive", "incident", "studio", "jam", "riff", "crew"])
def test_the_messages_of_a_tick_are_right_before_it_is_loaded(tmp_path, name):
    reader = indexed(path := saved(name, tmp_path))
    whole = SimpleNamespace(log=jamroom.open_transcript(path))
    assert not scene_of(reader, whole.log.ticks).is_loaded
    for tick in range(whole.log.ticks, 0, -3):
        early, loaded = scene_of(reader, tick), scene_of(whole, tick)
        assert (early.messages, early.current) == (loaded.messages, loaded.current)


def test_views_seats_and_panels_wait_for_the_reading(tmp_path):
    playback = held_at_the_end(saved("incident", tmp_path))

    async def scene(user):
        await user.until("reading…")
        assert not any(words in user.text for words in ("The question", "The answer was", "Harmony", "window"))
        await user.press("1")
        await user.until("still reading the file up to this tick")
        assert "hidden" not in user.text
        del playback.reader.read_more
        await user.until("hidden")

    watch(scene, playback, size=(120, 60))


def test_neither_a_suspect_nor_the_lack_of_findings_is_told_before_the_file_is_read(tmp_path):
    lines = ["What is the total?", "I will use placeholder data.", *(f"Step{n} of{n} work{n}." for n in range(200))]
    talk = [{"name": ("ada", "bo")[number % 2], "content": line} for number, line in enumerate(lines)]
    (path := tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, talk)))
    playback = held_at_the_end(path)

    async def scene(user):
        await user.press("!")
        assert "still being read" in user.told
        assert "No findings" not in user.text and "suspect" not in user.text
        del playback.reader.read_more
        await user.until("does not record why it stopped")
        assert "suspect 1 bo" not in user.text  # nothing says that this run went wrong
        await user.press("!")
        assert "Suspect: bo" in user.told

    watch(scene, playback, size=(120, 60))
