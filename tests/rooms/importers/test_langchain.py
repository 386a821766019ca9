import json

import pytest

from tests.rooms.importers.opening import failures, fixture, mentions, opened, reasons, said, source, tokens

MESSAGES = json.loads(source("langchain.json"))["messages"]
CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
SAID = [
    ("system", "note", "Plan the crossing."),
    ("human", "message", "When can we sail?"),
    ("Zoé", "tool", 'tides({"port": "Brest"})'),
    ("Zoé", "tool", "no table"),
    ("ai", "message", "Not today."),
]


def constructor(message):
    return {"lc": 1, "type": "constructor", "id": ["langchain", CLASSES[message["type"]]], "kwargs": message}


def keywords(message):
    return [f"{key}={value!r}" for key, value in message.items() if key != "type"]


def printed(messages):
    return f"[{', '.join(CLASSES[each['type']] + '(' + ', '.join(keywords(each)) + ')' for each in messages)}]"


@pytest.mark.parametrize(
    "text",
    [
        source("langchain.json"),
        json.dumps([constructor(each) for each in MESSAGES]),
        json.dumps([{"type": each["type"], "data": each} for each in MESSAGES]),
        "\n".join(map(json.dumps, MESSAGES)),
        f"{{'messages': {printed(MESSAGES)}}}",
        "\n-----\n".join(f"{{'messages': {printed(MESSAGES[:end])}}}" for end in range(1, 6)),
        "\n".join(json.dumps({"messages": MESSAGES[:end]}) for end in range(1, 6)),
    ],
    ids=["model_dump", "dumps", "messages_to_dict", "lines", "printed", "printed states", "dumped states"],
)
def test_a_run_reads_the_same_however_it_was_saved(text):
    log = opened(text)
    assert (log.header.source.format, said(log)) == ("langchain", SAID)
    assert (failures(log), tokens(log)) == ([("Zoé", "tides")], {"Zoé": (31, 9)})


def test_a_nameless_message_without_a_type_goes_by_its_class():
    log = opened(json.dumps([constructor({"type": "human"}) | {"kwargs": {"content": "hi"}}]))
    assert said(log) == [("HumanMessage", "message", "hi")]
    assert not log.head.roster.agents


def test_a_state_dumped_with_default_str():
    texts = [
        "content='hi' additional_kwargs={} response_metadata={}",
        "content='yo' response_metadata={} tool_calls=[]",
    ]
    assert said(opened(json.dumps({"messages": texts}))) == [("unknown", "message", "hi"), ("ai", "message", "yo")]


@pytest.mark.parametrize(
    ("update", "author"),
    [
        ("{'pilot': {'messages': LIST}}", "pilot"),
        ("((), {'pilot': {'messages': LIST}})", "pilot"),
        ("(('bridge:7f',), {'agent': {'messages': LIST}})", "bridge"),
        ("(AIMessage(content='Not today.'), {'langgraph_node': 'pilot'})", "pilot"),
        ("{'output': {'messages': LIST}}", "ai"),
    ],
)
def test_a_streamed_message_is_named_after_its_node(update, author):
    assert said(opened(update.replace("LIST", printed(MESSAGES[-1:])))) == [(author, "message", "Not today.")]


def test_pretty_print_with_subgraphs():
    log = fixture("langgraph_console.log")
    assert said(log) == [
        ("human", "message", "When can we sail?"),
        ("Zoé", "tool", "transfer_to_lookout()"),
        ("Zoé", "tool", "Done."),
        ("lookout", "tool", "Looking.\nweather(port: Cork, days: 2)"),
        ("lookout", "tool", "Error: the station is down"),
        ("supervisor", "message", "Not today."),
    ]
    assert (mentions(log), reasons(log)) == ({1: ["lookout"]}, {3: "Zoé named it to speak next"})
    assert failures(log) == [("lookout", "weather")]


def test_an_update_that_prints_the_whole_state_again_adds_only_what_is_new():
    human, ai = (f"{f' {kind} Message ':=^80}\n\n{text}\n" for kind, text in (("Human", "go"), ("Ai", "again")))
    log = opened(f"Update from node a:\n{human}{ai}Update from node b:\n{human}{ai}{ai}Update from node a:\n{ai}")
    assert [author for author, _, _ in said(log)] == ["human", "a", "b", "a"]
