"""What the first screen says with no key pressed: lanes, harmony and the metronome."""

import pytest

from jamroom.rooms.roomfile.catalogue import listings
from jamroom.tui.screens.room.widgets.lanes import Lanes
from jamroom.tui.session import harmony
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import DARK
from tests.tui.watcher import paused, watch

HEALTHY = ["launch", "studio", "jam", "hive", "hive-pool", "riff", "crew", "crew-recovery"]
SICK = [room.name for room in listings() if "-" in room.name and room.name not in HEALTHY] + ["incident"]


def scene_of(room, tick):
    return Scene(paused(room, tick), Viewpoint(), DARK, {})


def lanes_of(scene, width=50):
    return [Lanes(scene, width).beside(message).plain.strip() for message in scene.log.messages]


def test_lanes_show_who_has_each_message():
    lanes = lanes_of(scene_of("incident", 9))
    assert (lanes[2], lanes[6], lanes[9]) == ("····◆●", "·◆●···", "◆●●●●●")


def test_a_message_fades_as_it_leaves_the_window(tmp_path):
    room = tmp_path / "room.toml"
    room.write_text(
        'task = "Go"\n[policy]\nwindow = 2\nspeaker = "round_robin"\n[[agents]]\nid = "a"\n[[agents]]\nid = "b"'
    )
    assert [lanes_of(scene_of(room, tick))[0] for tick in (1, 2)] == ["●●", "○○"]


def test_many_lanes_fold_to_a_count(tmp_path):
    room = tmp_path / "room.toml"
    room.write_text('protocol = "hive"\n[policy]\nsize = 20\n[[agents]]\nid = "a"')
    assert lanes_of(scene_of(room, 3))[-1] == "1/20"


def test_a_click_on_a_mark_gives_the_cause():
    async def scene(user):
        await user.click("· · · · ◆ ●")
        assert user.told == "ada does not have this message: other desk."

    watch(scene, paused("incident", 3))


def test_the_sentence_says_who_differs_and_what_is_missing():
    said = " ".join(harmony.sentences(scene_of("incident", 9)))
    assert said == 'Four lean to "bad deploy"; priya differs. Four facts have not reached everyone.'


@pytest.mark.parametrize("room", HEALTHY)
def test_a_healthy_room_ends_with_no_alarm(room):
    scene = scene_of(room, 999)
    assert not harmony.alarms(scene) and not harmony.trouble(scene)


@pytest.mark.parametrize("room", SICK)
def test_a_sick_room_ends_by_saying_why(room):
    assert harmony.trouble(scene_of(room, 999))


def test_the_metronome_names_speakers_and_phases_and_the_chat_shows_the_votes():
    async def scene(user):
        phases, beats = user.text.splitlines()[-3:-1]
        assert "│ op  mas sco ver │ ott" in beats and phases.index("Design") == beats.index("ott")
        assert "── Design" in user.text and "▲▲" in user.text

    watch(scene, paused("jam", 5), (80, 24))


def test_a_long_run_has_an_overview_that_seeks():
    async def scene(user):
        assert "100 / 100" in user.text
        await user.pilot.click("MetronomeBar", offset=(1, 2))
        assert user.playback.tick == 0

    watch(scene, paused("crew-anarchy", 100), (80, 24))


def test_one_agent_against_many_is_in_the_singular(tmp_path):
    room = tmp_path / "room.toml"
    objections = ", ".join(f'"I disagree with @{who}."' for who in ("bo", "cy", "dee"))
    others = "".join(f'[[agents]]\nid = "{who}"\nscript = []\n' for who in ("bo", "cy", "dee"))
    policy = 'speaker = "round_robin"\nticks_per_turn = 20'
    room.write_text(f'task = "Go"\n[policy]\n{policy}\n[[agents]]\nid = "ada"\nscript = [{objections}]\n{others}')
    assert harmony.sentences(scene_of(room, 9)) == ["ada is at odds with others."]
