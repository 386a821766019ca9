import csv
import json
import shlex
from statistics import mean, stdev

import numpy as np
import pytest

import jamroom
from jamroom.rooms.experiments.bench.totals import Sums


def printed(cli, *arguments):
    status, out, err = cli(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_a_hive_bench_has_every_arm_and_its_controls(cli):
    bench = printed(cli, "bench", "hive", "--rooms", 300)
    assert (bench["rooms"], bench["baseline"]) == (300, "vote")
    assert {name: arm["engine"] for name, arm in bench["arms"].items()} == {
        "ladder": "formula", "vote": "formula", "pooled": "formula",
        "hive": "batch", "hive+": "batch", "hive+pool": "batch",
    }  # fmt: skip
    for arm in bench["arms"].values():
        assert sum(arm["stops"].values()) == 300 and arm["rooms_per_s"] > 0
        assert arm["intervals"]["correct"][0] < arm["correct"] < arm["intervals"]["correct"][1]
        assert (arm["watch"] is None) == (arm["engine"] == "formula")


def test_room_i_is_the_room_of_seed_plus_i_and_its_command_opens_it(cli):
    arm = printed(cli, "bench", "hive", "--rooms", 25, "--seed", 100, "--arm", "hive", "--set", "noise=120")["arms"][
        "hive"
    ]
    logs = {
        seed: jamroom.load("hive", seed=seed, arm="hive", settings={"noise": 120}).run() for seed in range(100, 125)
    }
    wrong = [seed for seed, log in logs.items() if not log.summary.result["correct"]]
    assert (arm["wrong"], arm["wrong_seeds"]) == (len(wrong), wrong[:10])
    reopened = printed(cli, "run", *shlex.split(arm["watch"])[2:])
    assert reopened["result"] == logs[wrong[0]].summary.result


def test_differences_are_paired():
    bench = jamroom.bench("hive", rooms=40, arms=["hive", "hive+pool"])
    turns = {
        arm: [jamroom.load("hive", seed=bench.seed + i, arm=arm).run().summary.turns for i in range(40)]
        for arm in bench.arms
    }
    gaps = [pool - plain for plain, pool in zip(*turns.values(), strict=True)]
    reach = 2.0227 * stdev(gaps) / 40**0.5
    difference = bench.arms["hive+pool"].differences["turns"]
    assert difference.interval == pytest.approx((mean(gaps) - reach, mean(gaps) + reach), abs=1e-3)


def test_intervals_match_their_textbook_values():
    assert Sums.of(np.arange(10) < 8).wilson_interval() == pytest.approx((49.02, 94.33), abs=0.01)
    assert Sums.of(np.ones(10, bool)).wilson_interval() == pytest.approx((72.25, 100), abs=0.01)
    assert Sums.of(np.arange(6)).student_interval() == pytest.approx((0.537, 4.463), abs=0.01)
    assert Sums.of(np.arange(1)).student_interval() is None


@pytest.mark.parametrize("room", ["launch", "jam-duo"])
def test_a_room_with_no_controls_has_one_arm(cli, room):
    (arm,) = printed(cli, "bench", room, "--rooms", 2)["arms"].values()
    assert (arm["correct"], arm["decided"]) == (None, 100)


def test_a_room_unlike_every_arm_runs_beside_them():
    arms = jamroom.bench("hive-cascade", rooms=2000).arms
    assert arms["room"].correct < arms["hive+"].correct - 15


def test_the_crew_rooms_are_each_others_arms():
    arms = jamroom.bench("crew", rooms=1).arms
    assert len(arms) == 12
    assert arms["crew-anarchy"].turns == jamroom.load("crew", arm="crew-anarchy").run().summary.turns


def test_settings_beyond_the_kernel_fall_back_with_a_notice(cli):
    status, out, err = cli("bench", "hive", "--rooms", 5, "--arm", "hive+", "--set", "quorum_window=4", "--json")
    assert (status, json.loads(out)["arms"]["hive+"]["engine"]) == (0, "tick")
    assert "quorum_window" in err and "tick engine" in err


def test_a_function_takes_a_seat_in_every_room():
    arm = jamroom.bench("hive", rooms=6, arms="hive+", settings={"quorum": 5}, agents={"bo": lambda turn: "No."}).arms[
        "hive+"
    ]
    assert (arm.decided, arm.stops) == (0, {"exhausted": 6})


def test_a_sweep_runs_a_grid_and_writes_csv(cli, tmp_path):
    path = tmp_path / "grid.csv"
    sweep = printed(
        cli, "sweep", "hive", "--vary", "size=3,8", "--vary", "blind=true,false", "--rooms", 500, "--csv", path
    )
    assert [point["settings"] for point in sweep["points"]] == [
        {"size": s, "blind": b} for s in (3, 8) for b in (True, False)
    ]
    alone = jamroom.bench("hive", rooms=500, arms=["hive+"], settings={"size": 8}).arms["hive+"]
    rows = list(csv.DictReader(path.open(newline="")))
    assert sweep["points"][2]["arms"]["room"]["correct"] == alone.correct == float(rows[2]["correct"])
    assert cli("sweep", "hive", "--vary", "size=3", "--csv", path)[0] == 2


def test_swept_text_stays_text_in_csv_and_in_commands(cli, tmp_path):
    values = 'task==SUM(A1),"a, b; $(c)"'
    sweep = printed(cli, "sweep", "hive", "--vary", values, "--rooms", 50, "--csv", tmp_path / "t.csv")
    assert [point["settings"]["task"] for point in sweep["points"]] == ["=SUM(A1)", "a, b; $(c)"]
    assert next(csv.DictReader((tmp_path / "t.csv").open(newline="")))["task"] == "'=SUM(A1)"
    assert 'task="a, b; $(c)"' in shlex.split(sweep["points"][1]["arms"]["room"]["watch"])


def test_the_report_has_a_table_a_chart_and_commands(cli):
    out = cli("bench", "hive", "--rooms", 2000)[1]
    assert all(
        part in out for part in ("correct %", "━━", "▲ +", "baseline", "deadlocked", "jamroom watch hive --arm hive ")
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("bench hive --set quorum=0", "quorum=0"), ("bench hive --set quorum=6", "quorum of 6"),
        ("bench hive --arm hive++", 'Did you mean "hive+"'), ("bench hive --rooms 0", "--rooms"),
        ("bench hive --jobs 0", "--jobs"), ("bench hive --engine gpu", '"gpu"'), ("bench launch --arm x", "have none"),
        ("bench hive --against nobody", "nobody"), ("bench hive --set options=1", "nothing to decide"),
        ("bench hive --set options=0 --arm vote", '"vote"'), ("bench hive --set agents.bo.human=true", "human"),
        ("sweep hive --vary quorum=3,9", "quorum=9"), ("sweep hive --vary qorum=3", 'Did you mean "quorum"'),
        ("sweep hive --vary quorum=", "give it values"), ("sweep hive --vary seed=1,2", "same seeds"),
        ("run hive --set options=0 --arm vote", "nothing to work from"),
        (f"bench hive --seed {2**63 - 2}", "largest"),
    ],
)  # fmt: skip
def test_nonsense_is_refused_by_name(cli, arguments, named):
    status, out, err = cli(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err
