"""The trace, the plot, the split and the clock, as a user meets them."""

import json

from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.playback import Playback
from tests.tui.watcher import paused, watch


def test_a_lane_of_the_trace_leads_to_the_turn_without_the_fact():
    async def scene(user):
        await user.press("T")
        await user.until("never had it: other desk")
        await user.press("enter")
        assert user.app.screen.viewpoint.viewer == "ada" and "99%" not in user.text

    watch(scene, paused("incident", 99))


def test_the_plot_names_what_moved_a_gauge():
    async def scene(user):
        await user.press("H")
        await user.until("priya against sam at 4")

    watch(scene, paused("incident", 99))


def test_the_side_panels_keep_a_blind_round_blind():
    playback = paused("hive", 4)
    topics = {message.author: message.text.split("#")[1].split()[0] for message in playback.log.messages[1:]}
    viewer, *others = topics

    async def scene(user):
        def side_panels():
            return "".join(row[-44:] for row in user.text.splitlines())

        rivals = {f"#{topics[who]}" for who in others} - {f"#{topics[viewer]}"}
        assert rivals and all(rival in side_panels() for rival in rivals)
        await user.press(str(playback.log.participants().index(viewer) + 1))
        assert not any(rival in side_panels() for rival in rivals)

    watch(scene, playback, (160, 40))


def test_split_views_line_up_and_keep_the_gauges():
    async def scene(user):
        await user.press("s")
        assert any(row.count("Back together") == 2 for row in user.text.splitlines())
        assert "novelty" in user.text

    watch(scene, paused("incident", 9))


def test_a_log_with_timestamps_shows_its_clock_and_plays_at_its_pace(tmp_path):
    said = [("ada", "09:00:00"), ("bo", "09:00:03"), ("ada", "09:30:00")]
    lines = [json.dumps({"name": who, "content": "Hello", "timestamp": f"2026-01-05T{at}Z"}) for who, at in said]
    (tmp_path / "chat.jsonl").write_text("\n".join(lines))
    reader = TranscriptReader(tmp_path / "chat.jsonl")
    reader.finish()

    async def scene(user):
        await user.press("P")
        assert user.playback.seconds_a_tick == 3
        await user.press("right")
        assert "09:00:03" in user.text and user.playback.seconds_a_tick == 10

    watch(scene, Playback(reader))
