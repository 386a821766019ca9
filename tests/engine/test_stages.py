"""A room in stages: one log, in which each stage is played by its own protocol."""

import json

import pytest

import jamroom
from jamroom.engine.core.events import Floor, StageOpened
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.loader import Options
from tests.making import floors, opened, played, scripted

AGENTS = [{"id": who} for who in ("ada", "bo", "cy")]
IDEAS = {"name": "Ideas", "protocol": "riff", "policy": {"rounds": 2}}
DECIDE = {"name": "Decide", "protocol": "hive"}
BUILD = {"name": "Build", "protocol": "crew", "task": "Build {decision}."}


def stages_of(log):
    return {stage["name"]: stage for stage in log.summary.result["stages"]}


def opening_of(log, name):
    return next(message for message in log.messages if message.tick == stages_of(log)[name]["ticks"][0])


def test_the_studio_builds_the_pitch_that_won_the_vote():
    log = jamroom.load("studio").run()
    stages = stages_of(log)
    assert [(s["protocol"], s["stop"]["reason"]) for s in stages.values()] == [
        ("riff", "finished"), ("hive", "converged"), ("crew", "finished"),
    ]  # fmt: skip
    options = dict(line.split(": ") for line in opening_of(log, "Decide").text.splitlines()[1:])
    pitched = " ".join(m.text.lower() for m in log.messages if m.tick <= stages["Ideas"]["ticks"][1])
    assert len(options) == 4 and all(pitch in pitched for pitch in options.values())
    assert options["#" + stages["Decide"]["result"]["decision"]] in opening_of(log, "Build").text
    assert options["#" + stages["Decide"]["result"]["truth"]] in stages["Ideas"]["result"]["best_riff"]["text"].lower()
    assert stages["Build"]["result"]["delivered"] and not log.findings


def test_one_who_sits_out_reads_along_and_has_no_turn():
    log = jamroom.load("studio").run()
    first = stages_of(log)["Build"]["ticks"][0]
    assert {floor.agent for floor in floors(log) if floor.tick > first} == {"ada", "bo", "cy"}
    assert "!despawn" in log.view("dev")[-1].text


@pytest.mark.parametrize("protocol", ["chat", "jam", "hive", "riff", "crew"])
def test_a_room_with_no_stages_is_a_room_with_one(protocol):
    room = {"task": "Go.", "agents": AGENTS, "protocol": protocol, "policy": {"max_ticks": 80}}
    plain, staged = played(**room), played(**room, stages=[{"name": protocol.title()}])
    assert (plain.events, plain.summary.result) == (staged.events, staged.summary.result)


def test_ticks_cap_a_stage_and_the_room_goes_on():
    talk = {"name": "Talk", "policy": {"speaker": "round_robin"}, "ticks": 4}
    stages = stages_of(played(task="Go.", agents=AGENTS, stages=[talk, DECIDE]))
    assert (stages["Talk"]["ticks"], stages["Talk"]["stop"]["reason"]) == ([0, 4], "exhausted")
    assert stages["Decide"]["ticks"][0] == 5


@pytest.mark.parametrize(
    ("stages", "reason", "words"),
    [
        ([IDEAS | {"ticks": 1}, DECIDE], "exhausted", "Decide needs two or more pitches, which Ideas did not give"),
        ([IDEAS, DECIDE | {"ticks": 2}, BUILD], "exhausted", "Build needs a decision, which Decide did not give"),
        ([IDEAS | {"policy": {"rounds": 1}, "members": ["ada"]}, DECIDE], "failed", "two or more pitches"),
    ],
)
def test_a_stage_that_does_not_give_what_the_next_needs_stops_the_room(stages, reason, words):
    log = played(task="Go.", agents=AGENTS, stages=stages)
    assert log.head.stop.reason == reason and words in log.head.stop.detail
    assert len(stages_of(log)) == len(stages) - 1


def test_a_blind_round_then_open_talk_then_a_vote():
    views = []
    stages = [
        {"name": "Blind", "policy": {"speaker": "blind"}},
        {"name": "Talk", "policy": {"speaker": "round_robin"}, "ticks": 3},
        {"name": "Vote", "protocol": "hive"},
    ]
    agents = [*scripted(ada=["Paint it red."], bo=["Leave it bare."]), {"id": "cy"}]
    seats = {"cy": lambda turn: views.append([m.author for m in turn.view]) or "Tile it over."}
    log = opened(seats, task="The wall?", agents=agents, stages=stages).run()
    assert views[0] == ["operator"] and views[1][:4] == ["operator", "ada", "bo", "cy"]
    assert "#paint-red: Paint it red." in opening_of(log, "Vote").text


def test_a_question_is_carried_through_the_stages():
    blind = {"policy": {"speaker": "blind"}}
    stages = [{"name": "First", **blind}, {"name": "Talk"}, {"name": "Last", **blind}]
    log = jamroom.load("incident", settings={"stages": stages, "cues": []}).run()
    assert log.summary.result["decision"] == stages_of(log)["Last"]["result"]["decision"] is not None
    assert not [message for message in log.messages if "@operator" in message.text]


def test_a_setting_reaches_one_stage_or_every_stage_that_has_the_key():
    def policies(**settings):
        return [stage.policy for stage in jamroom.load("studio", settings=settings).log.header.room.stages]

    assert [policy["window"] for policy in policies(window=7)] == [7, 7, 7]
    assert [policy["window"] for policy in policies(**{"stages.Build.policy.window": 7})] == [30, 0, 7]
    assert [policy.get("blind") for policy in policies(blind=False)] == [None, False, None]


def test_a_fork_changes_a_later_stage(tmp_path):
    log = jamroom.load("studio").run()
    fork = Fork(parent=log, tick=5, options=Options(settings={"stages.Decide.policy.blind": False})).open()
    fork.save(tmp_path / "fork.jsonl")
    captions = [event.caption() for event in fork.run().events]
    assert "changed: stages.Decide.policy.blind=false" in captions and "the blind is lifted" not in captions
    assert jamroom.open_transcript(tmp_path / "fork.jsonl").events == fork.log.events


def test_a_line_forked_in_as_a_stage_ends_belongs_to_that_stage():
    log = jamroom.load("studio").run()
    last = stages_of(log)["Ideas"]["ticks"][1]
    events = Fork(parent=log, tick=last, say="One more thing.").open().run().events
    assert next(type(event) for event in events if event.tick == last + 1) is Floor
    assert next(event.tick for event in events if type(event) is StageOpened) == last + 2


@pytest.mark.parametrize(
    ("room", "settings", "words"),
    [
        ("jam", {"protocol": "hive"}, "cannot change the protocol: its log was played by the rules of jam"),
        ("studio", {"stages.Build.protocol": "chat"}, "cannot change the protocol"),
        ("studio", {"stages.Ideas.members": ["ada"]}, "Ideas has opened by tick 3"),
        ("studio", {"stages.Build.name": "Make"}, "rename a stage"),
    ],
)
def test_a_fork_is_refused_for_its_real_cause(room, settings, words):
    with pytest.raises(jamroom.BadInput, match=words):
        Fork(parent=jamroom.load(room).run(), tick=3, options=Options(settings=settings)).spec()


def test_a_fork_cannot_change_what_is_over():
    log = jamroom.load("studio").run()
    for key, words in (
        ("stages.Ideas.rounds", "Ideas has ended by tick 40"),
        ("stages.Build.ticks", "over a cap of 2"),
    ):
        with pytest.raises(jamroom.BadInput, match=words):
            Fork(parent=log, tick=40, options=Options(settings={key: 2})).spec()


def test_a_line_forked_in_at_the_last_stages_cap_is_said():
    log = jamroom.load("studio", settings={"stages.Build.ticks": 10}).run()
    assert "Finish." in [m.text for m in Fork(parent=log, tick=log.ticks, say="Finish.").open().run().messages]


def test_a_stage_is_named_in_a_setting_and_in_its_error():
    with pytest.raises(jamroom.BadInput, match="with parts=2, in the stage Ideas: expected a table"):
        jamroom.load("studio", settings={"parts": 2})
    room = jamroom.load("launch", settings={"stages": [{"name": "v1.0"}], "stages.v1.0.max_hops": 2})
    assert room.log.head.stage_spec.policy.max_hops == 2


def test_a_sweep_varies_a_key_of_one_stage(cli):
    status, out, _ = cli("sweep", "studio", "--vary", "stages.Build.ticks=5,80", "--rooms", 4, "--json")
    built = [point["arms"]["room"]["measures"]["Build_ok"] for point in json.loads(out)["points"]]
    assert status == 0 and built[0] == 0 < built[1]


ROOM = """task = "Go."
[[stages]]
name = "Ideas"
protocol = "riff"
policy = { rounds = 4 }
[[stages]]
name = "Build"
protocol = "crew"
task = "Build {decision}."
members = ["ada", "bo"]
[[agents]]
id = "ada"
identity = "zealot"
[[agents]]
id = "bo"
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ROOM, "stages = []", "line 1, stages: there are no stages. Add [[stages]]"),
        ('"Build"', '"ideas"', 'line 7, stages[1].name: the name "ideas" is taken by stages[0]. Choose another.'),
        ("{decision}", "{decison}", 'line 9, stages[1].task: unknown placeholder "{decison}". Did you mean'),
        ('"riff"\npolicy = { rounds = 4 }', '"jam"', "no earlier stage gives {decision}. Put a riff or a hive"),
        ("rounds", "quorum", 'line 5, stages[0].policy.quorum: "quorum" is a key of hive, and this is a riff stage'),
        ("rounds", "max_ticks", "is for the whole room. It belongs under [policy]"),
        ("rounds", "ticks", "It belongs in the stage itself"),
        ("policy = { rounds = 4 }", "rounds = 4", "Write policy = { rounds"),
        ('"ada", "bo"', '"bob"', 'line 10, stages[1].members: unknown agent "bob". Did you mean "bo"?'),
        ('"crew"', '"chat"', 'line 13, agents[0].identity: "identity" is a key of crew, which no stage plays'),
        ('"zealot"', '"zelot"', 'line 13, agents[0].identity: unknown value "zelot"'),
    ],
)
def test_bad_input_gets_the_place_and_the_mend(old, new, message, cli, tmp_path):
    (tmp_path / "room.toml").write_text(ROOM.replace(old, new))
    status, _, err = cli("check", tmp_path / "room.toml")
    assert status == 2 and message in err and err.count("\n") == 1
