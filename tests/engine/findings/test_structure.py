"""Findings from structure. Each story is a small program, faulty or only like a faulty one, run on every API."""

from functools import partial

import pytest

from jamroom.engine.findings.structure.rules import rules_in
from jamroom.engine.findings.structure.unfilled import unfilled_in
from jamroom.engine.log.log import Log
from tests.engine.findings.programs import BODIES, Agent, Entry, user
from tests.engine.test_threads import Program
from tests.rooms.importers.opening import opened
from tests.rooms.importers.tracing import gen_ai, otlp, text, turn

STORIES = []
MANUAL = "\n".join(
    f"Clause {n}: a pitch of class {n} costs {n + 11} a night and takes {n % 6 + 1} people." for n in range(90)
)
POLICY = (
    "Lease notes. The tenant pays the service charge each quarter in advance. The landlord insures the building and "
    "recovers the premium. Alterations need written consent, which may take a month. The break clause falls in year "
    "five and needs six months of notice. Rent is reviewed upwards at the same date."
)


def story(kind=None, tick=None, evidence=""):
    """With no kind, it is healthy."""

    def register(play):
        STORIES.append(pytest.param(play, kind, tick, evidence, id=play.__name__))
        return play

    return register


def played(play, api="chat"):
    program = Program()
    play(partial(Agent, program, api))
    return program.log


@story("lost_detail", 4, "HV-20931")
def a_window_drops_a_policy_number(agent):
    desk = agent("You handle home insurance claims.", "get_policy open_claim")
    desk.hears("A pipe burst under the sink. Policy HV-20931.").calls("get_policy", "covered", policy_no="HV-20931")
    desk.says("Escape of water is covered. When did it happen?").hears("Last night, around ten.")
    desk.says("Is the water off now?").hears("Yes, at the stopcock.")
    del desk.history[:4]
    desk.says("Good. To open the claim, may I have your policy number?")


@story("lost_detail", 4, "schema")
def a_summary_drops_a_rule(agent):
    coder = agent("You maintain a billing service.", "read_file edit_file")
    coder.hears("Speed up the invoice query. Do not change the database schema.")
    coder.calls("read_file", "select * from invoice", path="q.sql").says("The query scans the whole table.")
    coder.summarise("The user wants the invoice query faster. It scans the whole table.").hears("Carry on then.")
    coder.says("I suggest a new column for the month.")


@story()
def a_summary_rewords_a_rule(agent):
    guide = agent("You plan walking holidays.", "find_routes")
    guide.hears("Plan three days in the Dales. We must not walk more than 12 miles a day, my father is 80.")
    guide.calls("find_routes", "Malham loop; Ingleborough", area="Dales").says("Malham would suit the first day.")
    guide.summarise("Three gentle days in the Dales, daily distance capped at 12mi. Day one is Malham.")
    guide.hears("And day two?").says("Ingleborough, by the short path.")


@story()
def a_window_drops_a_parcel_that_is_dealt_with(agent):
    desk = agent("You track parcels.", "track")
    desk.hears("Where is tracking number JD0148822?").calls("track", "out for delivery", tracking_number="JD0148822")
    desk.says("It is out for delivery.").hears("Great, thank you.").says("Glad to help.")
    del desk.history[:4]
    desk.hears("My sister is waiting for one too.").says("I can look. What is the tracking number?")


@story("crossed_chats", 2, "07700 900412")
def a_shared_memory_holds_a_phone_number(agent):
    prompt = "You book driving lessons."
    agent(prompt, session="u1").hears("Ring me on 07700 900412 about Monday.").says("Will do, before Monday.")
    second = agent(f"{prompt}\nNotes on this learner:\n- phone is 07700 900412", session="u2")
    second.hears("Can I move my test to June?").says("I will ring you about June.")


@story("crossed_chats", 2, "overdraft")
def a_default_list_is_shared_between_two_people(agent):
    first = agent("You are a bank's assistant.", session="a").hears("I went into my overdraft by 340 this month.")
    first.says("The fee for that is waived once a year.")
    agent(first.system, history=first.history, session="b").hears("How do I order a card?").says("In the app.")


@story("crossed_chats", 2, "Ines Roy")
def one_history_serves_two_named_people(agent):
    desk = agent("You are a gym's desk.\nMember: Ines Roy").hears("Freeze my pass while my knee heals.")
    desk.says("For how many weeks?").system = "You are a gym's desk.\nMember: Olu Bello"
    desk.hears("Is the pool open?").says("Until nine.")


@story()
def one_person_comes_back_in_a_new_chat(agent):
    prompt = "You book a vet's appointments.\nClient: Noor Haddad"
    agent(prompt, session="s1").hears("My spaniel Biscuit limps on her left paw.").says("Come in on Friday.")
    again = agent(f"{prompt}\nMemory:\n- spaniel Biscuit limps on her left paw", session="s2")
    again.hears("Is there parking?").says("Yes, behind the surgery.")


@story()
def two_chats_share_examples_and_a_help_page(agent):
    examples = [user("I want to close my account today."), Entry("assistant", "That is under Settings, then Account.")]
    page = "You answer from the help pages."
    agent(page, history=examples, session="a").hears("How do I export my saved playlists?").says("Use Export.")
    page += "\nPage: To export saved playlists, open the library."
    agent(page, history=examples, session="b").hears("Can playlists be backed up?").says("Yes, from the library.")


def _delegate(agent, result):
    lead = agent("You run a newsroom.", "ask_checker").hears("Is the bridge story safe to print?")
    task = "Check the cost figure in the bridge story."
    lead.calls("ask_checker", question=task)
    checker = agent("You check facts.", "search save_file").hears(task).calls("search", "Budget: 41m", q="bridge")
    lead.gets(result(checker)).says("Noted, and we go on from there.")


REPORT = "The story says 14 million, but the council's own budget gives 41 million. The digits were swapped."


@story("unreturned_result", 4, "41 million")
def a_tool_forgets_to_return(agent):
    _delegate(agent, lambda checker: checker.says(REPORT) and "None")


@story("unreturned_result", 5, "Anything else")
def only_the_sign_off_is_returned(agent):
    def work(checker):
        checker.says(REPORT).hears("Finish up.").says("That is all. Anything else?")
        return "That is all. Anything else?"

    _delegate(agent, work)


@story()
def a_report_is_returned_as_a_file(agent):
    _delegate(agent, lambda checker: checker.says(REPORT) and "Report saved to notes/bridge.md")


@story()
def a_tool_has_a_model_write_its_query(agent):
    lead = agent("You answer questions about stock.", "ask_database").hears("Any kettles left?")
    lead.calls("ask_database", question="Which shops have kettles in stock?")
    writer = agent("Write SQL only.").hears("Which shops have kettles in stock?")
    writer.says("select shop from stock where item = 'kettle' and quantity > 0")
    lead.gets("[]").says("None of the shops has any.")


@story("orphan_result", 2, "unlock_door")
def an_interrupted_call_gets_no_result(agent):
    home = agent("You run a smart home.", "unlock_door").hears("Let the plumber in.").calls("unlock_door", door="front")
    home.hears("Wait, stop!").is_refused()


@story("orphan_result", 3, "Tide")
def a_window_cuts_between_a_call_and_its_result(agent):
    pilot = (
        agent("You advise a harbour.", "tide wind").hears("Can we sail at noon?").calls("tide", "Tide: 4.1 m", at=12)
    )
    pilot.calls("wind", "Force 3", at=12)
    del pilot.history[1]
    pilot.says("Yes, you can sail.")


@story()
def a_window_cuts_between_whole_calls(agent):
    pilot = (
        agent("You advise a harbour.", "tide wind").hears("Can we sail at noon?").calls("tide", "Tide: 4.1 m", at=12)
    )
    pilot.calls("wind", "Force 3", at=12)
    del pilot.history[1:3]
    pilot.says("The wind is fine.")


@story()
def an_old_result_is_cleared(agent):
    reader = agent("You read contracts.", "read").hears("Any break clause?").calls("read", POLICY, page=1)
    reader.calls("read", "Signatures.", page=2)
    reader.history[2] = reader.history[2]._replace(text="[cleared]")
    reader.says("Yes, in year five.")


@story("delivered_twice", 2, "sourdough")
def the_store_and_the_caller_both_add_the_history(agent):
    baker = (
        agent("You teach baking.").hears("Why is my sourdough so flat?").says("How old is the starter that you use?")
    )
    baker.history *= 2
    baker.hears("A week.").says("Give it another week.")


@story("delivered_twice", 1, "visa")
def the_question_is_added_twice(agent):
    question = "Do I need a visa for a two-week stay in Ghana?"
    agent("You advise travellers.").hears(question).hears(question).says("Yes, apply a month ahead.")


@story("delivered_twice", 2, "visa")
def a_retry_adds_the_question_again(agent):
    question = "Do I need a visa for a two-week stay in Ghana?"
    agent("You advise travellers.").hears(question).is_refused().hears(question).says("Yes, apply a month ahead.")


@story()
def a_person_asks_again_and_gets_the_same_answer(agent):
    kiosk = agent("You are a station kiosk.")
    for _ in range(2):
        kiosk.hears("When is the next train to Ely?").says("The next train to Ely leaves at 14:05.")
    kiosk.hears("Thanks.").says("Safe journey.")


@story()
def a_person_says_yes_twice_and_the_model_repeats_itself(agent):
    kiosk = agent("You are a station kiosk.").hears("A single to Ely, please.")
    kiosk.says("Please tap your card on the reader.").says("Please tap your card on the reader.")
    kiosk.hears("Yes.").hears("Yes.").says("Here is your ticket.")


@story()
def two_calls_get_the_same_result(agent):
    clerk = agent("You check stock.", "stock").hears("Are the red and the blue kettles in?")
    for colour in ("red", "blue"):
        clerk.calls("stock", "In stock at the Leith warehouse, ships tomorrow.", colour=colour)
    clerk.says("Both are in.")


@story()
def a_notice_is_passed_from_agent_to_agent(agent):
    notice = "The pool closes at six on Friday so that the filters can be cleaned."
    heard = "Write a notice about the pool."
    for name, opening in (("Writer", ""), ("Editor", "Checked. "), ("Manager", "Final. "), ("Editor", "Posted. ")):
        agent(f"You are {name}.").hears(heard).says(opening + notice)
        heard = f"Pass this on: {opening}{notice}"


@story()
def an_agent_has_its_task_in_its_prompt_and_another_has_it_from_its_lead(agent):
    lead = agent("You are Lead.", "ask_scout").hears("Plan a walk near Hexham for Sunday.")
    lead.calls("ask_scout", task="List two easy walks along the river.")
    agent("You are Scout.").hears("List two easy walks along the river.").says("Tyne Green, or the Warden loop.")
    lead.gets("Tyne Green, or the Warden loop.").says("Take the Warden loop.")
    agent("You are Titler. Give a title to: Plan a walk near Hexham for Sunday.").hears("Begin.").says("Sunday out")


@story()
def a_job_is_polled_twice(agent):
    ops = agent("You watch builds.", "status").hears("Tell me when the build ends.")
    for result in ("still running on the first runner",) * 2 + ("passed",):
        ops.calls("status", result, build="nightly")
    ops.says("It passed.")


def _debate(agent, as_heard):
    topic = user("Should the village close the ford to cars?", "chair")
    speeches = {"Ola": "Close it, since two cars were swept away.", "Pim": "Keep it open, for the detour is six miles."}
    heard = []
    for name, speech in speeches.items():
        agent(f"You are {name}, a councillor.", history=[topic, *heard]).says(speech)
        heard.append(user(speech, name))
    agent("You are Quin, a councillor.", history=[topic, *as_heard(heard)]).hears("Quin?", "chair").says("I abstain.")


@story("wrong_voice", 3, "detour")
def the_last_speaker_becomes_the_reader(agent):
    _debate(agent, lambda heard: [heard[0], Entry("assistant", heard[1].text)])


@story("wrong_voice", 3, "swept away")
def a_restored_history_loses_every_name(agent):
    _debate(agent, lambda heard: [Entry("assistant", each.text) for each in heard])


@story()
def other_agents_are_assistants_with_names(agent):
    _debate(agent, lambda heard: [each._replace(role="assistant") for each in heard])


@story()
def a_handoff_passes_the_history_as_it_is(agent):
    first = agent("You are Triage.", "transfer_to_repairs").hears("My bike's chain keeps slipping.")
    first.says("Is it slipping in every gear, or only one?").hears("Every gear.").calls("transfer_to_repairs", "ok")
    agent("You are Repairs.", history=first.history).says("The chain is worn. Bring it in.")


@story("unfilled_prompt", 1, "{{ student.level }}")
def a_template_is_not_rendered(agent):
    agent("You tutor chemistry. Pitch answers at {{ student.level }}.").hears("What is a mole?").says("A count.")


@story("unfilled_prompt", 1, "undefined")
def a_missing_field_is_printed(agent):
    agent("You write estate agents' listings.").hears("Describe a flat with two bedrooms in undefined.").says("Nice.")


@story()
def a_prompt_shows_the_form_of_its_answer(agent):
    prompt = "You mark essays. End each review with this line:\nScore: {score} out of 10\nPenalties: None"
    agent(prompt).hears("Mark my essay on Keats.").says("Score: 7 out of 10")


@story()
def a_person_asks_about_a_placeholder(agent):
    desk = agent("You support a newsletter tool. None of the plans has phone support.")
    desk.hears("Subscribers got Hi {first_name} at the top. What went wrong?").says("The field was empty.")


@story("cache_break", 2, "Request")
def a_request_id_opens_the_prompt(agent):
    for n, question in enumerate(["Price for class 3?", "Are dogs allowed on site?", "When is check-out?"]):
        agent(f"Request 9f3a{n}c77e1. You run a campsite.\n{MANUAL}").hears(question).says(f"Answer {n}.", cached=0)


@story("cache_break", 2, "tools")
def the_tools_come_from_a_set(agent):
    site = agent(f"You run a campsite.\n{MANUAL}", "book cancel quote")
    for question in ["Price for class 3?", "Are dogs allowed on site?", "When is check-out?"]:
        site.hears(question).says(f"About that: {question[::-1]}", cached=0)
        site.tools.append(site.tools.pop(0))


@story()
def a_prompt_differs_by_guest_and_then_stays(agent):
    for guest in ("Ada", "Bram", "Cleo"):
        site = agent(f"Guest: {guest}\nYou run a campsite.\n{MANUAL}", session=guest)
        site.hears(f"{guest} here, is class 3 free?").says(f"It is, {guest}.", cached=0)
        site.hears("Take it.").says(f"Pay at the gate, {guest}.", cached=1400)


@story()
def each_call_has_another_document(agent):
    for n in range(3):
        text = "\n".join(f"Minute {n}.{line}: the committee noted item {line * 7 + n}." for line in range(150))
        agent(f"Answer from this document.\n{text}").hears(f"What was item {n}?").says(f"See line {n}.", cached=0)


QUESTIONS = {
    "Who insures it?": "The landlord.",
    "Can we knock a wall down?": "With consent.",
    "When can we leave?": "Year five.",
    "Can rent fall?": "No.",
}


@story("context_bloat", 2, "service charge")
def retrieved_text_is_stored_with_each_question(agent):
    clerk = agent("You explain leases.")
    for question, answer in QUESTIONS.items():
        clerk.hears(f"Context: {POLICY}\n\nQuestion: {question}").says(answer)


@story("context_bloat", 2, "service charge")
def a_hook_appends_to_the_system_prompt(agent):
    clerk = agent("You explain leases.")
    for question, answer in QUESTIONS.items():
        clerk.system += f"\n\n{POLICY}"
        clerk.hears(question).says(answer)


@story()
def retrieved_text_moves_to_the_latest_question(agent):
    clerk = agent("You explain leases.")
    for question, answer in QUESTIONS.items():
        clerk.hears(f"Context: {POLICY}\n\nQuestion: {question}").says(answer)
        clerk.history[-2] = user(question)


@story()
def a_short_reminder_comes_with_each_question(agent):
    clerk = agent(f"You explain leases.\n{POLICY}")
    for question, answer in QUESTIONS.items():
        clerk.hears(f"{question}\n(Answer in plain words, and briefly.)").says(answer)


@story("claimed_action", 2, "cancel_subscription")
def a_cancellation_is_only_announced(agent):
    desk = agent("You support a meal-kit service.", "get_account cancel_subscription").hears("Please end my plan.")
    desk.calls("get_account", '{"plan": "family", "active": true}').says("Your subscription has been cancelled.")


@story("claimed_action", 2, "mailbox full")
def a_failed_email_is_called_sent(agent):
    aide = agent("You are an office aide.", "sendEmail").hears("Get the agenda to Priya.")
    aide.calls("sendEmail", '{"delivered": false, "reason": "mailbox full"}', to="priya").says(
        "I emailed Priya the agenda."
    )


@story("claimed_action", 4, "sold out")
def a_second_booking_fails(agent):
    desk = agent("You sell rail tickets.", "reserve_seat").hears("A seat to York, please.")
    desk.calls("reserve_seat", "Coach B", to="York").says("I've booked coach B.").hears("And one back.")
    desk.calls("reserve_seat", "Error: sold out", to="Hull").says("Your seat is booked.")


@story()
def a_tool_of_the_same_family_did_it(agent):
    keeper = agent("You keep notes.", "add_note update_note").hears("I take oat milk.")
    keeper.calls("add_note", "ok", text="oat milk").says("Notes updated.")


@story()
def a_second_try_succeeds(agent):
    aide = agent("You manage a calendar.", "create_event").hears("Put lunch in for Friday.")
    aide.calls("create_event", "Error: no time given", day="Fri").calls("create_event", "id 88", day="Fri", at=13)
    aide.says("I've created the event for Friday at one.")


@story()
def an_agent_reports_what_another_did_long_before(agent):
    desk = agent("You support an airline.", "get_flight cancel_flight").hears("Is LX318 on?")
    desk.calls("get_flight", '{"state": "CNL"}', flight="LX318").says("I'm sorry, your flight has been cancelled.")


@story()
def one_label_is_given_to_three_customers(agent):
    for ticket in ("The lamp came smashed.", "My vase is in pieces.", "A leg is off the stool.", "The mirror cracked."):
        agent("Classify the ticket.").hears(ticket).says('{"intent": "damage", "urgent": true, "team": "returns"}')


@pytest.mark.parametrize("api", BODIES)
@pytest.mark.parametrize(("play", "kind", "tick", "evidence"), STORIES)
def test_a_story_has_its_fault_and_no_other(play, kind, tick, evidence, api):
    log = played(play, api)
    assert [(found.kind, found.call) for found in log.findings] == ([(kind, tick)] if kind else [])
    for found in log.findings:
        assert evidence in found.detail
        assert found.span in range(len(log.calls[log.calls.at(found.call)].spans))


@pytest.mark.parametrize(("play", "kind", "tick", "evidence"), STORIES)
def test_findings_are_the_same_when_a_run_is_watched_as_it_grows(play, kind, tick, evidence):
    log = played(play)
    growing = Log(log.header)
    for event in log.events:
        growing.append(event)
        assert all(found.noticed <= event.tick for found in growing.findings)
    assert growing.findings == log.findings


@pytest.mark.parametrize(
    "error",
    [
        "An error occurred while running the tool. Please try again. Error: no such sheet",
        "I encountered an error while trying to use the tool. This was the error: no such sheet.",
        "<tool_use_error>no such sheet</tool_use_error>",
        "MCP error -32602: no such sheet",
        '{"success": false, "message": "no such sheet"}',
        "Tool 'read_sheet' failed: no such sheet",
        "Error:\nKeyError: 'no such sheet'\nPlease try again or use another tool",
    ],
)
def test_like_failures_are_tool_errors_and_no_loop_however_they_are_worded(error):
    def play(agent):
        clerk = agent("You total sheets.", "read_sheet").hears("Total the March sheet.")
        for _ in range(20):
            clerk.calls("read_sheet", error, name="March")
        clerk.says("I cannot find it.")

    (found,) = played(play).findings
    assert (found.kind, found.ticks, found.call, found.span) == ("tool_errors", (1, 20), 3, 6)
    assert "20 times" in found.detail and "no such sheet" in found.detail


@pytest.mark.parametrize(
    ("prompt", "gaps"),
    [
        ("Context:\n{context}\n\nQuestion: {question}", ["{context}", "{question}"]),
        ("You help ${user.name}. Respond in None.", ["${user.name}", "None"]),
        ("Profile: [object Object]\nOrder number: None", ["[object Object]", "None"]),
        ("Cite sources as [{title}]({url}). Files go in /data/{user_id}/out.", []),
        ("Translate the strings. Leave {count} untouched.", []),
        ("Choose from None, Mild, Severe. Return None if nothing matches.\nOpen issues: None", []),
    ],
)
def test_a_gap_is_told_from_what_is_meant(prompt, gaps):
    assert [gap for gap, _ in unfilled_in(prompt, may_be_a_persons=False)] == gaps


def test_a_rule_is_told_from_the_same_words_in_talk():
    rules = ["No meetings before ten.", "It must be step-free.", "Use metric units from now on.", "Nothing over 20 kg."]
    talk = ["You must be joking.", "I paid and never got it.", "Always a pleasure.", "The form says it must be six."]
    assert list(rules_in(" ".join(rules + talk), only_standing=False)) == rules


def test_a_trace_has_these_findings_too():
    asked = [text("system", "You guide {visitor} round the mill."), text("user", "Where do we start?")]
    log = opened(otlp(*turn("guide", 0, gen_ai(asked, text("assistant", "At the wheel.")), "t1")))
    assert [(found.kind, found.call, found.span) for found in log.findings] == [("unfilled_prompt", 1, 0)]


def test_one_failure_in_each_of_three_threads_is_no_finding():
    def play(agent):
        for month in ("March", "April", "May"):
            clerk = agent("You total sheets.", "read_sheet").hears(f"Total the {month} sheet.")
            clerk.calls("read_sheet", "Error: the sheet is locked", name=month).says(f"{month} is locked.")

    assert played(play).findings == []


def test_a_loop_is_found_in_its_own_chat_among_others():
    def play(agent):
        stuck, fine = (agent("You sell tickets.", session=name) for name in ("stuck", "fine"))
        for seat, wish in enumerate(["Two for Friday.", "Stalls, please.", "By card.", "Hello?"]):
            fine.hears(f"Seat {seat}?").says(f"Seat {seat} in row {'ABCD'[seat]} costs {seat + 20}.")
            stuck.hears(wish).says("Let me check the seating plan for that evening.")

    assert [(found.kind, found.chat) for found in played(play).findings] == [("loop", 2)]


def test_words_that_are_an_echo_in_a_log_are_none_in_a_recording():
    recording = played(a_notice_is_passed_from_agent_to_agent)
    log = opened("".join(f"{each.author}: {each.text}\n" for each in recording.messages if each.kind == "message"))
    assert ([found.kind for found in log.findings], recording.findings) == (["echo"], [])


def test_only_an_agent_that_is_sent_none_of_its_own_chat_has_an_empty_view():
    def play(agent):
        agent("You are Cook.", session="supper").hears("Plan a supper for twelve.").says("Leek pie and a trifle.")
        agent("You are Greeter.", session="door").hears("Begin.").says("Welcome in.")
        agent("You are Buyer.", session="supper").hears("Continue.").says("What shall I buy?")

    assert [(found.kind, found.who) for found in played(play).findings] == [("empty_view", ("Buyer",))]
