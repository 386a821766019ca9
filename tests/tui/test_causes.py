"""Testing a cause on the screen."""

from tests.tui.watcher import paused, watch


def test_a_search_names_the_cause_and_opens_its_fork_beside_the_original():
    async def scene(user):
        original = user.playback
        await user.press("W")
        await user.until("Found.")
        assert "given tick 4 · priya" in user.text
        await user.press("enter")
        await user.until("✓ converged")
        assert "✗ converged" in user.text
        await user.press("enter")
        assert user.playback.log.header.forks[0].tick == 4
        await user.press("escape")
        assert user.playback is original

    watch(scene, paused("incident", 99))


def test_one_key_delivers_the_nearest_hidden_message():
    async def scene(user):
        await user.press("1", "e")
        await user.until("ada given priya's line of tick 4")
        await user.press("enter")
        assert [each.seq for each in user.playback.log.view("ada", 4)] == [0, 4]

    watch(scene, paused("incident", 4))
