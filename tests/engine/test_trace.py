import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.tracer import Tracer
from tests.making import opened, played, scripted

AGENTS = ("ada", "bo", "cy")
cues = st.fixed_dictionaries(
    {
        "tick": st.integers(1, 12),
        "text": st.sampled_from(["The code is 4417.", "Carry on."]),
        "desk": st.sampled_from(["general", "back"]),
        "to": st.sampled_from([[], ["bo"]]),
    }
)


@given(st.sampled_from(["chat", "hive"]), st.integers(0, 5), st.lists(cues, max_size=4), st.sets(st.integers(1, 9)))
def test_a_trace_agrees_with_the_turns_that_were_handed_out(protocol, window, cues, told_on):
    turns = {who: [] for who in AGENTS}

    def agent(turn):
        turns[turn.agent].append((turn.tick, any("4417" in message.text for message in turn.view)))
        return f"!propose #t{turn.tick} " + ("It is 4417." if turn.tick in told_on else "No news.")

    policy = {"window": window, "max_ticks": 14} | ({"speaker": "round_robin"} if protocol == "chat" else {})
    log = opened(
        dict.fromkeys(AGENTS, agent), protocol=protocol, task="Go.", agents=[{"id": who} for who in AGENTS],
        desks=[{"id": "back", "members": ["ada", "bo"]}], cues=cues, policy=policy,
    ).run()  # fmt: skip
    for who, seen in jamroom.trace(log, "4417").seen.items():
        assert seen.first == next((tick for tick, had in turns[who] if had), None)
        assert seen.at_last_turn == bool(turns[who] and turns[who][-1][1]) == (seen.cause is None)


def test_a_phrase_that_left_the_window():
    agents = scripted(sam=["The Card is closed.", "Hm.", "Hm."], kim=["Hm."] * 3)
    log = played(task="Go.", agents=agents, policy={"speaker": "round_robin", "window": 2, "max_ticks": 6})
    trace = jamroom.trace(log, "card  IS closed")
    assert (trace.origin.tick, trace.origin.author) == (1, "sam")
    assert (trace.seen["kim"].first, trace.seen["kim"].at_last_turn, trace.seen["kim"].cause) == (2, False, "window")


def test_a_fact_is_traced_by_its_id_and_a_briefing_counts(cli, tmp_path):
    cli("run", "incident", "--save", tmp_path / "run.jsonl")
    trace = json.loads(cli("trace", tmp_path / "run.jsonl", "disk", "--json")[1])
    assert (trace["origin"], trace["recorded"]) == ({"tick": 2, "author": "sam"}, True)
    assert [trace["seen"][who]["first"] for who in ("sam", "priya", "ada")] == [2, 4, None]
    assert "never had it: other desk" in cli("trace", tmp_path / "run.jsonl", "disk")[1]


def test_a_source_that_does_not_say_who_saw_what_gives_only_the_origin(tmp_path):
    (tmp_path / "chat.txt").write_text("ada: hello\nbo: the code is 4417\nada: thanks\n")
    log = jamroom.open_transcript(tmp_path / "chat.txt")
    trace = jamroom.trace(log, "4417")
    assert (trace.origin.author, trace.recorded, trace.seen) == ("bo", False, {})
    assert jamroom.trace(log, "9999").origin is None
    with pytest.raises(BadInput, match="nothing to trace"):
        jamroom.trace(log, " ")


@pytest.mark.parametrize("phrase", ['say "no"', "naïve", "back\\slash", "two words", "ÉTÉ", "Straße", "final", "小明"])
def test_a_saved_log_is_traced_as_the_one_in_memory(tmp_path, small_pages, phrase):
    lines = ['They say "no".', "NAÏVE", "A back\\slash.", "Two\nwords.", "Un été.", "Straße", "ﬁnal", "小明"] * 3
    room = opened(task="Go.", agents=scripted(ada=lines, bo=["Hm."] * 24), policy={"speaker": "round_robin"})
    room.save(tmp_path / "run.jsonl")
    trace = jamroom.trace(room.run(), phrase)
    assert trace.messages == 3 and trace == jamroom.trace(jamroom.open_transcript(tmp_path / "run.jsonl"), phrase)


@pytest.mark.parametrize("odd", ["", "\n", "{}\n", "not JSON\n"])
def test_the_lines_of_a_foreign_file_are_traced_by_their_messages_numbers(tmp_path, small_pages, odd):
    def said(text, **more):
        return json.dumps({"role": "assistant", "name": "ada", "content": text, **more}) + "\n"

    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    uneven = odd and odd + said("Straße") + said("Two in one.", tool_calls=[call])
    (tmp_path / "log.jsonl").write_text("".join(said("Hm.") * 9 + uneven + said("Die Straße") for _ in range(20)))
    log = jamroom.open_transcript(tmp_path / "log.jsonl")
    wanted = [message.seq for message in log.messages if "Straße" in message.text]
    assert len(log.pages.first_ticks) > 3 and len(wanted) >= 20 and Tracer(log, "straße").hits.tolist() == wanted


@pytest.mark.parametrize("phrase", ["varroa mites", "Varroa-Mites", "varroa_mites"])
def test_a_phrase_is_found_however_its_words_are_joined(phrase):
    agents = scripted(sam=["It is #varroa-mites."], kim=["Yes, varroa mites."])
    log = played(task="Go.", agents=agents, policy={"speaker": "round_robin", "max_ticks": 2})
    assert jamroom.trace(log, phrase).messages == 2


def test_a_mistyped_fact_is_suggested(cli, tmp_path):
    cli("run", "incident", "--save", tmp_path / "run.jsonl")
    assert 'Did you mean the fact "disk"?' in cli("trace", tmp_path / "run.jsonl", "dsik")[1]
    assert "Did you mean" not in cli("trace", tmp_path / "run.jsonl", "zebra crossing")[1]
