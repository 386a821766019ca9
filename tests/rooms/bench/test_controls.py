import json
import re
import shlex
from collections import Counter

import pytest

import jamroom

AGENTS = ("ada", "lee", "mia", "omar", "sam", "priya")


def test_a_model_plays_the_controls_too(cli, server):
    server.will(lambda call: "I back disk full." if "99%" in call.text and "writes" in call.text else "I back dns.")
    arms = ("--arm", "alone", "--arm", "vote", "--arm", "informed")
    status, out, err = cli("bench", "incident", "--rooms", 2, *arms, *server.flags, "--json")
    arms = json.loads(out)["arms"]
    assert {name: arm["correct"] for name, arm in arms.items()} == {"alone": 0, "vote": 0, "informed": 100}
    assert (status, len(server.calls)) == (0, 16) and "up to 16 calls" in err
    assert not any("I back" in call.text for call in server.calls)
    reopened = json.loads(cli("report", *shlex.split(arms["vote"]["watch"])[2:], "--json")[1])
    assert (reopened["result"]["decision"], reopened["turns"]) == ("dns", 6)


def test_a_control_whose_calls_all_fail_is_a_failure(cli):
    seat = 'agents.ada.command=["false"]'
    status, _, err = cli("bench", "hive", "--rooms", 1, "--arm", "ladder", "--set", seat, "--trust")
    assert status == 1 and "no call was answered in ladder" in err


def test_a_played_vote_goes_to_the_plurality():
    votes = dict(zip(AGENTS, ["disk full"] * 3 + ["dns"] * 2 + ["bad deploy"], strict=True))
    agents = dict.fromkeys(AGENTS, lambda turn: f"I back {votes[turn.agent]}.")
    arms = jamroom.bench("incident", rooms=20, arms=["alone", "vote"], agents=agents).arms
    assert arms["vote"].correct == 100 and 0 < arms["alone"].correct < 100


def test_a_model_plays_a_hives_controls_from_the_same_readings(cli, server):
    def highest(call):
        totals = Counter()
        for topic, score in re.findall(r"(mongo|postgres|sqlite|dynamo) (-?\d+)", call.text):
            totals[topic] += int(score)
        return f"Answer: {max(totals, key=totals.get)}"

    server.will(highest)
    bench = ("bench", "hive", "--rooms", 8, "--arm", "ladder", "--arm", "pooled", "--arm", "vote", "--json")
    played, formulas = (json.loads(cli(*bench, *flags)[1])["arms"] for flags in (server.flags, ()))
    assert len(server.calls) == 8 * (1 + 1 + 5)
    assert played["ladder"]["correct"] == formulas["ladder"]["correct"] < 100
    assert played["pooled"]["correct"] == formulas["pooled"]["correct"]


@pytest.mark.parametrize("room", ["incident", "launch", "hive-cascade"])
def test_the_row_called_room_is_an_arm(room):
    alone, among = (jamroom.bench(room, rooms=3, arms=arms).arms for arms in (["room"], []))
    assert list(alone) == ["room"] and alone["room"].means() == among["room"].means()
