"""Digesting many messages together is only a quicker way to the same gauges and findings."""

import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamroom.engine.core.events import Message, ToolUse
from jamroom.engine.log.digesting import REACH, digests
from jamroom.engine.log.header import Header, Source
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.chat.spec import watched_chat
from jamroom.engine.text.digest import NEVER
from jamroom.engine.text.stance import KEY_WORDS
from jamroom.engine.text.words import alike, gist
from tests.making import kinds, played, scripted

AGENTS = ["ada", "bo", "cy"]
SOUGHT = frozenset({"thanks", "straße", "the", "two words", "東"})
PIECES = [
    "thanks", "Thanks!", "STRASSE", "Straße", "the", "two words", "東京", "I agree", "get_user", "@ada", "!claim",
    "^3", "—", "\0", "\ud800", "\n", "ﬁle", "file", "x" * 900, "x" * 899 + "y", "é", "e\u0301", "a", "b", "c", "d",
]  # fmt: skip
REMARKS = ["I agree.", "That worries me.", "Thanks!", "OK", "", "Transferred to bo", "TERMINATE", "Looks good.", "-1"]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join), min_size=9, max_size=24))
def test_a_digest_says_what_the_gists_do(texts):
    messages = [Message(seq, seq, AGENTS[seq % 3], text) for seq, text in enumerate(texts)]
    gists = [gist(text) for text in texts]
    for seq, digest in digests(messages, SOUGHT).items():
        said = gists[seq]
        assert (digest.size, digest.key_words) == (len(said), said & (SOUGHT | KEY_WORDS))
        assert digest.new_words == len(said.difference(*gists[max(0, seq - 8) : seq]))
        assert digest.new_since == (seq - 8 if seq >= 8 else NEVER)
        assert not any(alike(said, other) for other in gists[digest.unlike_since : seq])
        own = [gists[at] for at in range(digest.unlike_own_since, seq) if at % 3 == seq % 3]
        assert not any(alike(said, other) for other in own if (len(other) < 3) == (len(said) < 3))


def test_a_digest_spares_every_comparison_back_to_the_latest_line_that_is_alike():
    texts = [f"alpha{seq} beta{seq} gamma{seq} common" for seq in range(60)]
    texts[55] = texts[50]
    made = digests([Message(seq, seq, AGENTS[seq % 3], text) for seq, text in enumerate(texts)], SOUGHT)
    assert (made[54].unlike_since, made[54].unlike_own_since) == (54 - REACH, 54 - 3 * REACH)
    assert (made[55].unlike_since, made[55].unlike_own_since) == (51, 55 - 3 * REACH)


def test_the_memory_of_digesting_does_not_grow_with_the_texts(monkeypatch):
    monkeypatch.setattr("jamroom.engine.log.digesting.MOST_BYTES", 50_000)

    def peak(count):
        messages = [Message(seq, seq, "ada", f"word{seq} " * 200) for seq in range(count)]
        tracemalloc.start()
        made, most = digests(messages, SOUGHT), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(made) > 0.9 * count and {digest.size for digest in made.values()} == {1}
        return most

    assert peak(1000) < 2 * peak(100)


def talk(seed):
    """Spells of new lines, and spells in which lines come again, reworded or not."""
    dice, words = random.Random(seed), [f"word{number}" for number in range(80)]
    messages, repeating = [], 0.0
    for seq in range(700):
        repeating = dice.choice([0, 0, 0.2, 0.95]) if seq % 35 == 0 else repeating
        who, text = dice.choice([*AGENTS, *AGENTS, "pat"]), " ".join(dice.sample(words, dice.randint(1, 9)))
        if messages and dice.random() < repeating:
            earlier = dice.choice(messages[-dice.choice([1, 3, 30]) :])
            who, text = dice.choice([who, earlier.author]), earlier.text + dice.choice(["", "", " again", " word1"])
        elif dice.random() < 0.3:
            text = f"{dice.choice([text, ''])} {dice.choice(REMARKS)}".strip()
        kind = dice.choice(["message"] * 12 + ["tool", "note"])
        messages.append(Message(seq, seq, who, text, kind=kind, tool=ToolUse("run") if kind == "tool" else None))
    return messages


def read_one_by_one(header, events):
    log = Log(header)
    for event in events:
        log.append(event)
    return log


@pytest.mark.usefixtures("digesting_early")
@pytest.mark.parametrize("in_a_channel", [False, True])
def test_the_gauges_and_findings_are_those_of_reading_one_message_at_a_time(monkeypatch, in_a_channel):
    monkeypatch.setattr("jamroom.engine.log.digesting.MOST_BYTES", 5000)
    header = Header(watched_chat("talk", AGENTS, ["pat"], {}), source=Source("test", False, is_a_channel=in_a_channel))
    found = set()
    for seed in range(12):
        digested, plain = Log.of(header, talk(seed)), read_one_by_one(header, talk(seed))
        assert digested.head.digests and not plain.head.digests
        assert digested.summary == plain.summary
        found |= kinds(plain)
    assert found >= ({"loop"} if in_a_channel else {"loop", "echo", "no_stop"})


@pytest.mark.usefixtures("digesting_early")
def test_a_new_stage_has_heard_none_of_the_words_before_it():
    lines = [f"alpha{number % 5} beta{number % 5} gamma{number % 5}" for number in range(40)]
    stages = [{"name": name, "ticks": 20, "policy": {"speaker": "round_robin"}} for name in "AB"]
    live = played(task="Begin.", agents=scripted(ada=lines, bo=lines), stages=stages)
    digested = Log.of(live.header, live.events)
    assert digested.head.digests
    assert digested.summary == live.summary
