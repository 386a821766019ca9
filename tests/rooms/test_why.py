"""`jamroom why` on rooms, and the forks that deliver or withhold a message."""

import json
import shlex

import pytest

import jamroom
from jamroom.rooms.experiments.fork import Fork
from tests.recording.model import Model


@pytest.fixture
def saved(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(room, *flags):
        assert cli("run", room, "--save", "run.jsonl", "--force", *flags)[0] == 0
        return "run.jsonl"

    return saved


def test_the_incident_is_mended_by_priyas_line_and_the_printed_fork_shows_it(cli, saved):
    status, out, _ = cli("why", saved("incident"))
    assert status == 0 and "given tick 4 · priya" in out and "sam  " not in out
    _, *arguments = shlex.split(out.partition("To see it:")[2].replace("--watch", "--json"))
    assert json.loads(cli(*arguments)[1])["result"]["correct"] is True


@pytest.mark.parametrize(
    ("room", "verdict", "changes"), [("hive-cascade", "found", [("withhold", "planner")]), ("hive-hidden", "none", [])]
)
def test_a_hive(room, verdict, changes):
    answer = jamroom.why(jamroom.load(room).run())
    assert answer.verdict == verdict
    assert [(each.do, each.author) for each in (answer.cause.changes if answer.cause else ())] == changes


def test_a_room_that_is_usually_right_is_put_down_to_chance():
    assert jamroom.why(jamroom.load("incident", settings={"report_back": True}).run()).verdict == "chance"


def test_the_limit_ends_a_search_with_no_claim(cli, saved):
    answer = json.loads(cli("why", saved("incident"), "--max-calls", 45, "--json")[1])
    assert (answer["verdict"], answer["cause"], answer["calls"]) == ("budget", None, 45)


def test_ctrl_c_gives_what_was_learnt():
    def check(log):
        if len(trials) == 5:
            raise KeyboardInterrupt
        trials.append(log)

    trials = []
    answer = jamroom.why(jamroom.load("incident").run(), check=check)
    assert (answer.verdict, answer.stopped, answer.control.runs, answer.cause) == ("budget", "interrupted", 5, None)


def test_a_fork_delivers_and_withholds_for_one_agent(cli, saved):
    flags = "--at", 8, "--deliver", 4, "--withhold", 8, "--to", "ada", "--save", "fork.jsonl"
    assert cli("fork", saved("incident"), *flags)[0] == 0
    log = jamroom.open_transcript("fork.jsonl")
    assert [[each.seq for each in log.view(who, 8)] for who in ("ada", "omar")] == [[0, 4], [0, 8]]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("fork --at 2 --deliver 4", "after the fork"),
        ("fork --at 4 --deliver 99", "no message 99"),
        ("fork --at 4 --deliver 4 --withhold 4", "both"),
        ("fork --at 4 --deliver 4 --to nobody", "nobody"),
        ("fork --at 4 --to ada", "--to needs"),
        ("why --check nothing.py:good", "no file"),
        ("why --max-calls 0", "1 or more"),
    ],
)
def test_bad_input(cli, saved, command, said):
    name, *flags = command.split()
    status, _, err = cli(name, saved("incident"), *flags)
    assert status == 2 and said in err


def test_live_seats_call_only_the_users_server_and_never_pass_the_limit(cli, saved, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with Model() as in_the_file, Model() as model:
        file = saved("incident", "--model", "m", "--base-url", in_the_file.url, "--ticks", 4)
        recorded = len(in_the_file.bodies)
        assert "--upstream" in cli("why", file, "--trust")[2]
        model.faults = [None, None, None, None, 500, 500]
        answer = json.loads(cli("why", file, "--upstream", model.url, "--trust", "--max-calls", 5, "--json")[1])
        assert (len(model.bodies), answer["calls"], len(in_the_file.bodies)) == (5, 5, recorded)
        model.shutdown(), in_the_file.shutdown()


def test_findings_and_traces_print_the_command_that_tests_them(cli, saved):
    file = saved("incident")
    assert "Test: jamroom why run.jsonl\n" in cli("report", file)[1]
    assert cli("trace", file, "writes")[1].endswith("jamroom why run.jsonl\n")
    assert "jamroom why" not in cli("trace", file, "twenty minutes")[1]


def test_a_simulated_crew_member_knows_only_the_claims_that_it_is_shown():
    log = jamroom.load("crew").run()
    claim = next(each for each in log.messages if "!claim" in each.text)
    other = next(who for who in log.head.roster.agents if who != claim.author)

    def knows(**change):
        fork = Fork(parent=log, tick=claim.tick, to=other if change else None, **change).open()
        fork.run(ticks=12 if "withhold" in change else 0)
        return claim.seq in [each.seq for each in fork.log.head.protocol.members[other].board.claims]

    assert (knows(), knows(deliver=(claim.seq,)), knows(withhold=(claim.seq,))) == (False, True, False)
