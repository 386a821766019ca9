import json
import shlex
from pathlib import Path

import pytest

import jamroom
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.loader import Options
from tests.rooms.seats.server import refuses

ROOM = """
task = "{{ question }}"
cases = "rows.csv"
policy = { speaker = "blind" }
[[agents]]
id = "ada"
script = ["I say {{ guess }}."]
"""
ROWS = (
    "question,options,answer,guess\nSky?,blue|red,blue,blue\nGrass?,green|red,green,red\nSnow?,white|red,white,white\n"
)
SCORER = """
def score(log, case):
    if case["guess"] == "white":
        return 1 / 0
    guess = case["guess"]
    return {"correct": case["answer"] in log.messages[-1].text, "letters": len(guess), "red": guess == "red"}

def slow(log, case):
    while case["guess"] == "red":
        pass
    return len(case["guess"])
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.toml": ROOM, "rows.csv": ROWS, "rules.py": SCORER}.items():
        Path(name).write_text(text)


def bench(cli, *arguments, status=0):
    code, out, err = cli("bench", *arguments, "--json")
    assert code == status, err
    return json.loads(out)


def test_each_case_is_played_once_and_a_wrong_one_opens(cli):
    result = bench(cli, "a.toml")
    arm = result["arms"]["room"]
    assert (result["cases"], arm["correct"], arm["wrong_cases"]) == (3, 66.6667, [1])
    for words in (shlex.split(arm["watch"])[2:], ["a.toml", "--case", 1]):
        summary = json.loads(cli("run", *words, "--json")[1])
        assert (summary["seed"], summary["result"]["decision"], summary["result"]["truth"]) == (2, "red", "green")


def test_intervals_count_cases_and_not_repeats():
    Path("b.toml").write_text(ROOM.replace("{{ guess }}", "red"))
    once, often = (jamroom.bench("a.toml", "b.toml", repeats=repeats) for repeats in (1, 7))
    assert (often.rooms, often.arms["a.toml"].stops) == (21, {"finished": 21})
    assert often.arms["a.toml"].intervals == once.arms["a.toml"].intervals
    assert often.arms["b.toml"].differences == once.arms["b.toml"].differences
    assert once.arms["b.toml"].differences["correct"].mean == -66.6667


def test_a_rows_text_stays_text_in_stages_and_forks():
    text = "{{ answer }} {decision} {{ 7*7 }} {% raw %} \\1"
    Path("odd.jsonl").write_text(json.dumps({"question": text, "options": [1, 2], "answer": 2}))
    settings = {"cases": str(Path("odd.jsonl").resolve()), "stages.Debate.task": "Again: {{ question }}"}
    log = jamroom.load("debate", settings=settings).run()
    Path("odd.jsonl").unlink()
    for each in (log, Fork(parent=log, tick=1, options=Options(seed=9)).open().run()):
        said = [message.text for message in each.messages if message.author == "operator"]
        assert said == [text, f"Again: {text}", f"Give your final answer. {text}"]


@pytest.mark.parametrize(
    "saved",
    [
        ROWS.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        ROWS.replace("\n", "\r").replace("Sky?", '"The\nsky?"').encode(),
        ROWS.replace(",", "\t").encode("utf-16"),
        f"My quiz,,,\n,,,\n{ROWS},,,\n".encode(),
        f"sep=,\n{ROWS}".replace("question,options", "Question, OPTIONS ").replace(",blue,", ",BLUE,").encode(),
    ],
)
def test_a_spreadsheets_file_reads_like_a_clean_one(saved):
    Path("saved.csv").write_bytes(saved)
    clean, other = (jamroom.bench("a.toml", cases=name) for name in ("rows.csv", "saved.csv"))
    assert (other.cases, other.arms["room"].means()) == (3, clean.arms["room"].means())


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("a.toml", "{{ guess }}", "{{ gues }}", "line 7, agents[0].script[0], in case 0 (rows.csv, line 2): unknown"),
        ("a.toml", "{{ guess }}", "{{ guess }", "not closed"),
        ("a.toml", "{{ guess }}", "{{ guess.upper() }}", "not a column"),
        ("a.toml", "cases =", 'score = "rules.py:mark"\ncases =', "no function mark"),
        ("rows.csv", "white,white", "white", 'case 2 (rows.csv, line 4): unknown column "guess"'),
        ("rows.csv", "red,white,", "red,black,", 'case 2 (rows.csv, line 4): unknown option "black"'),
        ("rows.csv", "red,white,", "red,,", "line 4: this case has no answer"),
        ("rows.csv", "Snow?", "", "line 4): the task comes out blank"),
        ("rows.csv", "Snow?", "Snow, or ice?", "line 4: it has 5 cells"),
        ("rows.csv", "Grass?", '"Grass?', "line 3: a quote is not closed"),
    ],
)  # fmt: skip
def test_a_fault_in_any_case_is_named_before_anything_runs(cli, file, old, new, named):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    for command in ("check", "bench"):
        status, out, err = cli(command, "a.toml")
        assert (status, out) == (2, "") and named in err


def test_a_scorer_needs_consent_and_its_exception_costs_only_that_score(cli):
    scored = ("a.toml", "--arm", "room", "--set", "score=rules.py:score")
    assert "rules.py" in cli("bench", *scored)[2] and cli("bench", *scored)[0] == cli("run", *scored)[0] == 2
    result = bench(cli, *scored, "--trust", status=1)
    arm = result["arms"]["room"]
    assert (arm["correct"], arm["measures"]["letters"], arm["measures"]["red"], arm["unscored"]) == (50, 3.5, 50, 1)
    assert "case 2, seed 3: ZeroDivisionError: division by zero (rules.py, line 4)" in result["notices"][0]
    assert json.loads(cli("run", *scored, "--trust", "--json")[1])["result"]["letters"] == 4


def test_a_scorer_that_hangs_is_ended(cli):
    slow = ("--set", "score=rules.py:slow", "--set", "score_timeout=3")
    result = bench(cli, "a.toml", "--arm", "room", "--rooms", 2, *slow, "--trust", status=1)
    assert result["arms"]["room"]["measures"]["score"] == 4 and "timeout" in result["notices"][0]


def test_a_live_bench_keeps_its_runs_and_plays_only_what_is_missing(cli, server):
    arguments = ("debate", "--rooms", 3, "--arm", "alone", "--arm", "vote", "--jobs", 1, *server.flags)
    server.will(refuses(401), lambda call: "I back dead yeast.")
    first = bench(cli, *arguments)
    saved = sorted(Path(first["saved_in"]).rglob("*.jsonl"))
    assert (len(server.calls), len(saved)) == (12, 6)
    saved[0].write_bytes(saved[0].read_bytes()[:-20])
    second = bench(cli, *arguments)
    assert len(server.calls) == 12 + 3 + 1 and "4 runs were read" in second["notices"][0]
    assert {name: arm["tokens"] for name, arm in second["arms"].items()} == {"alone": 3 * 18, "vote": 9 * 18}
    bench(cli, *arguments, "--set", "agents.*.brief=Be brief.")
    assert len(server.calls) == 16 + 12


def test_the_copy_of_a_room_has_its_own_cases(cli):
    assert cli("new", "mine.toml", "--from", "debate")[0] == 0
    Path("mine.jsonl").write_text(Path("mine.jsonl").read_text().partition("\n")[0])
    assert jamroom.bench("mine.toml").cases == 1
