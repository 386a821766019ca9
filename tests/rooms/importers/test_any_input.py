"""Whatever a parser is given, it gives events or a clear refusal."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.transcript.codec import ENCODER, encode_header
from tests.rooms.importers.mutating import ODD_VALUES, mutated
from tests.rooms.importers.opening import FIXTURES, FORMAT_OF, opened, source
from tests.rooms.importers.test_games_and_crews import ledger

JUNK = st.binary(max_size=6) | st.sampled_from([b"\n", b"\r", b'"', b"'", b"{", b"[", b"(", b"\\", b":", b",", b"null"])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 8, 100, 10_000]), JUNK), min_size=1, max_size=4)


def check(content, format):
    try:
        log = opened(content, format)
    except BadInput as refusal:
        assert "chat: " in str(refusal) and "\n" not in str(refusal)
        return
    assert [message.seq for message in log.messages] == list(range(log.summary.messages))
    assert all(type(message.text) is str and message.author for message in log.messages)
    ours = opened(encode_header(log.header) + ENCODER.encode_lines(log.events))
    assert (ours.events, ours.notices) == (log.events, [])


def edited(data, edits):
    for place, cut, junk in edits:
        at = int(place * len(data))
        data = data[:at] + junk + data[at + cut :]
    return data


def with_one_value_replaced(value, other):
    yield other
    if isinstance(value, dict):
        yield from (value | {key: new} for key in value for new in with_one_value_replaced(value[key], other))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], new, *value[at + 1 :]] for new in with_one_value_replaced(item, other))


@pytest.mark.parametrize("format", [None, *IMPORTERS])
@settings(max_examples=15)
@given(st.lists(JUNK | st.text().map(str.encode), max_size=8).map(b"".join))
def test_any_bytes(format, data):
    check(data, format)


@pytest.mark.parametrize("name", FORMAT_OF)
@settings(max_examples=15)
@given(EDITS, st.booleans())
def test_a_mutated_fixture(name, edits, told):
    check(edited(source(name).encode(), edits), FORMAT_OF[name] if told else None)


@pytest.mark.parametrize("name", [name for name in FORMAT_OF if ".json" in name])
def test_any_value_in_any_field(name):
    records = (
        [json.loads(line) for line in source(name).splitlines()] if name.endswith("l") else json.loads(source(name))
    )
    changed = [each for odd in ODD_VALUES for each in with_one_value_replaced(records, odd)]
    sample = random.Random(name).sample(changed, len(changed) // 3)
    if IMPORTERS[FORMAT_OF[name]].lines:  # it finds its messages anywhere, so one file can hold many changes
        check(json.dumps([{"run": each} for each in sample]), FORMAT_OF[name])
    else:
        for each in sample[:50]:
            check(json.dumps(each), FORMAT_OF[name])


@pytest.mark.parametrize("name", FORMAT_OF)
def test_a_fixture_with_its_structure_changed(name):
    rng = random.Random(name)
    for _ in range(10):
        check(mutated(source(name), rng).encode(errors="replace"), None)


@pytest.mark.parametrize("path", sorted(FIXTURES.parent.glob("v*/*.jsonl")), ids=lambda path: path.name)
def test_our_own_transcript_with_its_structure_changed(path):
    rng = random.Random(path.name)
    for _ in range(5):
        with suppress(BadInput):
            log = opened(mutated(path.read_text(encoding="utf-8"), rng))
            assert [message.seq for message in log.messages] == list(range(log.summary.messages))


def test_a_mutated_ledger(tmp_path):
    with ledger(tmp_path / "a.db", "PRAGMA page_size = 512"):
        data = (tmp_path / "a.db").read_bytes()

    @given(st.dictionaries(st.integers(0, len(data) - 1), st.integers(0, 255), max_size=12))
    def with_bytes_changed(changes):
        check(bytes(changes.get(at, byte) for at, byte in enumerate(data)), None)

    with_bytes_changed()
