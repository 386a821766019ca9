"""What an experiment charts and draws, and how often its intervals cover the truth."""

import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest

import jamroom
from jamroom.rooms.experiments.bench.totals import Sums


@cache
def paired(gained, lost, rooms):
    return Sums(rooms, gained - lost, gained + lost, True, gained + lost).tango_interval()


@pytest.mark.parametrize("rooms", [5, 20, 200])
@pytest.mark.parametrize("chances", [(0.3, 0.05), (0.2, 0.2), (0.1, 0), (0.6, 0.1), (0.02, 0.02)])
def test_the_paired_interval_covers_the_truth(rooms, chances):
    benches = np.random.default_rng(1).multinomial(rooms, [*chances, 1 - sum(chances)], 4000).tolist()
    intervals, truth = [paired(gained, lost, rooms) for gained, lost, _ in benches], 100 * (chances[0] - chances[1])
    covered = np.mean([low <= truth <= high for low, high in intervals])
    assert covered >= 0.91 and (rooms < 200 or covered <= 0.98)


def test_with_no_room_lost_or_gained_it_is_as_wide_as_tango_gives():
    assert paired(0, 0, 5) == pytest.approx((-43.45, 43.45), abs=0.01)  # z² / (n + z²)


def test_a_sweep_charts_the_measure_that_differs_or_the_one_asked_for(cli):
    sweep = ("sweep", "crew-anarchy", "--vary", "workspace=at_poll,live", "--rooms", 6)
    assert "duplicates, against" in cli(*sweep)[1]
    assert "messages, against" in cli(*sweep, "--measure", "Messages")[1]
    status, out, err = cli(*sweep, "--measure", "joy")
    assert (status, out) == (2, "") and 'unknown measure "joy". This room has: turns, decided' in err


def test_two_keys_make_a_heat_map(cli):
    out = cli("sweep", "crew", "--vary", "drive=0,1", "--vary", "folders_exist=true,false", "--rooms", 4)[1]
    rows = [line.split() for line in out.partition("by drive and folders_exist")[2].splitlines()[2:5]]
    assert rows == [
        ["drive", "true", "false"],
        ["0", "████", "100.0", "····", "0.0"],
        ["1", "····", "0.0", "····", "0.0"],
    ]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["bench", "hive"], "difference from vote, on the same rooms"),
        (["bench", "launch"], "launch: decided %"),
        (["sweep", "hive", "--vary", "noise=10,300"], "noise"),
        (["sweep", "incident", "--vary", "about=$<b>&\x01,x", "--measure", "correct"], "$<b>&\ufffd"),
        (
            ["sweep", "hive", "--vary", "noise=0,300", "--vary", "blind=true,false", "--measure", "correct"],
            "56.6 to 100.0",
        ),
        (["sweep", "hive", "--vary", "noise=0,9", "--vary", "blind=true,false", "--vary", "size=4,5"], "noise=0 blind"),
    ],
)
def test_a_figure_is_an_svg_whose_text_is_text(command, words, cli, tmp_path):
    assert cli(*command, "--rooms", 5, "--plot", tmp_path / "figure.svg")[0] == 0
    text = " ".join(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert words in text and "95% intervals" in text


def test_a_bar_is_as_long_as_its_figure_on_the_axis(cli, tmp_path):
    cli("bench", "hive", "--rooms", 10, "--plot", tmp_path / "figure.svg")
    shapes = ElementTree.parse(tmp_path / "figure.svg").getroot()
    bars = [shape for shape in shapes if shape.get("rx")]
    hundred = next(float(shape.get("x")) for shape in shapes if shape.text == "100")
    lengths = [100 * float(bar.get("width")) / (hundred - float(bar.get("x"))) for bar in bars]
    arms = jamroom.bench("hive", rooms=10).arms.values()
    assert lengths == pytest.approx([arm.means()["correct"] for arm in arms], abs=0.1)


def test_a_figure_is_refused_before_the_run_if_it_cannot_be_written(cli, tmp_path):
    (kept := tmp_path / "kept.svg").write_text("mine")
    for path, words in ((kept, "--force"), (tmp_path / "figure.png", "end its name in .svg")):
        status, out, err = cli("bench", "hive", "--plot", path)
        assert (status, out) == (2, "") and words in err


def test_jobs_need_no_main_guard_where_processes_are_spawned(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import multiprocessing, jamroom\nmultiprocessing.set_start_method('spawn')\n"
        "print(jamroom.bench('launch', rooms=4, jobs=2).rooms)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("4\n", "")


def test_the_deadlock_room_deadlocks_on_most_seeds():
    assert jamroom.bench("hive-deadlock", rooms=500).arms["room"].stops["deadlocked"] > 400
