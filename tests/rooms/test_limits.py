"""What would grow faster than the job is bounded, or refused before any of it is done."""

import tracemalloc

import pytest

import jamroom
from jamroom.engine.core import limits
from jamroom.engine.text.code import MOST_MARKS, code_spans
from jamroom.engine.text.mentions import MOST_MARKED
from tests.making import opened, played, scripted


def peak_of(work):
    tracemalloc.start()
    try:
        with pytest.raises(jamroom.BadInput, match="limit"):
            work()
        return tracemalloc.get_traced_memory()[1] // limits.MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("text", ["KEY = 1", "[KEY]", "a = { KEY = 1 }", "KEY"])
@pytest.mark.parametrize("step", ["a.", '"a" . '])
def test_a_key_of_endless_dots_is_refused_unparsed(tmp_path, text, step):
    (room := tmp_path / "room.toml").write_text(text.replace("KEY", step * 5000 + "a"))
    assert peak_of(lambda: jamroom.load(room)) < 20


@pytest.mark.parametrize("opening", [b'[{"name": "a"', b'{"messages": [', b'{\n"messages": ['])
def test_a_document_over_the_limit_is_refused_unread(tmp_path, opening):
    with (path := tmp_path / "big.json").open("wb") as file:
        file.write(opening + b" " * limits.MEGABYTE)
        file.truncate(limits.DOCUMENT_BYTES + 1)
    assert peak_of(lambda: jamroom.open_transcript(path)) < 20


def test_a_hive_that_would_count_too_many_votes_is_refused():
    endless = {"turn_budget": 10**6, "quorum_window": 10**6}
    assert jamroom.load("hive", ticks=1000, settings=endless).step()
    with pytest.raises(jamroom.BadInput, match="counted over 1,000 messages at most"):
        jamroom.load("hive", ticks=1001, settings=endless)


def test_a_pitch_of_too_many_lists_is_refused():
    with pytest.raises(jamroom.BadInput, match="400 lists of parts are over the limit of 64"):
        played(protocol="riff", agents=[{"id": "a"}], policy={"parts": {f"s{n}": ["x"] for n in range(400)}})


def test_with_no_window_only_a_live_seat_is_handed_everything(monkeypatch):
    seen = {}

    def look(turn):
        seen[turn.agent] = len(turn.view)
        return "More."

    monkeypatch.setattr("jamroom.engine.protocols.chat.protocol.simulated_line", look)
    policy = {"speaker": "round_robin", "window": 0, "max_ticks": 1100}
    opened({"bo": look}, task="Go.", agents=[{"id": "ada"}, {"id": "bo"}], policy=policy).run()
    assert seen == {"ada": limits.SIMULATED_VIEW, "bo": 1100}


def test_the_marks_in_one_message_are_bounded():
    log = played(task="@bo " * 2 * MOST_MARKED, agents=scripted(bo=[]))
    assert len(log.messages[0].spans) == MOST_MARKED
    assert len(code_spans("` " * 4 * MOST_MARKS)) <= MOST_MARKS
