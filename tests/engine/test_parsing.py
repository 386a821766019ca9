"""A request that is parsed in part reads just as it would if it were parsed whole."""

import json
import random

import pytest

from jamroom.engine.llm.parsing import RequestParser
from jamroom.rooms.io.jsontext import parse_json

VALUES = [1, 12, 1.0, True, None, "é", '"messages": [1, 1', [1, 1, 1, 1, 1], {"role": "user", "content": "hi"}]


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}])
def test_histories_that_grow_shrink_and_change(layout):
    chance, parser, histories = random.Random(1), RequestParser(["messages"], parse_json), [[], [], []]
    for _ in range(1500):
        history = chance.choice(histories)
        history += chance.choices(VALUES, k=2)
        if chance.random() < 0.3:
            history[chance.randrange(len(history))] = chance.choice(VALUES)
        if chance.random() < 0.1:
            del history[chance.randrange(len(history)) :]
        if chance.random() < 0.2:
            del history[1 : chance.randrange(5)]
        before = {"other": {"messages": history[:6]}} if chance.random() < 0.1 else {}
        after = {"top_p": chance.choice([1, 1, 1, float("nan"), "\ud800" if not layout else ""])}
        data = json.dumps(before | {"messages": history} | after, **layout).encode()
        assert repr(parser.parse(data)) == repr(parse_json(data))


def test_earlier_entries_are_not_parsed_again():
    parser, history = RequestParser(["messages"], parse_json), [{"content": number} for number in range(20)]
    first, second, third = (parser.parse(json.dumps({"messages": history[:n]}).encode()) for n in (5, 10, 20))
    assert third["messages"][0] is first["messages"][0] and third["messages"][6] is second["messages"][6]


@pytest.mark.parametrize(("opening", "kept_from"), [("Be brief.", 4), ("It is noon. Be brief.", 0)])
def test_nor_are_they_after_a_trim_or_a_new_system_prompt(opening, kept_from):
    parser, history = RequestParser(["messages"], parse_json), [{"content": number} for number in range(20)]
    first = parser.parse(json.dumps({"messages": ["Be brief.", *history[:15]]}).encode())["messages"]
    second = parser.parse(json.dumps({"messages": [opening, *history[kept_from:]]}).encode())["messages"]
    assert second == [opening, *history[kept_from:]] and second[1] is first[1 + kept_from]


@pytest.mark.parametrize("ending", [b"2, 3]}", b'], "messages": [7]}', b'], "messages": "hi"}', b"]}"])
def test_a_known_opening_with_another_meaning(ending):
    parser = RequestParser(["messages"], parse_json)
    parser.parse(b'{"messages": [1, 1, 1, 1, 1]}')
    assert parser.parse(data := b'{"messages": [1, 1' + ending) == parse_json(data)


def test_a_known_opening_that_is_cut_short():
    parser = RequestParser(["messages"], parse_json)
    parser.parse(b'{"messages": [1, 1, 1, 1, 1]}')
    with pytest.raises(ValueError):
        parser.parse(b'{"messages": [1, 1, ')
