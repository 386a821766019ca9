"""The twelve built-in rooms: each gives its outcome from its settings alone."""

import tomllib

import pytest

import jamroom
from jamroom.engine.protocols.crew.bench_rules import CrewBenchRules
from jamroom.engine.protocols.crew.spec import CrewPolicy
from jamroom.rooms.roomfile.catalogue import builtin_paths
from tests.making import kinds

SEEDS = range(1, 31)


def saying(log, words):
    return [message for message in log.messages if message.kind == "message" and words in message.text]


def writers(log):
    return [(message.author, message.tool.builds) for message in log.messages if message.tool and message.tool.builds]


def everyone(messages):
    return len({message.author for message in messages}) == 3


def nothing_built(log, result):
    return result["built"] == 0


def runs_on(log, result):
    return result["built"] == 3 and log.head.stop.reason == "exhausted"


def one_part_each(log, result):
    return result["delivered"] and len(writers(log)) == len(dict(writers(log))) == 3


OUTCOMES = {
    "crew": (set(), lambda log, r: one_part_each(log, r) and 25 <= len(log.messages) <= 36),
    "crew-recovery": (set(), lambda log, r: r["delivered"] and r["errors"] > 0),
    "crew-emergence": ({"echo"}, lambda log, r: nothing_built(log, r) and everyone(saying(log, "data model"))),
    "crew-whole-claims": ({"claim_loop"}, lambda log, r: everyone(saying(log, "!claim all"))),
    "crew-vague-claims": ({"claim_loop", "duplicate_work"}, lambda log, r: r["duplicates"] >= 3),
    "crew-phases": ({"tool_errors"}, lambda log, r: nothing_built(log, r) and everyone(saying(log, "!ready"))),
    "crew-perfect-spec": ({"endless_deliberation"}, nothing_built),
    "crew-distracted": ({"loop"}, lambda log, r: nothing_built(log, r) and everyone(saying(log, ".harness/"))),
    "crew-build-first": ({"no_stop"}, runs_on),
    "crew-ceremony": ({"claim_loop"}, nothing_built),
    "crew-blind-spot": ({"no_stop"}, lambda log, r: runs_on(log, r) and r["duplicates"] > 6),
    "crew-anarchy": ({"duplicate_work"}, lambda log, r: r["conflicts"] > 0 and len(log.messages) >= 50),
}


def results(room, **settings):
    return [jamroom.load(room, seed=seed, settings=settings).run().summary for seed in range(1, 6)]


@pytest.mark.parametrize("room", OUTCOMES)
def test_a_room_gives_its_outcome_and_its_findings(room):
    expected, outcome = OUTCOMES[room]
    hits = 0
    for seed in SEEDS:
        log = jamroom.load(room, seed=seed).run()
        found = kinds(log)
        hits += bool(outcome(log, log.summary.result)) and (found >= expected if expected else not found)
    assert hits >= (24 if expected else 27)


def test_the_rooms_differ_in_policy_alone():
    paths = {name: path for name, path in builtin_paths().items() if name.startswith("crew")}
    assert paths.keys() == OUTCOMES.keys()
    specs = [jamroom.load(name).log.header.room for name in paths]
    assert len({repr((spec.task, spec.agents, spec.seed, spec.cues)) for spec in specs}) == 1
    assert len({repr(spec.policy) for spec in specs}) == 12


def test_the_crew_room_shows_every_crew_key_at_its_default():
    assert jamroom.load("crew").log.header.room.policy == CrewPolicy()
    shown = tomllib.loads(builtin_paths()["crew"].read_text(encoding="utf-8"))["policy"]
    assert shown.keys() == CrewPolicy.__annotations__.keys()


@pytest.mark.parametrize("room", OUTCOMES)
def test_a_copy_under_another_name_behaves_the_same(room, tmp_path):
    copy = tmp_path / "picnic.toml"
    copy.write_bytes(builtin_paths()[room].read_bytes())
    renamed = jamroom.load(copy, settings={"name": "Picnic", "about": ""}).run()
    original = jamroom.load(room).run()
    assert (renamed.events, renamed.findings) == (original.events, original.findings)


@pytest.mark.parametrize(
    ("room", "settings"),
    [
        ("crew-emergence", {"assign": True, "completion": True}),
        ("crew-whole-claims", {"tie_break": "first_wins"}),
        ("crew-vague-claims", {"tie_break": "first_wins"}),
        ("crew-phases", {"folders_exist": True}),
        ("crew-perfect-spec", {"action_bias": 0.2}),
        ("crew-distracted", {"workspace": "never"}),
        ("crew-build-first", {"completion": True, "drive": 0.5}),
        ("crew-ceremony", {"tie_break": "first_wins", "drive": 0.5}),
        ("crew-ceremony", {"drive": 0}),
        ("crew-blind-spot", {"completion": True}),
    ],
)
def test_removing_the_cause_delivers(room, settings):
    assert all(summary.result["delivered"] for summary in results(room, max_ticks=100, **settings))


@pytest.mark.parametrize("change", [{"workspace": "live"}, {"workspace": "never"}, {"announce_writes": True}])
def test_the_blind_spot_is_the_frozen_listing(change):
    for summary in results("crew-blind-spot", **change):
        assert summary.stop.reason in ("idle", "finished")
        assert (summary.result["built"], summary.result["duplicates"]) == (3, 0)
        assert not summary.findings


@pytest.mark.parametrize("change", [{"workspace": "live"}, {"serialize": True}, {"assign": True}])
def test_races_come_from_lag_and_shared_parts(change):
    assert all(s.result["built"] == 3 and not s.result["duplicates"] for s in results("crew-anarchy", **change))


@pytest.mark.parametrize("change", [{"drive": 0}, {"redundancy_cost": 1}])
def test_it_is_drives_that_keep_a_finished_crew_going(change):
    assert all(s.stop.reason != "exhausted" and s.result["built"] == 3 for s in results("crew-build-first", **change))


def test_a_bench_tells_stopping_from_delivering():
    scores = [
        CrewBenchRules().score(jamroom.load(room).run().summary) for room in ("crew", "crew-phases", "crew-anarchy")
    ]
    assert [(score.decided, score.correct) for score in scores] == [(True, True), (True, False), (False, False)]
    assert scores[1].measures["errors"] == 12
