import json

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message, SpecChanged
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.catalogue import builtin_paths
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.seats.seating import seats_for
from jamroom.rooms.transcript.reader import TranscriptReader
from tests.making import authors, played, scripted
from tests.rooms.importers.opening import FIXTURES

EVERY_TICK = {"launch", "incident", "jam", "hive", "riff", "crew", "studio", "werewolf"}
SCRIPTED = {
    "task": "@ada go",
    "agents": [*scripted(ada=["@bo one", "@cy two", "three"], bo=["@ada four"]), {"id": "cy"}],
    "desks": [{"id": "back", "members": ["bo", "cy"], "responder": "auto"}],
    "cues": [
        {"tick": 3, "desk": "back", "text": "five"},
        {"tick": 3, "to": ["ada"], "text": "six"},
        {"leave": "bo"},
        {"text": "@bo @ada seven"},
        {"join": "bo"},
    ],
}


def opened(fork):
    return fork.open(seats_for(fork.spec(), ""))


def forked(parent, tick, **changes):
    return opened(Fork(parent=parent, tick=tick, **changes)).run()


def saved(room, path):
    room.save(path)
    room.run()
    return jamroom.open_transcript(path)


def texts(log):
    return [message.text for message in log.messages]


@pytest.mark.parametrize("name", builtin_paths())
def test_an_unchanged_fork_of_a_saved_room_repeats_it(name, tmp_path):
    original = saved(jamroom.load(name, seed=3), tmp_path / "run.jsonl")
    events = original.events
    stride = 1 if name in EVERY_TICK else 1 + original.ticks // 8  # the cost grows with the square of the length
    for tick in {*range(0, original.ticks, stride), original.ticks}:
        assert forked(original, tick).events == events, f"from tick {tick}"


@pytest.mark.parametrize("speaker", ["ladder", "round_robin", "random", "relay"])
def test_an_unchanged_fork_repeats_scripts_cues_and_moves(speaker):
    original = played(**SCRIPTED, policy={"speaker": speaker, "max_ticks": 20})
    for tick in range(original.ticks + 1):
        assert forked(original, tick).events == original.events, f"from tick {tick}"


def test_a_fork_of_a_fork_keeps_its_change():
    first = forked(jamroom.load("jam").run(), 10, options=Options(seed=9))
    second = forked(first, 20)
    assert second.events == first.events
    assert [origin.tick for origin in second.header.forks] == [10, 20]


@pytest.mark.parametrize("name", builtin_paths())
def test_every_room_takes_a_line_an_edit_and_a_seed_and_reopens(name, tmp_path):
    original = jamroom.load(name).run()
    said = [message for message in original.messages if message.kind == "message"]
    for number, message in enumerate({said[0], said[len(said) // 2], said[-1]}):
        plan = Fork(parent=original, tick=message.tick, edit="Reworded.", say="Said.", options=Options(seed=5))
        room = opened(plan)
        reopened = saved(room, tmp_path / f"{number}.jsonl")
        assert reopened.messages[: message.seq] == original.messages[: message.seq]
        assert (reopened.messages[message.seq].author, texts(reopened)[message.seq]) == (message.author, "Reworded.")
        assert [(m.tick, m.author) for m in reopened.messages if m.text == "Said."] == [(message.tick + 1, "operator")]
        assert reopened.summary == room.log.summary
        assert reopened.summary.stop and reopened.summary.seed == 5


def test_an_edit_changes_who_is_woken():
    original = played(task="@ada go", agents=scripted(ada=["@bo yours"], bo=["bo here"], cy=["cy here"]))
    assert authors(forked(original, 1, edit="@cy yours")) == ["operator", "ada", "cy"]


def test_a_setting_holds_from_the_next_tick_and_leaves_the_past_alone():
    original = jamroom.load("launch").run()
    fork = forked(original, 5, options=Options(settings={"window": 2}))
    assert [event.settings for event in fork.events if type(event) is SpecChanged] == [("window=2",)]
    assert fork.view("ada", at=4) == original.view("ada", at=4)
    assert len(fork.view("ada", at=9)) == 2
    assert fork.header.room == original.header.room


def test_a_fork_after_the_budget_is_spent_gets_more():
    agents = [{"id": "ada", "script": ["again"], "repeat": True}]
    original = played(task="go", agents=agents, policy={"speaker": "round_robin", "max_ticks": 4})
    assert forked(original, 4, say="More.").ticks > 5


def test_an_imported_log_forks_into_a_room_of_its_speakers(tmp_path):
    path = tmp_path / "theirs.jsonl"
    lines = [{"role": "assistant", "name": name, "content": "Hello."} for name in ("Ada Park", "bo")]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    fork = saved(Fork(parent=jamroom.open_transcript(path), tick=1, say="@bo and now?").open(), tmp_path / "f.jsonl")
    assert authors(fork)[:4] == ["Ada Park", "bo", "operator", "bo"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tick": 999}, "there is no tick 999"),
        ({"tick": -1}, "there is no tick -1"),
        ({"tick": 5, "options": Options(ticks=2)}, "ends before tick 5"),
        ({"tick": 5, "options": Options(settings={"max_hop": 2})}, "max_hops"),
        ({"tick": 5, "options": Options(settings={"desks.backend.members": ["ada"]})}, "who sits where"),
        ({"tick": 5, "say": "Hi", "desk": "backed"}, 'Did you mean "backend"'),
    ],
)
def test_a_fork_that_cannot_be_made_says_why(changes, words):
    with pytest.raises(BadInput, match=words):
        Fork(parent=jamroom.load("launch").run(), **changes).open()


def test_a_silent_tick_has_nothing_to_edit():
    original = played(**SCRIPTED)
    spoken = {event.tick for event in original.events if type(event) is Message}
    with pytest.raises(BadInput, match="nobody spoke"):
        forked(original, min(set(range(original.ticks)) - spoken), edit="Hi")


def test_a_fork_waits_for_its_tick_to_be_read(tmp_path, small_pages):
    saved(jamroom.load("launch"), tmp_path / "run.jsonl")
    reader = TranscriptReader(tmp_path / "run.jsonl")
    while reader.read_more().doing == "indexing":
        pass
    with pytest.raises(BadInput, match="not been read as far as tick 40"):
        Fork(parent=reader.log, tick=40).open()


def test_the_command_saves_a_fork_and_leaves_the_original(cli, tmp_path):
    original, new = tmp_path / "run.jsonl", tmp_path / "new.jsonl"
    cli("run", "launch", "--save", original)
    before = original.read_bytes()
    status, out, _ = cli("fork", original, "--at", 7, "--say", "Wait.", "--desk", "#backend", "--save", new, "--json")
    assert status == 0 and json.loads(out) == json.loads(cli("report", new, "--json")[1])
    said = jamroom.open_transcript(new).messages[8]
    assert (said.author, said.desk, said.text) == ("operator", "backend", "Wait.")
    status, _, error = cli("fork", original, "--at", 3, "--save", original)
    assert status == 2 and "reads that file" in error
    assert original.read_bytes() == before


def test_a_fork_of_an_imported_log_says_that_its_agents_are_stand_ins(cli, tmp_path):
    theirs, ours = FIXTURES / "ag2_console.log", tmp_path / "fork.jsonl"
    assert cli("fork", theirs, "--at", 1, "--say", "Stop.", "--save", ours)[1].count("simulated stand-ins") == 1
    assert "simulated stand-ins" in cli("diff", theirs, ours)[1]
    assert cli("fork", ours, "--at", 3)[1].count("stand-ins") == 0


def test_of_too_many_speakers_those_who_matter_are_seated(cli, tmp_path):
    records = [{"name": f"p{number}", "role": "assistant", "content": f"Line {number}."} for number in range(400)]
    (theirs := tmp_path / "crowd.json").write_text(json.dumps(records))
    status, out, _ = cli("fork", theirs, "--at", 390, "--say", "@p3 and you?", "--save", tmp_path / "fork.jsonl")
    log = jamroom.open_transcript(tmp_path / "fork.jsonl")
    assert status == 0 and "256 of the 400 speakers are seated" in out
    assert log.messages[392].author == "p3" and {"p390", "p136"} < log.head.roster.agents.keys()
    assert log.state_at(200).roster.agents.keys() == {record["name"] for record in records}


def test_a_line_for_one_agent_is_private():
    log = Fork(parent=jamroom.load("launch").run(), tick=2, say="Between us.", to="bo").open().run(1)
    assert [any(m.text == "Between us." for m in log.view(who, 3)) for who in ("bo", "dee")] == [True, False]
