from statistics import mean

import pytest

import jamroom
from jamroom.engine.core.spec import Fact
from jamroom.engine.questions.facts import FactMatcher
from tests.making import authors, floors, kinds, opened, played, scripted

QUESTION = {"options": ["the ridge", "the river"], "answer": "the river"}
FACTS = [
    {"id": "short", "text": "The high path is a day shorter.", "weighs": {"the ridge": 3}},
    {
        "id": "storm",
        "text": "A storm is due at dusk.",
        "known_by": ["bo"],
        "weighs": {"the ridge": -2},
        "marks": ["storm"],
    },
    {"id": "ferry", "text": "The ferry is running again.", "known_by": ["cy"], "weighs": {"the river": 3}},
]
SIMULATED = [{"id": who, "role": role} for who, role in (("ada", "guide"), ("bo", "cook"), ("cy", "porter"))]


def room(**changes):
    return {"task": "Which way?", "question": QUESTION, "facts": FACTS, "agents": SIMULATED} | changes


def share_correct(**policy):
    return mean(played(**room(seed=seed, policy=policy)).summary.result["correct"] for seed in range(30))


def test_candour_brings_out_a_hidden_profile_and_a_short_window_loses_it():
    assert share_correct(candour=0) == 0 < share_correct(candour=0.5) < share_correct(candour=1) == 1
    assert share_correct(candour=1, window=1) < 0.5


def test_an_agent_may_override_the_policy():
    agents = [agent | {"candour": 1} for agent in SIMULATED]
    assert played(**room(agents=agents, policy={"candour": 0})).summary.result["correct"]


@pytest.mark.parametrize("protocol", ["chat", "hive", "jam"])
def test_everyone_takes_part_and_tells_only_what_it_knows(protocol):
    for seed in range(8):
        log = played(**room(protocol=protocol, seed=seed))
        assert log.summary.silent == []
        for fact in FACTS[1:]:
            tellers = [message.author for message in log.messages if fact["text"] in message.text]
            assert tellers[:1] in ([], fact["known_by"])


def test_the_result_says_what_became_of_each_fact():
    log = played(**room(policy={"candour": 0}))
    result = log.summary.result
    assert (log.summary.stop.reason, result["decision"], result["truth"]) == ("converged", "the ridge", "the river")
    assert result["facts"][1] == {"id": "storm", "said": None, "seen_by": ["bo"]}
    assert {finding.who for finding in log.findings if finding.kind == "never_shared"} == {("bo",), ("cy",)}
    assert "never_shared" not in kinds(played(**room(policy={"candour": 1})))


def test_a_room_that_differs_with_nothing_more_to_say_is_deadlocked():
    agents = scripted(ada=["It is the ridge."] * 2, bo=["Not the ridge. The river."] * 2)
    summary = played(**room(agents=agents, facts=[])).summary
    assert (summary.stop.reason, summary.result["decision"]) == ("deadlocked", None)


@pytest.mark.parametrize("protocol", ["chat", "hive"])
def test_a_live_seat_gets_its_facts_without_weights_and_is_read_by_its_own_words(protocol):
    turns = []

    def bo(turn):
        turns.append(turn)
        return ("!propose #the-river " if protocol == "hive" else "") + "A storm is coming, so I say the river."

    log = opened({"bo": bo}, **room(protocol=protocol, policy={"candour": 1})).run()
    assert "A storm is due at dusk." in turns[0].briefing and "ferry" not in turns[0].briefing
    assert turns[0].evidence is None and "-2" not in turns[0].briefing
    assert log.summary.result["facts"][1]["said"] == turns[0].tick
    assert log.summary.result["decision"] == "the river"


@pytest.mark.parametrize("protocol", ["chat", "hive"])
def test_a_question_from_the_operator_is_answered(protocol):
    cues = [{"tick": 1, "text": "@bo, is a storm due?"}]
    log = played(**room(protocol=protocol, cues=cues, policy={"candour": 0}))
    assert floors(log)[0].agent == "bo" and "A storm is due at dusk." in log.messages[2].text


def test_a_fact_that_the_operator_says_is_heard():
    cues = [{"tick": 1, "text": "A storm is due at dusk. The ferry is running again."}]
    assert played(**room(cues=cues, policy={"candour": 0})).summary.result["correct"]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Guilty.", "guilty"),
        ("I say not guilty.", "not guilty"),
        ("Is he guilty? I cannot tell.", ""),
        ("I doubt that he is guilty.", ""),
        ("!support #not-guilty ^2", "not guilty"),
        ("He pleaded guilty once before.", ""),
    ],
)
def test_the_option_that_a_line_backs(text, option):
    matcher = FactMatcher(["guilty", "not guilty"], [Fact(id="past", text="He pleaded guilty once before.")])
    assert matcher.match(text).option == option


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('weighs = { "the pizzeria" = 1 }', "weighs = { pizeria = 1 }", 'Did you mean "the pizzeria"?'),
        ('known_by = ["bo"]', 'known_by = ["bob"]', 'unknown participant "bob". Did you mean "bo"?'),
        ('answer = "the noodle bar"', 'answer = "noodle bar"', 'Did you mean "the noodle bar"?'),
        ('options = ["the pizzeria", "the noodle bar"]', 'options = ["the pizzeria"]', "Give two or more."),
    ],
)
def test_a_slip_gets_its_place_and_its_mend(cli, tmp_path, old, new, words):
    path = tmp_path / "my.toml"
    cli("new", path)
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new), "utf-8")
    status, _, err = cli("check", path)
    line = text[: text.index(old)].count("\n") + 1
    assert status == 2 and words in err and f"line {line}" in err and err.count("\n") == 1


def test_one_rule_puts_the_incident_right():
    wrong, right = (jamroom.bench("incident", rooms=40, settings={"report_back": rule}).arms for rule in (False, True))
    assert [wrong[arm].correct for arm in ("alone", "vote", "informed", "room")] == [0, 0, 100, 0]
    assert right["room"].correct > 80
    assert kinds(jamroom.load("incident").run()) == {"never_relayed"}


def test_a_room_with_plain_briefs_says_who_and_what_never_came_up():
    agents = [{"id": "ada", "brief": "The hall is booked.\nDoubt: the roof leaks."}, {"id": "bo"}]
    log = played(task="Is the hall booked?", agents=agents, policy={"max_ticks": 1})
    assert authors(log) == ["operator", "ada"]
    assert log.summary.silent == ["bo"] and "roof leaks" in log.summary.unsaid["ada"][0]


def test_a_desk_that_is_mentioned_reads_the_message_wherever_it_was_said():
    desks = [{"id": "warroom", "members": ["bo"]}, {"id": "hall", "members": ["ada"]}]
    log = played(agents=SIMULATED, desks=desks, cues=[{"tick": 1, "desk": "hall", "text": "@#warroom, fire!"}])
    assert [who for who in ("ada", "bo", "cy") if log.view(who, at=1)] == ["ada", "bo"]
