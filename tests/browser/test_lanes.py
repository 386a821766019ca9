"""The lanes beside each message."""

import json

import pytest
from playwright.sync_api import expect

import jamroom
from tests.browser.test_truth import log_of
from tests.making import played, scripted

MARKS = "[...document.querySelectorAll('article .lanes')].map(lanes => [...lanes.children].map(i => i.classList[0]))"


@pytest.mark.parametrize("name", ["links and overrides", "hive", "recording"])
def test_the_marks_are_the_engines_views_at_each_tick(opened, name):
    log = log_of(name)
    page = opened(log)
    for state in log.states(0, log.ticks):
        page.evaluate("tick => go({ tick })", state.tick)
        views = [log.project(who, state) for who in log.head.roster.agents]
        marks = page.evaluate(MARKS)
        whole = [[not view.cause(seq) and seq not in view.cut for view in views] for seq in range(state.messages)]
        assert [[mark == "has" for mark in row] for row in marks[: state.messages]] == whole
        assert not any(marks[state.messages :])


def test_hovering_gives_the_cause_and_a_view_has_no_lanes(opened):
    page = opened(log_of("incident"), "#tick=2")
    page.hover("#m2 .lanes i >> nth=0")
    expect(page.locator("#cause")).to_contain_text("ada does not have this message: other desk")
    page.click(".seat[data-who=ada]")
    expect(page.locator("#m0 .lanes")).to_be_hidden()


def test_a_tap_on_a_phone_gives_the_cause_within_the_screen(opened):
    page = opened(log_of("incident"), "#tick=12&m=0", size=(360, 640), has_touch=True, is_mobile=True)
    page.tap("#m0 .lanes i >> nth=-1")
    expect(page.locator("#cause")).to_contain_text("priya no longer has this message: window")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_many_agents_fold_to_a_count_and_a_long_page_draws_what_is_in_sight(opened):
    agents = scripted(**{f"a{number}": [f"Line {line}." for line in range(80)] for number in range(13)})
    log = played(task="Go.", agents=agents, policy={"speaker": "round_robin", "window": 5, "max_ticks": 1010})
    page = opened(log, "#tick=1010")
    expect(page.locator("#m1010 .lanes")).to_have_text("13/13")
    expect(page.locator("#m1005 .lanes")).to_have_text("0/13")
    assert page.locator(".lanes i").count() < 200


def test_a_source_that_does_not_record_views_has_no_lanes(opened, tmp_path):
    said = [{"role": "assistant", "name": who, "content": "Hello."} for who in ("ada", "bo")]
    (path := tmp_path / "chat.json").write_text(json.dumps(said))
    page = opened(jamroom.open_transcript(path))
    assert (page.locator("article").count(), page.locator(".lanes").count()) == (2, 0)
