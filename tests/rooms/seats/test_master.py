"""A game master, whispers, and the built-in game."""

import json
import threading

import pytest

import jamroom
from jamroom.engine.core.events import Stop
from tests.making import played, scripted
from tests.rooms.seats.making import calls, eventually
from tests.rooms.seats.server import says

ROOM = 'task = "Play."\nagents = [{ id = "ada" }, { id = "bo" }, { id = "cy" }]\n[policy]\nmaster = "rules.py:play"\n'


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Writes a master with this body, and returns its room."""
    monkeypatch.chdir(tmp_path)

    def write(*body, text=ROOM):
        (tmp_path / "rules.py").write_text("def play(room):\n" + "".join(f"    {line}\n" for line in body or ["pass"]))
        (tmp_path / "room.toml").write_text(text)
        return "room.toml"

    return write


def texts(messages):
    return [message.text for message in messages]


def test_a_doubtful_choice_is_asked_again_once_and_never_guessed(room):
    replies = {"ada": iter(["Answer: 2"]), "bo": iter(["1 or 2", "I pick 1."]), "cy": iter(["Not 1.", "Maybe 2?"])}
    turns = []

    def reply(turn):
        turns.append(turn)
        return next(replies[turn.agent])

    agents = dict.fromkeys(replies, reply)
    log = jamroom.load(room(), agents=agents, master=lambda game: game.ask_all("Which?", [1, 2])).run()
    assert [log.summary.result[who] for who in replies] == [2, 1, None]
    assert all(turn.choices == ("1", "2") and "Which?" in turn.rules for turn in turns) and len(turns) == 5
    assert all(message.author in ("operator", "master", turn.agent) for turn in turns for message in turn.view)
    assert "Answer: 2" in texts(log.view("cy"))


def test_private_lines_reach_only_those_named(room):
    def play(game):
        game.tell("For nobody.", to=[])
        game.tell("For ada.", to="ada")
        game.talk(2, among={"ada", "bo"}, lines=["Psst, {other}."])
        game.ask_all("Quietly?", ["yes"], among=["bo"])
        game.remove("bo")
        game.tell(f"{game.ask('cy', 'Well?', lines=['Fine.'])} {len(game.messages)} {game.agents}")

    log = jamroom.load(room(), master=play).run()
    assert texts(log.view("cy")) == ["Play.", "@cy Well?", "Fine.", "Fine. 11 ['ada', 'cy']"]
    assert texts(log.view("bo")) == ["Play.", *["Psst, cy."] * 4, "Quietly?", "yes"]
    assert [message.tick for message in log.messages] == list(range(12))


def test_a_file_needs_consent_and_plays_as_its_function_does(room, cli):
    assert cli("new", "game.toml", "--from", "werewolf")[0] == 0
    assert "Give --trust" in cli("run", "game.toml")[2]
    for seed in (1, 2):  # the second room reuses the first one's process
        copied = jamroom.load("game.toml", seed=seed, trust=True).run()
        assert copied.events == jamroom.load("werewolf", seed=seed).run().events


def test_globals_do_not_reach_the_next_room(room):
    file = room("play.rooms = getattr(play, 'rooms', 0) + 1", "return {'rooms': play.rooms}")
    assert [jamroom.load(file, trust=True).run().summary.result["rooms"] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("function", ["werewolf.py:multimode", "../api.py:load", "werewolf.py:play.__globals__"])
def test_only_a_built_in_files_own_functions_run_without_consent(function):
    with pytest.raises(jamroom.BadInput, match="unknown built-in function"):
        jamroom.load("werewolf", master=f"builtin:{function}")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (rules.py, line 3)"),
        ("room.ask('bob', 'Hi')", "'bob' is not in the room. It has: ada, bo, cy (rules.py, line 3)"),
        ("raise SystemExit", "SystemExit (rules.py, line 3)"),
        ("return 7", "play (rules.py, line 1) returned 7"),
        ("return {'turns': 1}", 'the key "turns"'),
    ],
)
def test_a_failure_names_the_line_and_a_fork_goes_on_once_it_is_mended(room, cli, line, error):
    start = "first = room.ask('ada', 'Which?', ['x', 'y'])"
    log = jamroom.load(room(start, line), trust=True)
    log.save("run.jsonl")
    stop = log.run().head.stop
    assert stop.reason == "failed" and error in stop.detail
    room(start, "return {'first': first}")
    out = cli("fork", "run.jsonl", "--at", stop.tick, "--trust", "--json")[1]
    assert json.loads(out)["result"]["first"] == log.log.messages[2].text


def test_a_master_that_hangs_times_out(room):
    log = jamroom.load(room("while True: pass"), trust=True, settings={"master_timeout": 0.3}).run()
    assert log.head.stop.reason == "failed" and "master_timeout" in log.head.stop.detail


def test_a_timeout_names_the_line_that_the_master_had_reached(room):
    jamroom.load(room(), trust=True).run()  # its process is kept, so the next need not wait for one to start
    hanging = room("print('hello')", "room.tell('One.')", "while True: pass")
    log = jamroom.load(hanging, trust=True, settings={"master_timeout": 1}).run()
    assert "no reply within 1 s (timeout) at rules.py, line 4. It neither" in log.head.stop.detail
    assert [call.printed for call in calls(log) if call.printed] == ["hello"]


@pytest.mark.parametrize("command", ["check", "run --trust", "bench --trust"])
@pytest.mark.parametrize("key", ["master", "speaker", "score", "agents.bo.python"])
def test_a_misspelt_function_is_an_error_before_its_file_runs(room, cli, tmp_path, command, key):
    room(text=ROOM.partition("[policy]")[0])
    (tmp_path / "rules.py").write_text("open('ran', 'w')\n# not plya\ndef play(room): pass")
    status, _, error = cli(*command.split(), "room.toml", "--set", f"{key}=rules.py:plya")
    assert status == 2 and f"{key.split('.')[-1]}: " in error and 'has no function plya. Did you mean "play"?' in error
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "source",
    ["from os import getcwd as play", "if 1:\n def play(room): pass", "globals()['play'] = id", "from rest import *"],
)
def test_a_function_that_may_be_there_is_not_refused(room, cli, tmp_path, source):
    room()
    (tmp_path / "rules.py").write_text(source)
    assert cli("check", "room.toml")[0] == 0


def test_a_fork_refuses_rules_that_would_have_played_the_past_otherwise(room, cli):
    cli("run", room("room.tell('One.')", "room.tell('Two.')"), "--trust", "--save", "run.jsonl")
    room("room.tell('Uno.')", "room.tell('Two.')")
    status, out, _ = cli("fork", "run.jsonl", "--at", 1, "--trust", "--json")
    assert status == 1 and "does not repeat its tell of tick 1" in json.loads(out)["stop"]["detail"]


def test_an_edited_answer_changes_the_game(room, cli):
    cli("run", room("return {'n': room.ask('ada', 'How many?', range(100))}"), "--trust", "--save", "run.jsonl")
    out = cli("fork", "run.jsonl", "--at", 2, "--edit", "Answer: 77", "--trust", "--json")[1]
    assert json.loads(out)["result"]["n"] == 77


def test_each_stage_plays_its_own_game(room):
    stage = '[[stages]]\nname = "{}"\nprotocol = "chat"\npolicy = {{ master = "rules.py:play" }}\n'
    text = ROOM.partition("[policy]")[0] + stage.format("One") + stage.format("Two")
    log = jamroom.load(room("room.tell('Hello.')", "return {'read': len(room.messages)}", text=text), trust=True).run()
    assert [stage["result"]["read"] for stage in log.summary.result["stages"]] == [2, 4]


def test_a_game_that_is_left_leaves_no_thread():
    before = set(threading.enumerate())
    jamroom.load("werewolf").run(5)
    jamroom.load("werewolf", ticks=5).run()
    eventually(lambda: set(threading.enumerate()) <= before)


@pytest.mark.parametrize("seed", range(5))
def test_a_villager_reads_nothing_of_the_night(seed):
    log = jamroom.load("werewolf", seed=seed).run()
    assert [event.reason for event in log.events if type(event) is Stop] == ["finished"]
    villagers = [message.to[0] for message in log.messages if message.text == "You are a villager."]
    assert len(villagers) == 5
    for who in villagers:
        assert texts(message for message in log.view(who) if message.to) == ["You are a villager."]


def test_a_bench_measures_what_the_master_returns(room):
    def toss(game):
        return {"heads": game.ask("ada", "Call.", ["heads", "tails"]) == "heads"}

    assert 35 < jamroom.bench(room(), master=toss, rooms=100).arms["room"].measures["heads"] < 65


def test_a_turn_has_its_own_seeded_generator():
    def draws(seed):
        agents = {"ada": lambda turn: f"{turn.random.random()} {turn.random.random()}"}
        return jamroom.load("launch", seed=seed, agents=agents).run(1).messages[1].text.split()

    assert draws(1) == draws(1) != draws(2) and len(set(draws(1))) == 2


@pytest.mark.parametrize(
    ("line", "text", "readers"),
    [
        ("!whisper @bo I distrust @cy.", "@bo I distrust @cy.", ("ada", "bo")),
        ("**!Whisper** @bo and @cy: hi", "@bo and @cy: hi", ("ada", "bo", "cy")),
        ("!whisper @bob secret", "@bob secret", ("ada",)),
        ("!whisper secret for @bo", "secret for @bo", ("ada",)),
        ("Say !whisper @bo to hide it.", "Say !whisper @bo to hide it.", None),
    ],
)
def test_a_whisper_goes_to_those_named_alone(line, text, readers):
    agents = scripted(ada=[line], bo=[], cy=[])
    message = played(task="Go.", agents=agents, policy={"whispers": True}).messages[1]
    assert (message.text, message.audience) == (text, readers)
    assert played(task="Go.", agents=agents).messages[1].audience is None


def test_a_model_is_told_the_choices_and_the_case_reaches_the_master(room, server, tmp_path):
    (tmp_path / "rows.csv").write_text("fruit\npear\nplum\n")
    server.will(says("Not the fig.\nAnswer: plum"))
    file = room("return {'ate': room.ask('ada', 'Which?', ['fig', room.case['fruit']])}")
    seat = {"agents.ada.model": "tiny", "agents.ada.base_url": server.url}
    log = jamroom.load(file, cases="rows.csv", case=1, settings=seat, trust=True).run()
    assert log.summary.result["ate"] == "plum" and "The choices are: fig; plum." in server.calls[0].text


def test_sealed_answers_reach_the_master_alone(room):
    log = jamroom.load(room(), master=lambda game: game.ask_all("Your bid?", range(99), private=True)).run()
    for who in ("ada", "bo", "cy"):
        assert texts(log.view(who)) == ["Play.", "Your bid?", str(log.summary.result[who])]


def test_a_simulated_player_keeps_its_brief_to_itself_and_does_not_vote_for_itself(room):
    def play(game):
        game.talk(3)
        return {"self_votes": sum(k == v for _ in range(9) for k, v in game.ask_all("Who?", game.agents).items())}

    log = jamroom.load(room(), master=play, settings={"agents.*.brief": "The clock is worth 120."}).run()
    assert not any("120" in text for text in texts(log.messages))
    assert log.summary.result["self_votes"] == 0 and not log.summary.unsaid


@pytest.mark.parametrize("call", [lambda game: game.phase("Again"), lambda game: game.talk(among=[])])
def test_a_master_that_goes_round_with_nobody_speaking_fails_at_once(room, call):
    def play(game):
        while True:
            call(game)

    stop = jamroom.load(room(), master=play).run().head.stop
    assert (stop.reason, stop.tick) == ("failed", 1) and "endless loop" in stop.detail


def test_code_finds_a_column_as_a_template_does_and_the_master_is_blamed_before_the_scorer(room, cli, tmp_path):
    (tmp_path / "lots.csv").write_text("Top Bid,Lot\n120,clock\n")
    file = room(
        "room.tell(room.case['top_bid'] + room.case.get('LOT') + room.case.get('none', '!'))",
        "room.case['top_bd']",
        text=f'cases = "lots.csv"\nscore = "score.py:score"\n{ROOM}',
    )
    (tmp_path / "score.py").write_text("def score(log, case):\n    return log.summary.result[case['lot']]\n")
    status, out, err = cli("run", file, "--trust")
    assert status == 1 and "120clock!" in out and "KeyError: 'clock'" in out
    assert "'top_bd'. Did you mean 'Top Bid'? (rules.py, line 3)" in " ".join(err.split()) and "scorer" not in err


def test_a_removed_player_is_not_said_to_have_come_late(room):
    log = jamroom.load(room(), master=lambda game: game.remove("bo") or game.tell("Gone.")).run()
    assert log.project("bo", log.head).hidden() == {"not in the room": 1}


def test_a_bench_with_no_live_agent_warns_of_no_calls(room, cli):
    file = room(text=ROOM.replace('id = "ada"', 'id = "ada", tools = ["rules.py:play"]'))
    status, _, err = cli("bench", file, "--rooms", 1, "--trust")
    assert status == 0 and "calls" not in err
