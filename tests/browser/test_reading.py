"""The page, as a colleague who was sent it would use it."""

import json

import pytest
from playwright.sync_api import expect

import jamroom
from jamroom.engine.core.events import Exchange, Floor, Message, Passed
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from tests.making import played, scripted
from tests.recording.test_saved import RECORDING

LONG = "\n".join(f"line {number}" for number in range(80)) + "\nthe needle"


def room(name):
    return jamroom.load(name).run()


def top_of(page, selector):
    return round(page.locator(selector).bounding_box()["y"])


def with_a_long_message():
    script = [*(f"Short {number}." for number in range(30)), LONG, *(f"Later {number}." for number in range(30))]
    return played(task="Go.", agents=scripted(ada=script), policy={"speaker": "round_robin"})


@pytest.mark.parametrize(
    "text", [LONG, "one sentence, " * 300, f"**Log**\n```\n{LONG}\n```\nEnd.", "- a\n  - b\n" * 30]
)
def test_a_long_message_is_folded_and_unfolds_whole(opened, text):
    page = opened(played(task=text, agents=scripted(ada=[])))
    assert 100 < page.locator("#m0").bounding_box()["height"] < 400
    page.click("#m0 .unfold")
    assert page.locator("#m0").bounding_box()["height"] > 600
    assert page.locator("#m0 .text").last.text_content() == text


def test_unfolding_and_folding_keep_the_message_in_sight(opened):
    page = opened(with_a_long_message(), "#tick=31")
    before = top_of(page, "#m31")
    page.click("#m31 .unfold")
    assert top_of(page, "#m31") == before
    page.click("#m31 .unfold")
    expect(page.locator("#m31 header")).to_be_in_viewport()


def test_code_in_a_tool_call_has_its_lines_and_markdown_is_laid_out(opened, tmp_path):
    call = {"id": "1", "function": {"name": "run", "arguments": json.dumps({"code": "if x:\n    y()"})}}
    records = [{"role": "assistant", "tool_calls": [call]}, {"role": "assistant", "content": "- **Done**"}]
    (path := tmp_path / "theirs.json").write_text(json.dumps(records))
    page = opened(jamroom.open_transcript(path))
    assert page.inner_text("#m0 .laid") == "run\n  code:\n    if x:\n        y()"
    expect(page.locator("#m1 li strong")).to_have_text("Done")
    page.click("#m1 .raw")
    expect(page.get_by_text("- **Done**")).to_be_visible()


def test_a_finding_shows_its_messages_in_full_every_time(opened):
    log = room("crew-build-first")
    page, (first, last) = opened(log), log.findings[0].ticks
    about = [f"#m{message.seq}" for message in log.messages if first <= message.tick <= last]
    for _ in range(2):
        page.evaluate("scrollTo(0, 0)")
        page.locator(".finding").first.click()
        expect(page.locator(about[0])).to_be_in_viewport()
    assert page.locator("article.about").count() == len(about) and not page.locator("article.about.later").count()


def test_a_citation_keeps_the_tick_and_the_view_and_back_returns(opened):
    log = room("hive")
    viewer = log.participants()[0]
    page = opened(log, f"#tick={log.ticks}&as={viewer}", size=(1280, 360))
    citation = page.locator(".cited").last
    citation.scroll_into_view_if_needed()
    before, cited = page.evaluate("scrollY"), "#m" + citation.get_attribute("data-seq")
    citation.click()
    expect(page.locator(cited)).to_be_in_viewport()
    assert page.url.endswith(f"#tick={log.ticks}&as={viewer}&m={cited[2:]}") and page.evaluate("scrollY") != before
    page.go_back()
    assert page.evaluate("scrollY") == pytest.approx(before, abs=1)


def test_a_change_of_view_keeps_the_readers_place(opened):
    page = opened(with_a_long_message(), size=(1280, 500))
    page.evaluate("scrollBy(0, document.querySelector('#m40').getBoundingClientRect().top - 200)")
    page.click('.seat[data-who="operator"]')
    assert top_of(page, "#m40") == pytest.approx(200, abs=1)


def test_a_hidden_run_explains_its_cause_and_opens(opened):
    page = opened(room("launch"), "#tick=21&as=dee")
    gap = page.locator(".gap").first
    expect(gap).to_contain_text("said at a desk where they do not sit")
    expect(page.locator(".unseen:visible")).to_have_count(0)
    gap.click()
    expect(page.locator(".unseen").first).to_be_visible()


def test_the_result_the_stages_and_the_plot(opened):
    page = opened(room("studio"))
    expect(page.locator("#result")).to_contain_text("delivered yes")
    page.click("#stages >> text=Decide")
    expect(page.locator(".aside.stage").first).to_contain_text("Decide")
    page.click("text=Plot")
    expect(page.locator("#plot .names span")).to_have_text(["Ideas", "Decide", "Build"])
    page.locator("#plot svg").first.click(position={"x": 0.5, "y": 10})
    assert page.url.endswith("#tick=0")


def test_a_trace_leads_to_the_turn_that_lacked_the_fact(opened):
    page = opened(room("incident"))
    page.click("#tools >> text=Trace")
    page.click("#facts >> text=disk")
    expect(page.locator("#lanes")).to_contain_text("never had it: other desk")
    page.locator("#lanes .mark.bad").first.click()
    expect(page.locator("#view")).to_be_visible()


def test_a_recorded_calls_prompt_opens(opened):
    log = jamroom.open_transcript(RECORDING)
    page = opened(log)
    assert page.locator(".asked").count() == len(log.calls.exchanges)
    assert page.locator(".aside").count() == sum(bool(event.caption()) for event in log.events)
    page.locator(".asked").last.click()
    request = log.calls.request(len(log.calls.exchanges) - 1)
    assert page.locator("#prompt .sent").count() == len(request.items)
    expect(page.locator("#prompt")).to_contain_text(request.system_prompt)


def test_failed_empty_and_selector_calls_have_a_prompt_button(opened):
    def call(tick, seat, **fields):
        return Exchange(tick, seat, prompt=(("user", f"asked on {tick}"),), **fields)

    events = [
        Message(0, 0, "operator", "Go."),
        *(Floor(1, "ada", "turn"), call(1, "ada", error="timed out"), Passed(1, "ada", "timed out")),
        call(2, "ada"),
        call(3, "ada", error="status 500"),
        *(call(4, "selector", purpose="speaker", reply="ada"), Floor(4, "ada", "selector")),
        *(call(4, "ada", reply="Hi."), Message(4, 1, "ada", "Hi.")),
    ]
    page = opened(Log.of(Header(played(agents=scripted(ada=[])).header.room), events))
    captions = ["ada passed: timed out", "ada replied with nothing", "ada's call failed: status 500"]
    expect(page.locator(".aside span")).to_have_text([*captions, "selector answered: ada"])
    calls = [event for event in events if type(event) is Exchange]
    for button, each in zip(page.locator(".asked").all(), calls, strict=True):
        button.click()
        expect(page.locator("#prompt h2")).to_contain_text(f"What {each.seat} was sent at tick {each.tick}")
        expect(page.locator("#prompt .sent p")).to_have_text(f"asked on {each.tick}")
        page.click("#prompt .close")


def test_a_ticks_link_keeps_the_view_when_it_is_copied(opened):
    page = opened(room("launch"))
    page.click('.seat[data-who="dee"]')
    assert page.get_attribute("#m0 .tick", "href") == "#tick=0&as=dee"
    page.click(".seat >> nth=0")
    assert page.get_attribute("#m0 .tick", "href") == "#tick=0"


@pytest.mark.parametrize("width", [360, 1280])
def test_a_wide_table_scrolls_to_its_last_column(opened, width):
    table = "\n".join("|".join(["", *[cell] * 30, ""]) for cell in ("heading", "-", *["figure"] * 20))
    page = opened(played(task=table, agents=scripted(ada=[])), size=(width, 700))
    page.hover("#m0 th >> nth=0")
    page.mouse.wheel(9000, 0)
    expect(page.locator("#m0 th").last).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("[scrollX, document.documentElement.scrollWidth]") == [0, width]


def test_on_a_phone_nothing_covers_the_findings(opened):
    page = opened(room("crew-anarchy"), size=(360, 700), is_mobile=True, has_touch=True)
    page.tap("#panels")
    assert page.evaluate("[20, 60, 100].every((y) => document.elementFromPoint(100, y).closest('aside'))")


@pytest.mark.parametrize("focused", ["body", "#timeline input", ".seat >> nth=0"])
def test_keys_scroll_and_step_wherever_the_focus_is(opened, focused):
    page = opened(with_a_long_message())
    page.focus(focused)
    page.keyboard.press("ArrowDown")
    assert page.evaluate("scrollY") == 40
    page.keyboard.press("PageDown")
    assert page.evaluate("scrollY") > 400
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith(f"#tick={page.evaluate('lastTick') - 1}")


def test_the_theme_is_remembered(opened):
    page = opened(room("jam"), color_scheme="light")
    page.click("#theme")
    page.reload()
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_on_a_phone_the_controls_are_in_reach(opened):
    page = opened(room("crew-anarchy"), "#tick=50", size=(360, 700), is_mobile=True, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for control in ("#viewer", "#panels", "#back", "#step", "#timeline input"):
        box = page.locator(control).bounding_box()
        assert min(box["width"], box["height"]) >= 44 and 500 < box["y"] <= 700 - 44
    page.select_option("#viewer", "zealot")
    assert page.url.endswith("as=zealot")
    page.tap("#panels")
    page.locator(".finding").first.tap()
    expect(page.locator("article.about").first).to_be_in_viewport()


def test_a_villagers_view_has_nothing_that_is_read_from_the_whole_room(opened):
    page = opened(room("werewolf"))
    whole_room = page.locator("aside section, [data-opens], .seat span").locator("visible=true")
    assert whole_room.count() > 10 and not page.locator("#secrets").is_visible()
    page.click('.seat[data-who="ada"]')
    assert whole_room.count() == 0 and page.locator("#secrets").is_visible()
    assert "You are a wolf" not in page.inner_text("body")
