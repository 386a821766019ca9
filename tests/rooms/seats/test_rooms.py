"""Live seats in every protocol, and in forks and benches."""

import json
import re
import threading

import pytest

import jamroom
from jamroom.engine.core.events import Floor
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.rooms.roomfile.loader import Options, read_room
from tests.rooms.seats.making import calls, room_file, said, seated
from tests.rooms.seats.server import refuses, says

SHOWCASE = {"chat": "launch"}


def run(cli, tmp_path, *arguments):
    status, _, err = cli(*arguments, "--json", "--save", tmp_path / "out.jsonl", "--force")
    assert (status, err) == (0, "")
    return jamroom.open_transcript(tmp_path / "out.jsonl")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_prompt_holds_the_view_and_no_other_message(cli, server, tmp_path, protocol):
    server.will(lambda call: f"token{len(server.calls)}x approve")
    log = run(cli, tmp_path, "run", SHOWCASE.get(protocol, protocol), *server.flags, "--ticks", 9)
    turns = [call for call in calls(log) if call.purpose == "turn"]
    assert len(turns) > 2
    assert len(calls(log)) == len(server.calls)
    for call in turns:
        visible = " ".join(log.messages[seq].text for seq in log.view_on_turn(call.seat, call.tick).visible)
        assert set(re.findall(r"token\d+x", str(call.prompt))) == set(re.findall(r"token\d+x", visible))
    for call in (call for call in log.calls if call.exchange.purpose == "turn"):
        quoted = " ".join(span.text for span in call.spans if span.source is not None)
        assert set(re.findall(r"token\d+x", quoted)) == set(re.findall(r"token\d+x", str(call.exchange.prompt)))
    assert len(log.calls) == len(server.calls)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_room_makes_more_calls_than_a_bench_would_warn_of(protocol):
    name = SHOWCASE.get(protocol, protocol)
    ids, asked = [agent.id for agent in jamroom.load(name).log.header.room.agents], []

    def ping_on(turn):
        asked.append(turn)
        return f"@{ids[ids.index(turn.agent) - 1]} idea {len(asked)}?"

    jamroom.load(name, agents=dict.fromkeys(ids, ping_on)).run()
    spec = read_room(name).header(Options(model="any")).room
    assert len(asked) <= spec.most_calls() <= 3 * len(asked)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_dead_server_fails_every_protocol(cli, server, protocol):
    server.will(refuses(401))
    status, out, err = cli("run", SHOWCASE.get(protocol, protocol), *server.flags, "--json")
    assert (status, json.loads(out)["stop"]["reason"]) == (1, "failed")
    assert "401" in err
    assert len(server.calls) <= 6


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_python_seat_is_handed_the_turn_of_every_protocol(tmp_path, protocol):
    (tmp_path / "agents.py").write_text(
        "def reply(turn): return f'{len(turn.briefing)} {len(turn.rules)} {turn.reason}'"
    )
    agents = {"id": "bo", "python": "agents.py:reply"}, {"id": "cy"}, {"id": "di"}
    log = seated(*agents, protocol=protocol, policy={"max_ticks": 12}, folder=tmp_path).run()
    assert calls(log)
    assert all(re.fullmatch(r"[1-9]\d+ [1-9]\d+ \w+", call.reply) for call in calls(log))


def first_move(call):
    """A model that does as it is told: it backs what is on the floor, or else makes the first move on offer."""
    speaker = re.search(r"You are @(\w+)", call.text)[1]
    offered = re.findall(r"^!\w+.*", call.body["messages"][-1]["content"], re.MULTILINE)
    return f"{speaker}: {offered[0]} secret-of-{speaker}"


def test_models_that_follow_the_rules_bring_a_hive_to_a_decision_and_a_blind_round_is_blind(cli, server, tmp_path):
    server.will(first_move)
    log = run(cli, tmp_path, "run", "hive", *server.flags)
    assert log.summary.stop.reason == "converged"
    blind, seeing = server.calls[:5], server.calls[5]
    assert not any("secret-of" in json.dumps(call.body) for call in blind)
    assert len(set(re.findall(r"secret-of-\w+", seeing.text))) == 5


def test_a_model_votes_in_a_jam_beside_simulated_voices(server):
    server.will(lambda call: "bo: **Reject.**" if "Vote with one word" in call.text else "Too risky.")
    voices = server.seat(weight=5), {"id": "cy", "role": "builder"}
    log = seated(*voices, protocol="jam", policy={"max_ticks": 3}).run()
    assert log.summary.result["decisions"] == [-1] * 3
    assert "Too risky." in said(log)


def test_a_model_builds_in_a_crew(server):
    server.will(says("!build /users /posts /comments"), says("!despawn"))
    result = seated(server.seat(), protocol="crew").run().summary.result
    assert (result["built"], result["delivered"]) == (3, True)


@pytest.mark.parametrize(
    ("answer", "speaker"), [(says("<think>ada?</think> 'Cy'."), "cy"), (says("Whoever."), "ada"), (refuses(401), "ada")]
)
def test_a_model_selects_for_a_desk(server, answer, speaker):
    server.will(answer)
    selector = {"model": "tiny", "base_url": server.url}
    desks = [{"id": "ops", "members": ["ada", "cy"], "responder": "auto", "selector": selector}]
    agents = {"id": "ada", "brief": "Private."}, {"id": "cy", "role": "alerts"}
    log = seated(*agents, task="", desks=desks, cues=[{"desk": "ops", "text": "Who is on call?"}]).run()
    assert next(e.agent for e in log.events if type(e) is Floor and e.reason == "desk") == speaker
    (request,) = server.calls
    assert ("Who is on call?" in request.text, "cy: alerts" in request.text, "Private." in request.text) == (1, 1, 0)


def test_a_model_judges_riffs(server):
    server.will(lambda call: "bo: strong" if "kites" in call.text else "Weak.")
    riffers = {"id": "bo", "script": ["Sell kites."]}, {"id": "cy", "script": ["Sell rocks."]}
    judge = {"model": "tiny", "base_url": server.url}
    summary = seated(*riffers, protocol="riff", judge=judge, policy={"rounds": 1}).run().summary
    best = summary.result["best_riff"]
    assert (best["text"], best["quality"], summary.usage["judge"].calls) == ("Sell kites.", "strong", 2)


def test_a_fork_of_an_imported_transcript_goes_on_with_models(cli, server, tmp_path):
    records = [("user", "Plan it."), ("Planner", "Step one."), ("Code Reviewer", "Looks odd."), ("Planner", "Later.")]
    theirs = [{"role": "user" if who == "user" else "assistant", "name": who, "content": text} for who, text in records]
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    server.will(says("Planner: Mended.\nCode Reviewer: Good."), says("Approved."))
    log = run(cli, tmp_path, "fork", tmp_path / "theirs.json", "--at", 2, "--ticks", 4, *server.flags)
    assert [(m.author, m.text) for m in log.messages[3:]] == [("Planner", "Mended."), ("Code Reviewer", "Approved.")]
    assert "[2] Code Reviewer: Looks odd." in server.calls[0].text
    assert "Later." not in server.calls[0].text


def test_a_fork_of_a_failed_room_starts_afresh_and_asks_nothing_twice(cli, server, tmp_path):
    server.will(says("Kept."), *[refuses(401)] * 3, says("Mended."))
    room = room_file(tmp_path, {"id": "bo"}, top='task = "Well?"\npolicy = {speaker = "round_robin", max_ticks = 5}')
    assert cli("run", room, *server.flags, "--save", tmp_path / "failed.jsonl")[0] == 1
    assert said(run(cli, tmp_path, "fork", tmp_path / "failed.jsonl", "--at", 4, "--trust")) == ["Kept.", "Mended."]
    assert len(server.calls) == 5


def test_one_failure_is_told_though_the_room_ran(cli, server, tmp_path):
    server.will(refuses(401))
    status, _, err = cli("run", room_file(tmp_path, {"id": "bo"}), *server.flags, "--json")
    assert (status, err) == (0, "jamroom: 1 call failed. The last was to bo: the server answered 401: no\n")


def test_a_live_bench_says_what_it_may_cost_and_keeps_to_its_jobs(cli, server, tmp_path):
    pair, lock, waiting, most = threading.Barrier(2), threading.Lock(), set(), []

    def in_pairs(call):
        with lock:
            waiting.add(call)
            most.append(len(waiting))
        pair.wait(20)
        with lock:
            waiting.remove(call)
        return "Yes."

    server.will(in_pairs)
    room = room_file(tmp_path, server.seat(), top='task = "Well?"\npolicy = {speaker = "round_robin", max_ticks = 2}')
    assert (cli("bench", room, "--rooms", 6)[0], server.calls) == (2, [])
    status, out, err = cli("bench", room, "--rooms", 6, "--jobs", 2, "--trust", "--json")
    (arm,) = json.loads(out)["arms"].values()
    assert (status, arm["stops"]["exhausted"], len(server.calls), max(most)) == (0, 6, 12, 2)
    assert int(re.search(r"up to (\d+) calls", err)[1]) == 12
