import re

import pytest

from tests.tui.watcher import paused, watch


def test_the_files_show_their_owner_and_damage_and_a_view_shows_what_is_unseen():
    async def scene(user):
        await user.until("Plan and files")
        assert re.search(r"users\.py harbinger +×3 !2", user.text)
        await user.press("2")
        await user.until("As sentinel believes")
        assert "users.py not seen yet" in user.text
        assert "×3" not in user.text

    watch(scene, paused("crew-anarchy", 14))


def test_a_small_screen_shows_a_missing_folder():
    async def scene(user):
        await user.until("no api/ folder")
        assert "12 errors" in user.text

    watch(scene, paused("crew-phases", 100), size=(80, 24))


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
def test_a_large_crew_and_job_are_counted_where_they_do_not_fit(size, tmp_path):
    agents = "".join(f'[[agents]]\nid = "builder-with-a-long-name-{seat}"\n' for seat in range(40))
    (tmp_path / "big.toml").write_text(f'protocol = "crew"\n[policy]\nparts = 64\nassign = true\n{agents}')

    async def scene(user):
        await user.until("Plan and files")
        assert re.search(r"… \d\d more", user.text)
        assert "thinking" in user.text

    watch(scene, paused(tmp_path / "big.toml", 90), size=size)
