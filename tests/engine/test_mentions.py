import pytest

from tests.making import opened

AGENTS = [
    {"id": "ada", "name": "Ada Park"}, {"id": "bo"}, {"id": "小明"}, {"id": "zoë"},
    {"id": "sam1", "name": "Sam"}, {"id": "sam2", "name": "Sam"}, {"id": "park", "name": "Ada"},
]  # fmt: skip


@pytest.fixture(scope="module")
def roster():
    return opened(agents=AGENTS, desks=[{"id": "backend", "name": "Back End", "members": ["bo"]}]).log.head.roster


@pytest.mark.parametrize(
    ("text", "pinged"),
    [
        ("@bo hi", ["bo"]), ("@BO's turn, @bo,", ["bo"]), ("**@bo** (@zoë)", ["bo", "zoë"]), ('"@bo"', ["bo"]),
        ("@bob @bo-team", []), ("mail me@bo or x@bo.com", []), ("https://x.io/@bo", []),
        ("请@小明看看", ["小明"]), ("@zoe\u0308", ["zoë"]), ("@Ada Park, look", ["ada"]), ("@Sam", []),
        ("`@bo`", []), ("```\n@bo\n```\n@zoë", ["zoë"]), ("a lone ` and @bo", ["bo"]),
        ("@here @channel @everyone", ["everyone"]), ("@#backend", ["#backend"]), ("@back end", ["#backend"]),
        ("@#bo", []), ("@operator", []),
    ],
)  # fmt: skip
def test_whom_a_text_pings(roster, text, pinged):
    assert roster.address(1, 1, "operator", text).mentions == pinged


def test_spans_index_the_text_as_written(roster):
    text = "İİ @zoe\u0308 and @nobody and @ZOË"
    spans = roster.mentions(text, "bo")
    found = [(text[span.start : span.end], span.target, span.pings) for span in spans]
    assert found == [("@zoe\u0308", "zoë", True), ("@nobody", "", False), ("@ZOË", "zoë", False)]


def test_mentions_beyond_the_fiftieth_are_quiet():
    ids = [f"a{number}" for number in range(60)]
    roster = opened(agents=[{"id": who} for who in ids]).log.head.roster
    message = roster.address(1, 1, "operator", " ".join(f"@{who}" for who in ids))
    assert (len(message.spans), message.mentions) == (60, ids[:50])
