"""From calls to a room: who spoke, what they had, and why."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.recording.conftest import KEY, said, seats

TASK = "Plan the harvest supper for forty people."


def test_a_system_prompt_with_a_date_and_a_counter_is_one_agent(start):
    session = start()
    for turn in range(3):
        session.ask(f"You plan meals. It is 2026-03-0{turn + 1} 10:0{turn}, and you have {9 - turn} turns left.", TASK)
        session.ask("You count the cost of every dish.", TASK)
    assert seats(session.end()) == ["agent-1", "agent-2"] * 3


def test_a_header_tells_apart_agents_with_one_prompt(start):
    session = start()
    for name in ("ann", "bo", "ann"):
        session.client = session.client.with_options(default_headers={"X-Jamroom-Agent": name})
        session.ask("Be helpful.", TASK)
    assert seats(session.end()) == ["ann", "bo", "ann"]


def test_calls_that_overlap_take_ticks_as_they_end_and_do_not_see_each_other(start, model):
    session, arrived, overtaken = start(), threading.Event(), threading.Event()
    model.reply = lambda body: (
        "Soup, slowly." if "slow" in str(body) and not arrived.set() and overtaken.wait(9) else "Pie, at once."
    )
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(session.ask, "You are slow.", TASK)
        arrived.wait(9)
        session.ask("You are quick.", TASK)
        overtaken.set()
        slow.result()
    log = session.end()
    assert [text for _, text in said(log)] == [TASK, "Pie, at once.", "Soup, slowly."]
    assert [message.text for message in log.view(seats(log)[1], 2)] == [TASK, "Soup, slowly."]


def test_a_selector_is_the_reason_for_the_next_turn(start, model):
    session = start()
    model.reply = lambda body: "cook" if "select the next" in str(body) else "A barley stew would feed them all."
    session.ask("You are in a role play game. The roles: cook, buyer. Read the talk and select the next role.", TASK)
    session.ask("You are cook. Suggest dishes.", TASK)
    log = session.end()
    assert said(log) == [("user", TASK), ("cook", "A barley stew would feed them all.")]
    assert [event.reason for event in log.between(2, 2) if type(event).__name__ == "Floor"] == ["selector"]


def test_a_message_cut_short_shows_only_what_was_sent(start, model, cli):
    session, whole = start(), "Buy barley, leeks and six hams from the market early, but never the mushrooms from Tom."
    model.reply = lambda body: whole if len(model.bodies) == 1 else "Off I go."
    session.ask("You are cook.", TASK)
    session.ask("You are buyer.", f"cook: {whole[:58]}...")
    session.end()
    view = cli("show", "run.jsonl", "--as", "buyer")[1]
    assert "[cut short] Buy barley" in view and "mushrooms" not in view
    assert "1 cut short · 1 not sent" in cli("report", "run.jsonl")[1]


def test_a_response_stands_for_all_that_came_before_it(start, cli):
    session = start()
    first = session.client.responses.create(model="m", instructions="You are cook.", input=TASK)
    session.client.responses.create(
        model="m", instructions="You are cook.", input="And to drink?", previous_response_id=first.id
    )
    log = session.end()
    assert len(log.view("cook", 2)) == len(log.messages) == 4
    assert TASK in cli("show", "run.jsonl", "--prompt", 2)[1]


def test_anthropic_tool_calls_and_their_results(start, model):
    session = start()
    from anthropic import Anthropic  # slow to import

    client = Anthropic(base_url=session.recording.variables["ANTHROPIC_BASE_URL"], api_key=KEY)
    model.reply = lambda body: '!price {"of": "ham"}' if len(model.bodies) == 1 else "Ham it is."
    request = {
        "model": "m",
        "max_tokens": 9,
        "system": "You are buyer.",
        "messages": [{"role": "user", "content": TASK}],
    }
    with client.messages.stream(**request) as events:
        call = events.get_final_message().content[0]
    result = {"type": "tool_result", "tool_use_id": call.id, "content": "Twelve a pound."}
    request["messages"] += [{"role": "assistant", "content": [call.to_dict()]}, {"role": "user", "content": [result]}]
    client.messages.create(**request)
    assert said(session.end())[1:] == [
        ("buyer", 'price({"of": "ham"})'),
        ("buyer", "Twelve a pound."),
        ("buyer", "Ham it is."),
    ]


def test_an_agent_called_with_nothing_is_a_finding(start):
    session = start()
    session.ask("You are buyer.", session.ask("You are cook.", TASK))
    session.ask("You are host.", "")
    assert [each.who for each in session.end().summary.findings if each.kind == "empty_view"] == [("host",)]


def test_the_prompt_says_what_changed(start, cli):
    session = start()
    session.ask("You are cook.", TASK, "No nuts.")
    session.ask("You are cook.", TASK, "No fish.")
    session.end()
    shown = cli("show", "run.jsonl", "--prompt", 2)[1]
    assert "since tick 1: 1 new line (+); 1 line gone (-)" in shown
    assert "+ user        No fish." in shown and "- user        no longer sent: No nuts." in shown


def test_the_file_grows_with_the_talk_and_not_with_its_square(start, model):
    def size(calls):
        session, talk = start(), [TASK]
        for turn in range(calls):
            talk.append(session.ask(f"You are {('cook', 'buyer')[turn % 2]}.", *talk))
        session.end()
        return session.path.stat().st_size

    assert size(80) < 4.2 * size(20)


def test_agents_with_one_prompt_are_told_apart_by_whose_words_are_their_own(start):
    session, talk = start(), []
    for turn in range(4):
        lines = [
            {"role": "assistant" if (turn - at) % 2 == 0 else "user", "content": text} for at, text in enumerate(talk)
        ]
        messages = [{"role": "system", "content": "Be helpful."}, {"role": "user", "content": TASK}, *lines]
        talk.append(session.client.chat.completions.create(model="m", messages=messages).choices[0].message.content)
    log = session.end()
    assert [text for _, text in said(log)] == [TASK, *talk]
    assert seats(log) == ["agent-1", "agent-2"] * 2
