"""What a new user must be able to see and do at 80×24."""

from tests.tui.watcher import paused, watch

SMALL = (80, 24)


def test_a_wrong_ending_shows_the_stranded_facts_and_a_jump_explains_one():
    async def scene(user):
        assert all(words in user.text for words in ("✓ true", "◐ rollback", "T traces a fact", "i say", "space replay"))
        await user.press("]")
        assert user.playback.tick == 2 and '"disk full" over "bad deploy".' in user.text

    watch(scene, paused("incident", 99), SMALL)


def test_findings_are_listed_only_while_their_box_fits():
    async def scene(user):
        assert "Findings" not in user.text
        await user.pilot.resize_terminal(80, 29)
        await user.until("[ ] to jump")

    watch(scene, paused("incident", 99), SMALL)


def test_escape_leaves_a_view_and_the_next_key_clears_a_notice():
    async def scene(user):
        await user.press("1", "]")
        assert "As ada sees it" in user.text and "0 see all" in user.text and "No findings" in user.told
        await user.press("escape")
        assert "Everything" in user.text and not user.told

    watch(scene, paused("launch", 2), SMALL)


def test_a_game_master_is_not_shown_as_thinking():
    playback = paused("werewolf")
    assert "werewolf.py" in playback.room.begin().agent
    assert playback.thinking is None
