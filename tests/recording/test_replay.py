"""What may differ when a program runs again, and what is left when a recording cannot be made."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

from jamroom.engine.core.events import OtherRequest, Stop
from jamroom.engine.llm.request import Request
from jamroom.engine.provenance.comparing import Difference, RequestComparer
from jamroom.rooms.recording.forking import ProgramFork
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.transcript.tolerances import PROVIDER_ID, RANDOM_ID, Period, clock, temporary_folder
from tests.recording.conftest import fork_of, post_json, said

THEN = Period(*map(datetime.fromisoformat, ["2026-03-02T09:30:10+01:00", "2026-03-02T09:31:00+01:00"]))
NOW = Period(*map(datetime.fromisoformat, ["2026-04-10T21:15:00+00:00", "2026-04-10T21:15:20+00:00"]))
STRICT = [temporary_folder("/scratch"), PROVIDER_ID, clock(THEN, lambda: NOW)]


def compare(old, new, tolerances=STRICT):
    comparer = RequestComparer(tolerances)
    bodies = ({"messages": [{"role": "user", "content": each}]} if type(each) is str else each for each in (old, new))
    return comparer.compare(*(comparer.parts(Request("chat", body)) for body in bodies))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Today is Monday, March 2, 2026.", "Today is Friday, April 10, 2026."),
        ("2026-03-02T09:30:11.5+01:00", "2026-04-10T21:15:03.25Z"),
        ("Mon 2 Mar 2026, 3:30 AM EST", "Fri 10 Apr 2026, 4:15 PM EST"),
        ("03/02/2026 at 1772440215", "04/10/2026 at 1775855705"),
        ("See call_Ab12Cd34Ef56", "See call_Zz98Yy76Xx54"),
        ("/tmp/tmpab_12xyz/a.txt", "/scratch/tmp9z8y7x6w/a.txt"),
        ("In /tmp/pytest-of-ann/pytest-3/test_a0.", "In /tmp/pytest-of-ci/pytest-0/test_a1."),
    ],
)
def test_the_clock_the_providers_ids_and_temporary_folders_may_differ(old, new):
    allowed = compare(old, new)
    assert type(allowed) is list and allowed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Fly on 2026-03-01", "Fly on 2027-11-30"),
        ("Fly on 2026-03-02", "Fly on 2026-04-20"),
        ("Meet on Monday at 9:00 AM", "Meet on Friday at 11:30 PM"),
        ("Pay account 1234567890", "Pay account 1999999999"),
        ("Wait 5 ms", "Wait 5000 ms"),
        ("Mix at 1:10", "Mix at 9:50"),
        ("Order 12 Margheritas", "Order 99 Marinaras"),
        ("Paint it facade", "Paint it decade"),
        ("IBAN DE89370400440532013000", "IBAN DE89370400440532013999"),
        ("Read /tmp/a.txt", "Read /tmp/b.txt"),
        ("Use call_customer", "Use call_supplier"),
        ("Go", "Go 2026-04-10"),
        ({"tools": [{"name": "pay", "parameters": {"a": 1}}]}, {"tools": [{"name": "pay", "parameters": {"b": 1}}]}),
        ({"tool_choice": "auto"}, {"tool_choice": "none"}),
        ({"response_format": {"type": "json_object"}}, {}),
    ],
)
def test_anything_else_is_a_change_even_for_a_fork(old, new):
    assert type(compare(old, new, [*STRICT, RANDOM_ID])) is Difference


@pytest.mark.parametrize(
    ("old", "new"),
    [("6f1c2a9e-1b2c-4d3e-8f90-123456789abc", "00000000-1b2c-4d3e-8f90-123456789abc"), ("3f2a9c01", "12345678")],
)
def test_only_a_fork_lets_a_random_id_differ(old, new):
    assert compare(f"Run {old}.", f"Run {new}.", [*STRICT, RANDOM_ID]) == [("random id", old, new)]
    assert type(compare(f"Run {old}.", f"Run {new}.")) is Difference


def test_calls_that_differ_only_by_an_id_get_their_own_replies_in_any_order(start, model, monkeypatch, capsys):
    from jamroom.tui.cli.headless_recording import say_what_is_missing

    monkeypatch.setattr("jamroom.rooms.recording.schedule.WAIT_SECONDS", 0.01)
    session = start()
    replies = [session.post(f"At {datetime.now()}, run a1b2c3: refund {order}") for order in ("3f2a9c", "77b1e0")]
    fork = start(fork=fork_of(session.end()))
    again = [fork.post(f"At {datetime.now()}, run d4e5f6: refund {order}") for order in ("77b1e0", "3f2a9c")]
    fork.end()
    say_what_is_missing(fork.recording)
    assert again == replies[::-1] and len(model.bodies) == 2
    assert "allowed to differ: a1b2c3 is now d4e5f6." in capsys.readouterr().err


def test_of_two_like_calls_the_first_to_be_sent_gets_the_reply_that_the_first_got(start, model):
    second_has_ended, replies = threading.Event(), ["Slow.", "Quick."]

    def reply(body):
        if (text := replies.pop(0)) == "Slow.":
            second_has_ended.wait(20)
        return text

    def run(session, first_has_arrived):
        with ThreadPoolExecutor() as pool:
            first = pool.submit(session.post, "Hello.")
            while not (first_has_arrived() or first.done()):
                time.sleep(0.01)
            time.sleep(0.01)  # times are kept to the millisecond
            second = session.post("Hello.")
            second_has_ended.set()
            return [first.result()[1]["content"], second[1]["content"]], session.end()

    model.reply = reply
    heard, log = run(start(), lambda: len(replies) == 1)
    fork = start(fork=fork_of(log))
    assert run(fork, lambda: len(fork.recording.replay.not_made) == 1)[0] == heard == ["Slow.", "Quick."]


def test_the_operators_line_keeps_its_place_as_a_history_grows(start, model):
    session = start()
    session.post("Pack the cart.")
    fork = start(fork=ProgramFork(session.end(), "parent.jsonl", Change(tick=0, say="Hurry.")))
    _, reply = fork.post("Pack the cart.")
    fork.post("Pack the cart.", reply, "Now drive.")
    fork.post("Feed the horse.", reply, "Now rest.")
    places = [[each["content"] for each in body["messages"]].index("[operator]: Hurry.") for body in model.bodies[1:]]
    assert places == [1, 1, 3]


@pytest.mark.parametrize(("tick", "calls"), [(4, 4), (4, 2), (2, 4), (4, 5), (0, 4)])
def test_a_fork_reads_as_a_fresh_recording_of_the_same_calls(start, model, tick, calls):
    def run(session, count):
        history = [{"role": "system", "content": "You are ada."}]
        for number in range(count):
            history.append(f"Question {number}, for @ada.")
            history.append(session.post(*history)[1])
        log = session.end()
        assert log.summary.stop and not log.notices
        return log

    def reading(log):
        return said(log), log.ticks, [(call.agent, call.thread, call.request, call.saved.given) for call in log.calls]

    model.reply = lambda body: f"Reply {len(body['messages'])}."
    fresh = reading(run(start(), calls))
    assert reading(run(start(fork=fork_of(run(start(), 4), tick)), calls)) == fresh


def test_a_fork_that_ends_early_has_only_its_own_agents_and_keeps_its_other_requests(start):
    def run(session, *agents):
        for agent in agents:
            session.post({"role": "system", "content": f"You are {agent}."}, "Hello.")
        post_json(f"{session.url}/embeddings", {"input": "kettle"})
        return session.end()

    log = run(start(fork=fork_of(run(start(), "ada", "bo"))), "ada")
    assert [agent.id for agent in log.header.room.agents] == ["ada"]
    assert [type(event) for event in log.events][-2:] == [OtherRequest, Stop]


def test_a_run_with_no_call_leaves_the_old_recording(start):
    Path("run.jsonl").write_text("the good one")
    recording = start().recording
    recording.send(signal.SIGINT)
    assert recording.wait() == 1 and "left as it was" in recording.recorder.saver.failure
    assert [(each.name, each.read_text()) for each in Path().glob("*.*")] == [("run.jsonl", "the good one")]
