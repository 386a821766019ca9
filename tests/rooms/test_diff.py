import json

import pytest

import jamroom
from jamroom.engine.core.events import Stop
from jamroom.rooms.experiments.diff import Setting, differing_settings, first_difference
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.catalogue import builtin_paths
from jamroom.rooms.roomfile.loader import Options
from tests.foreign import lines, talk
from tests.making import played, scripted


def chat(*script, **policy):
    return played(task="go", agents=scripted(ada=script), policy={"speaker": "round_robin", **policy})


@pytest.mark.parametrize("name", builtin_paths())
def test_a_fork_parts_where_it_was_spoken_to(name):
    original = jamroom.load(name).run()
    tick = original.ticks // 2
    assert first_difference(original, jamroom.load(name).run()) is None
    assert first_difference(original, Fork(parent=original, tick=tick, say="Wait.").open().run()).tick == tick + 1


def test_a_setting_parts_two_runs_only_when_it_bites():
    original = jamroom.load("launch").run()
    harmless, biting = (
        Fork(parent=original, tick=1, options=Options(settings={"max_hops": hops})).open().run() for hops in (50, 2)
    )
    assert first_difference(original, harmless) is None
    assert first_difference(original, biting).tick == 4
    assert differing_settings(original.head.spec, harmless.head.spec) == [Setting("max_hops", 8, 50)]


def test_a_run_that_ends_first_parts_on_the_next_tick():
    short, long = chat("one", "two", max_ticks=1), chat("one", "two", max_ticks=2)
    part = first_difference(short, long)
    assert (part.tick, type(part.a[0]), part.b[0].text) == (2, Stop, "two")
    assert first_difference(long, short).tick == 2


def test_the_same_words_with_another_stop_part_at_the_stop():
    part = first_difference(chat("DONE", max_ticks=1), chat("DONE", stop_on=["DONE"]))
    assert (part.tick, part.a[-1].reason, part.b[-1].reason) == (1, "exhausted", "finished")


def test_settings_are_named_as_set_takes_them():
    other = jamroom.load("launch", seed=2, settings={"agents.bo.role": "cook"}).log.header.room
    settings = differing_settings(jamroom.load("launch").log.header.room, other)
    assert [(setting.key, setting.b) for setting in settings] == [("seed", 2), ("agents.bo.role", "cook")]


def test_the_command_shows_both_sides(cli, launch):
    fork = launch.with_name("fork.jsonl")
    cli("fork", launch, "--at", 4, "--say", "[red]Stop\x1b[2J", "--set", "window=9", "--save", fork)
    status, out, _ = cli("diff", launch, fork)
    rows = [" ".join(row.split()) for row in out.splitlines()]
    assert status == 0 and rows[0] == "The runs are the same up to tick 4 and part at tick 5."
    assert "≠ setting window = 30 │ window = 9" in rows
    assert "≠ tick 5 ada Got it. Works for me. │ operator [red]Stop␛[2J" in rows
    assert "room Launch review · chat · seed 1 │ Launch review · chat · seed 1" in rows

    found = json.loads(cli("diff", launch, fork, "--json")[1])
    assert (found["same"], found["tick"], found["settings"]) == (False, 5, [{"key": "window", "a": 30, "b": 9}])
    assert found["parting"]["b"][0]["author"] == "operator"
    assert found["b"] == json.loads(cli("report", fork, "--json")[1])


def test_a_file_is_the_same_as_itself(cli, launch):
    assert cli("diff", launch, launch)[1].startswith("The runs are the same, through all 45 ticks.")
    assert json.loads(cli("diff", launch, launch, "--json")[1])["same"] is True


def test_a_long_message_is_shown_where_it_differs(cli, tmp_path, launch):
    for name in ("left", "right"):
        (tmp_path / f"{name}.jsonl").write_text(lines(*talk(3), ("ada", "same " * 2000 + f"turn-{name}")))
    out = cli("diff", tmp_path / "left.jsonl", tmp_path / "right.jsonl")[1]
    assert "part at tick 3" in out and "turn-left" in out and "turn-right" in out
    assert cli("diff", tmp_path / "left.jsonl", launch)[1].startswith("The runs part at tick 0.")


def test_runs_that_part_unseen_also_show_their_first_different_words(cli, tmp_path):
    for seed in (1, 2):
        cli("run", "hive", "--seed", seed, "--save", tmp_path / str(seed))
    one, two = (jamroom.open_transcript(tmp_path / seed).messages for seed in "12")
    first = next(ours for ours, theirs in zip(one, two, strict=False) if ours != theirs)
    out = cli("diff", tmp_path / "1", tmp_path / "2")[1]
    assert out.startswith(f"The runs part at tick 0. The messages first differ at tick {first.tick}.")
    assert "dealt: seed 2" in out and first.text[:20] in out
