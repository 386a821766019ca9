import pytest

from jamroom.engine.text.markers import signals_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!claim /users, /posts and /comments today", [("claim", ("users", "posts", "comments"))]),
        ("I'll do it: !CLAIM the Parser and rest. §end", [("claim", ("parser",)), ("end", ())]),
        ("(!claim: api/users.py.)", [("claim", ("users",))]),
        ("!support #canary ^3", [("support", ("canary",))]),
        ("!ready\n/users", [("ready", ())]),
        ("wow!claim `!claim x` !!claim !claim-form", []),
    ],
)
def test_signals_and_their_names(text, expected):
    assert [(signal.name, signal.about) for signal in signals_in(text)] == expected
