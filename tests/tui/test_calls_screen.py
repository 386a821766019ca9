"""A recorded program on screen: its threads, chats, lanes, requests and search."""

import pytest

from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.rooms.export.registry import export
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.reports.prompt import RequestPage
from jamroom.tui.session import harmony
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import DARK
from tests.engine.test_threads import Program, result, user
from tests.tui.test_calls import two_chats
from tests.tui.watcher import watch


@pytest.fixture
def opened(tmp_path):
    def open_at(log, tick):
        export(log, tmp_path / "run.jsonl", force=True)
        playback = Playback(TranscriptReader(tmp_path / "run.jsonl"))
        playback.reader.finish()
        playback.seek(tick)
        return playback

    return open_at


def test_a_thread_folds_to_a_line_and_chats_are_tabs(opened):
    async def scene(watcher):
        assert "▸ scout 2 calls · 2.2k tokens · Aston has one hall" in watcher.text and "Directory" not in watcher.text
        await watcher.press("z")
        assert "page about Birley" in watcher.text and "page about Aston" not in watcher.text
        await watcher.click("▸ scout")
        assert "page about Aston" in watcher.text
        await watcher.press("Z", "d")
        assert "Directory" not in watcher.text and "Aston" in watcher.text and "Birley" not in watcher.text
        await watcher.press("left")
        assert watcher.playback.tick == 4
        await watcher.press("end", "2")
        assert "page about Aston" in watcher.text  # though scout's latest call was for Birley

    watch(scene, opened(two_chats(), 8))


def test_among_several_chats_a_message_names_its_own(opened, cli, tmp_path):
    log = two_chats()
    first, last = log.messages[0].text[:20], log.messages[-1].text[:20]

    async def scene(watcher):
        assert f"chat 1 · {first}" in watcher.text and f"chat 2 · {last}" in watcher.text
        await watcher.press("d")
        assert first in watcher.text and "chat 1 · " not in watcher.text

    watch(scene, opened(log, 8))
    shown = cli("show", tmp_path / "run.jsonl")[1]
    assert f"chat 1 · {first}" in shown and f"chat 2 · {last}" in shown
    assert "chat 2 · " not in cli("show", tmp_path / "run.jsonl", "--chat", 2)[1]
    for name, tag in (("run.md", "tick 8 · chat 2"), ("run.html", '<span class="tag">chat 2</span>')):
        export(log, tmp_path / name)
        assert tag in (tmp_path / name).read_text()


def test_a_lane_is_of_all_an_agents_threads(opened):
    playback = opened(two_chats(), 8)
    seq = next(message.seq for message in playback.log.messages if "page about Aston" in message.text)
    scene = Scene(playback, Viewpoint(), DARK, {})
    assert (scene.cause("scout", seq), scene.cause("lead", seq)) == ("", "not sent")
    playback.seek(2)
    assert Scene(playback, Viewpoint(), DARK, {}).cause("scout", seq) == "no call since"


def test_a_trimmed_history_is_marked_and_told(opened):
    program, history = Program(), []
    for number, wish in enumerate(["No nuts, please.", "Make it for six people.", "And something sweet after."]):
        history = program.ask("You are cook.", history[-2:] + user(wish), f"Here is menu number {number}.")

    async def scene(watcher):
        assert "○" in next(row for row in watcher.text.splitlines() if "No nuts" in row)
        assert harmony.sentences(watcher.app.screen.parts.scene) == ["cook lost 2 messages that it had at tick 2."]

    watch(scene, opened(program.log, 3))


def test_search_finds_a_prompt_between_the_messages(opened):
    async def scene(watcher):
        await watcher.answer("slash", "never BOOK")
        await watcher.until(lambda: "In scout's system prompt" in watcher.told)
        assert watcher.playback.tick == 2
        await watcher.press("n")
        await watcher.until(lambda: watcher.playback.tick == 6)
        await watcher.press("enter")
        await watcher.until("What scout sent at tick 6")
        await watcher.press("escape")
        await watcher.answer("slash", "page about Aston")
        await watcher.until("tool result · Directory page about Aston")

    watch(scene, opened(two_chats(), 0))


def test_enter_on_a_finding_opens_the_request_at_its_span(opened, monkeypatch):
    program = Program()
    program.ask("You are cook.\n" + "Keep the kitchen clean.\n" * 200, user("Cook for {guest} tonight."), "Gladly.")
    found = Finding("unfilled_prompt", (1, 1), ("cook",), "A blank was left.", "Fill it.", 1, call=1, span=1)
    monkeypatch.setattr(Log, "findings", [found])

    async def scene(watcher):
        assert "◇ unfilled_prompt" in watcher.text
        await watcher.press("right_square_bracket", "enter")
        await watcher.until("Fill it.")
        strips = watcher.app.screen._compositor.render_strips()
        assert "Cook for {guest} tonight." in [part.text for row in strips for part in row if part.style.reverse]

    watch(scene, opened(program.log, 0), size=(80, 24))


@pytest.mark.parametrize("text", ["word " * 40, "x" * 99, "宽字" * 30, "a\n\nb \x1b[31m c"])
def test_a_wrapped_request_loses_nothing(text):
    program = Program()
    program.ask("Be brief.", user(text), "Yes.")
    rows = [each() for each in RequestPage.of_call(program.log.calls[0], 40, DARK).lines if callable(each)][1:]
    assert max(row.cell_len for row in rows) <= 40
    assert "".join(row.plain[14:] for row in rows) == text.replace("\n", "").replace("\x1b", "␛")


def test_findings_taken_in_steps_are_those_taken_at_once(monkeypatch):
    monkeypatch.setattr("jamroom.engine.log.program_findings.STEP_EVENTS", 4)
    program, history = Program(), user("Cook for {guest} tonight.")
    for _ in range(8):
        history = result(program.ask("You are cook.", history, ("oven", {"heat": 900})), "Error: too hot")
    stepped = program.log
    assert len(list(stepped.steps_to_findings())) > len(stepped.calls)
    assert stepped.findings == program.log.findings != []
