"""The page's views and traces must agree with the engine's."""

import pytest
from msgspec import to_builtins
from playwright.sync_api import expect

import jamroom
from jamroom.engine.core.events import MessagesDelivered, MessagesWithheld
from jamroom.rooms.roomfile.catalogue import listings
from tests.engine.test_threads import FEASTS, Program, user
from tests.making import played, scripted
from tests.recording.test_saved import RECORDING

ROOMS = {listing.protocol: listing.name for listing in reversed(listings())}


def log_of(name):
    if name == "recording":
        return jamroom.open_transcript(RECORDING)
    if name == "customers":
        program = Program()
        for feast in FEASTS:
            talk = program.ask("You are Clerk.", user(f"I am planning a {feast}."), f"A barn suits a {feast}.")
            program.ask(f"You are {feast.title()}.", talk, f"All is ready for the {feast}.")
        return program.log
    if name == "links and overrides":
        room = jamroom.load("incident", settings={"window": 3, "topology": "ring", "agents.sam.window": 5})
        for _ in range(10):
            room.step()
        room.log.append(MessagesDelivered(10, (2, 4), ("ada", "lee")))
        room.log.append(MessagesWithheld(10, (9, 10), ("ada", "mia")))
        return room.run()
    if name == "summaries and teammates":
        settings = {"window": 3, "topology": "star", "agents.*.memory": "summary", "agents.ada.asks": ["cy"]}
        return jamroom.load("launch", settings=settings, ticks=30).run()
    if name != "moves":
        return jamroom.load(name, settings={"window": 6}).run()
    cues = [{"desk": "back", "text": "a"}, {"join": "cy"}, {"to": ["bo"], "text": "b"}, {"join": "cy", "desk": "back"}]
    desks = [{"id": "back", "members": ["bo"]}]
    return played(task="go", agents=scripted(ada=["c"], bo=["d", "e"], cy=[]), desks=desks, cues=cues)


@pytest.mark.parametrize(
    "name",
    [
        *ROOMS.values(),
        "incident",
        "studio",
        "moves",
        "links and overrides",
        "summaries and teammates",
        "telephone",
        "recording",
        "customers",
    ],
)
def test_views_and_traces_are_the_engines(opened, name):
    log = log_of(name)
    page, asked, expected = opened(log), [], []
    for state in log.states(0, log.ticks):
        for who in log.participants():
            seen = log.project(who, state)
            asked.append([who, state.tick, state.messages])
            expected.append(["".join(seen.hidden(seq, seq + 1)) for seq in range(state.messages)])
    script = "asked => asked.map(([who, tick, count]) => View.afterTick(who, tick).causes(count))"
    assert page.evaluate(script, asked) == expected

    phrases = [" ".join(message.text.split()[-4:]) for message in log.messages[:30]]
    briefs = [agent.brief[-25:] for agent in log.head.spec.agents]
    facts = [text for fact in log.head.spec.facts for text in (fact.id, f'"{fact.id}"', fact.text)]
    for phrase in filter(str.strip, [*phrases, *briefs, *facts, "never said", "you are"]):
        assert_traces_agree(page, log, phrase.strip())


def assert_traces_agree(page, log, phrase):
    ours, theirs = jamroom.trace(log, phrase), page.evaluate("phrase => trace(phrase)", phrase)
    keys = ("first", "at_last_turn", "cause", "briefed")
    seen = {lane["who"]: [lane["seen"][key] for key in keys] for lane in theirs["lanes"]}
    assert seen == {who: [to_builtins(each)[key] for key in keys] for who, each in ours.seen.items()}, phrase
    assert len(theirs["hits"]) == ours.messages, phrase
    return ours


def test_a_phrase_is_found_as_it_is_written_quoted_or_displayed(opened):
    said = [
        "# Plan\nThe **deadline** is `Friday`, see [the sheet](https://example.com).\n- pack\n- *ship*",
        "| town | cost |\n|-|-|\n| Große Straße | 2*3 |",
        '{"note": "caf\\u00e9 \\"Rex\\"\\ncloses"}',
    ]
    log = played(task="Go.", agents=scripted(ada=said), policy={"speaker": "round_robin"})
    page = opened(log)
    found = ["the **deadline** is", '"the deadline"', "GROSSE STRASSE 2*3", 'café "Rex" closes']
    for phrase in [*found, page.inner_text("#m1 .laid")]:
        assert assert_traces_agree(page, log, phrase).messages == 1, phrase
    assert assert_traces_agree(page, log, "23").messages == 0


def test_a_fact_that_everyone_knows_and_a_brief_are_known_from_the_start(opened):
    agents = [{"id": "ada", "script": ["Hm."], "brief": "The code is 7."}, *scripted(bo=["Well."])]
    question = {"question": {"options": ["yes", "no"]}, "facts": [{"id": "sky", "text": "The sky is grey."}]}
    page = opened(played(task="Go.", agents=agents, **question, policy={"speaker": "round_robin"}))
    page.click("#tools >> text=Trace")
    page.click("#facts >> text=sky")
    expect(page.locator(".lane small")).to_have_text(["knew it from the start"] * 2)
    page.fill("#trace input", "code is 7")
    expect(page.locator(".lane small")).to_have_text(["knew it from the start", "never had these exact words"])


def test_a_view_shows_the_summary_in_place_of_its_messages(opened):
    log = log_of("summaries and teammates")
    page = opened(log)
    page.click(".seat[data-who=ada]")
    expect(page.locator(".gap + .kept")).to_contain_text(log.head.visibility.summaries["ada"].text)
