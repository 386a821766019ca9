"""All the detectors together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamroom
from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.engine.log.log import Log
from tests.engine.findings.scenes import TALK, scene
from tests.making import kinds

FAULTY = ["crew-anarchy", "crew-ceremony", "crew-distracted", "crew-phases", "crew-perfect-spec", "hive-cascade"]
LINES = [*TALK[:3], "", "TERMINATE", "@cat why?", "@catt hi", "!claim x", "!build x", "!approve", "!reject"]
LINES += ["Error: it broke", "!propose #a", "!support #a", "We are done.", "Refine the spec."]


def read_event_by_event(log):
    growing = Log(log.header)
    first_seen = {}
    for event in log.events:
        growing.append(event)
        for finding in growing.findings:
            first_seen.setdefault((finding.kind, finding.noticed), event.tick)
    return growing.findings, first_seen


@pytest.mark.parametrize("room", ["launch", "jam", "hive", "hive-pool", "hive-hidden", "riff"])
def test_a_healthy_room_has_no_finding(room):
    assert [seed for seed in range(1, 31) if jamroom.load(room, seed=seed).run().findings] == []


def test_a_hive_that_can_see_cascades():
    assert all(kinds(jamroom.load("hive-cascade", seed=seed).run()) == {"cascade"} for seed in range(1, 31))


@pytest.mark.parametrize("room", [*FAULTY, "jam-duo"])
def test_a_finding_appears_on_the_tick_that_it_says_it_was_noticed(room):
    log = jamroom.load(room).run()
    findings, first_seen = read_event_by_event(log)
    assert findings == log.findings != []
    assert all(first_seen[finding.kind, finding.noticed] == finding.noticed for finding in findings)


@given(
    st.lists(st.tuples(st.sampled_from(["ann", "ann", "bob", "cat", "operator"]), st.sampled_from(LINES)), min_size=25)
)
def test_findings_do_not_depend_on_how_the_log_was_cut(lines):
    log = scene(*lines)
    assert read_event_by_event(log)[0] == log.findings
    for finding in log.findings:
        assert finding.kind in kinds_of_finding()
        assert finding.who and finding.detail and finding.advice
        assert 0 <= finding.ticks[0] <= min(finding.ticks[1], finding.noticed) <= log.ticks


def test_a_long_log_keeps_a_bounded_number_of_a_kind():
    log = scene(*(("operator", f"@stranger{n} hello") for n in range(200)))
    assert 0 < len(log.findings) < 200


def test_report_prints_each_finding_with_what_to_try(cli, tmp_path):
    cli("run", "crew-vague-claims", "--save", tmp_path / "run.jsonl")
    status, out, _ = cli("report", tmp_path / "run.jsonl")
    assert status == 0
    assert "◆ claim_loop · ticks" in out
    assert "◆ duplicate_work · ticks" in out
    assert out.count("Try: ") == out.count("◆ ") - out.count("◆ finding")
