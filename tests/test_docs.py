"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import jamroom
from jamroom.tui.settings.keys import COMMANDS

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(toml|python|console|csv)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w-]+\.(?:py|toml))\n")

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_session(cli, session):
    """Each `$ jamroom` line is run. What stands below it must be in its output, bar lines of `...`."""
    for command, *shown in (part.splitlines() for part in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]):
        program, *arguments = shlex.split(command)
        status, out, err = cli(*arguments)
        assert program == "jamroom" and (status == 0 or shown[0].startswith("jamroom:")), err
        printed = " ".join((out + err).split())
        for line in shown:
            assert " ".join(line.removesuffix("...").split()) in printed, out + err


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        path = Path(named[1] if (named := FILE_NAME.match(code)) else f"example.{language}")
        path.write_text(code, encoding="utf-8")
        if language == "console":
            run_session(cli, code)
        elif language == "python":
            runner = ["-m", "pytest", "-q", "-p", "no:textual-snapshot"] if path.name.startswith("test_") else []
            subprocess.run([sys.executable, *runner, path], check=True)
        elif "[[agents]]" in code:
            assert cli("check", path)[::2] == (0, "")


@pages
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_page_key_and_export_is_in_the_manual():
    def missing(names, page):
        return [name for name in names if name not in (PROJECT / page).read_text("utf-8")]

    assert missing([f"docs/{page.name}" for page in PAGES[1:]], "README.md") == []
    assert missing([f"`{command}`" for command in COMMANDS], "docs/keys.md") == []
    assert missing(jamroom.__all__, "docs/python.md") == []


def test_the_tutorials_program_gets_its_finding_and_its_cause(cli, tmp_path, monkeypatch):
    example, saved = PROJECT / "docs" / "example", tmp_path / "party.jsonl"
    with subprocess.Popen([sys.executable, example / "model.py", "0"], stdout=subprocess.PIPE, text=True) as model:
        try:
            monkeypatch.setenv("OPENAI_BASE_URL", model.stdout.readline().partition("=")[2].strip())
            record = [sys.executable, "-m", "jamroom", "record", "--save", saved, "--", sys.executable, "party.py"]
            report = subprocess.run(record, cwd=example, capture_output=True, text=True).stderr
            answer = cli("why", saved, "--avoid", "peanut")[1]
        finally:
            model.terminate()
    printed = " ".join(f"{report} {answer}".split())
    for block in re.findall(r"^```text\n(.*?)^```", (PROJECT / "docs/tutorial.md").read_text("utf-8"), re.M | re.S):
        assert all(" ".join(line.split()) in printed for line in block.splitlines() if not line.startswith("$")), (
            printed
        )
