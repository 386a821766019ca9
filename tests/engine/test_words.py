import random

import pytest

from jamroom.engine.text.words import COMPARED_MESSAGES, gist, words
from tests.making import played, scripted


@pytest.mark.parametrize("sign", ["-", "—", "’", "→", "\ud800"])
def test_a_sign_from_any_script_leaves_the_other_words_as_they_are(sign):
    assert words(f"Call get_user {sign} twice, @bo ^3") == ["call", "get", "user", "twice"]


def test_words_in_other_scripts():
    assert words("Straße, CAFÉ; 東京へ x1") == ["strasse", "café", "東", "京", "へ", "x1"]


def test_novelty_looks_back_exactly_eight_messages():
    dice, vocabulary = random.Random(1), [f"word{number}" for number in range(45)]
    lines = [" ".join(dice.sample(vocabulary, 4)) for _ in range(60)]
    policy = {"speaker": "round_robin", "max_ticks": len(lines)}
    log = played(task="Begin.", agents=scripted(ada=lines[::2], bo=lines[1::2]), policy=policy)
    gists = [gist(line) for line in lines]
    new = [said.difference(*gists[max(0, at - COMPARED_MESSAGES) : at]) for at, said in enumerate(gists)]
    expected = [len(each) >= 2 for each in new]
    assert [state.recent[-1].novel for state in log.states(1, log.ticks)] == expected
    assert log.summary.harmony.novelty == sum(expected) / len(lines)
