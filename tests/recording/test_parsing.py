"""A request that is parsed in part reads just as it would if it were parsed whole."""

import json
import random

import pytest

from jamroom.rooms.io.jsontext import parse_json
from jamroom.rooms.recording.parsing import RequestParser

VALUES = [1, 12, 1.0, True, None, "é", '"messages": [1, 1', [1, 1, 1, 1, 1], {"role": "user", "content": "hi"}]


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}])
def test_histories_that_grow_shrink_and_change(layout):
    chance, parser, histories = random.Random(1), RequestParser("messages"), [[], [], []]
    for _ in range(1500):
        history = chance.choice(histories)
        history += chance.choices(VALUES, k=2)
        if chance.random() < 0.3:
            history[chance.randrange(len(history))] = chance.choice(VALUES)
        if chance.random() < 0.1:
            del history[chance.randrange(len(history)) :]
        before = {"other": {"messages": history[:6]}} if chance.random() < 0.1 else {}
        after = {"top_p": chance.choice([1, 1, 1, float("nan"), "\ud800" if not layout else ""])}
        data = json.dumps(before | {"messages": history} | after, **layout).encode()
        assert repr(parser.parse(data)) == repr(parse_json(data))


def test_earlier_entries_are_not_parsed_again():
    parser, history = RequestParser("messages"), [{"content": number} for number in range(20)]
    first, second, third = (parser.parse(json.dumps({"messages": history[:n]}).encode()) for n in (5, 10, 20))
    assert third["messages"][0] is first["messages"][0] and third["messages"][6] is second["messages"][6]


@pytest.mark.parametrize("ending", [b"2, 3]}", b'], "messages": [7]}', b'], "messages": "hi"}', b"]}"])
def test_a_known_opening_with_another_meaning(ending):
    parser = RequestParser("messages")
    parser.parse(b'{"messages": [1, 1, 1, 1, 1]}')
    assert parser.parse(data := b'{"messages": [1, 1' + ending) == parse_json(data)


def test_a_known_opening_that_is_cut_short():
    parser = RequestParser("messages")
    parser.parse(b'{"messages": [1, 1, 1, 1, 1]}')
    with pytest.raises(ValueError):
        parser.parse(b'{"messages": [1, 1, ')
