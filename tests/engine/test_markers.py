import pytest

from jamroom.engine.text.markers import markers_in
from tests.engine.findings.scenes import scene
from tests.making import kinds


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
def test_markers_and_their_names(text, expected):
    assert [(marker.name, marker.about) for marker in markers_in(text)] == expected


def test_a_marker_knows_the_line_that_it_opens():
    assert [marker.line for marker in markers_in("  !Support #a ^1 or !object\nso !commit #a")] == [
        " #a ^1 or !object",
        None,
        None,
    ]


def test_a_marker_that_is_only_spoken_of_is_no_vote():
    def after(line):
        return kinds(scene(("ann", "!propose #x"), ("bob", line), ("cat", line + " Really.")))

    assert "cascade" in after("!Support #x ^1")
    assert "cascade" not in after("I will not !support #x ^1")


def test_findings_read_markers_in_any_letter_case():
    assert "claim_loop" in kinds(scene(*[(who, "!Claim /users") for who in ("ann", "bob", "ann", "bob")]))
