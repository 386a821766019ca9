"""Any format inside a notebook, an archive or a folder."""

import gzip
import json
import shutil
import tempfile
import zipfile

import pytest

import jamroom
from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from tests.rooms.importers.opening import FIXTURES, FORMAT_OF, fixture, opened, said, source, stop


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "outputs": list(outputs)} for outputs in cells], "nbformat": 4})


def printed(text, stream="stdout"):
    return {"output_type": "stream", "name": stream, "text": text.splitlines(keepends=True)}


@pytest.mark.parametrize("name", FORMAT_OF)
def test_every_format_reads_the_same_packed(name, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(source(name).encode("utf-16")))
    archive = zipped(tmp_path / "a.zip", {f"logs/{name}": source(name), "__MACOSX/x": "x", "logo.png": b"\x89\0"})
    for path in (tmp_path / "a.gz", archive, archive / "logs" / name):
        assert jamroom.open_transcript(path).events == fixture(name).events


def test_a_tar_and_our_own_format(tmp_path):
    shutil.copy(FIXTURES.parent / "v1" / "chat.jsonl", (folder := tmp_path / "in").mkdir() or folder)
    packed = shutil.make_archive(str(tmp_path / "a"), "gztar", folder)
    assert jamroom.open_transcript(packed).events == jamroom.open_transcript(folder / "chat.jsonl").events


def test_an_eval_archive_is_one_log_of_several_samples(tmp_path):
    (sample,) = json.loads(source("inspect.json"))["samples"]
    files = {f"samples/{id}_epoch_1.json": json.dumps(sample | {"id": id}) for id in (10, 2)}
    log = jamroom.open_transcript(zipped(tmp_path / "a.eval", {"header.json": "{}", **files}))
    assert [event.caption() for event in log.events if "chat" in event.caption()] == [
        "chat 1: sample 2",
        "chat 2: sample 10",
    ]


def test_several_transcripts_are_not_passed_off_as_one(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"a.txt": source("plain.txt"), "b.txt": source("plain.txt")})
    with pytest.raises(BadInput, match=r"several transcripts.*a\.zip/a\.txt"):
        jamroom.open_transcript(archive)
    with pytest.raises(BadInput, match="no such file"):
        jamroom.open_transcript(archive / "c.txt")


def test_nothing_is_written_outside_a_temporary_folder_and_that_is_removed(tmp_path, monkeypatch):
    (temporary := tmp_path / "deep" / "tmp").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    for name in ("../../../out.txt", f"{tmp_path}/out.txt", "..\\..\\..\\out.txt"):
        assert jamroom.open_transcript(zipped(tmp_path / "a.zip", {name: "ada: hi\nbo: yo\n"})).speakers() == {
            "ada": 1,
            "bo": 1,
        }
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "deep", "tmp"]


def test_the_limit_holds_for_all_that_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    half = gzip.compress(bytes(600_000))
    (tmp_path / "a.gz").write_bytes(half * 2)
    zipped(tmp_path / "b.zip", {"x": bytes(1_200_000)})
    zipped(tmp_path / "c.zip", {"x.gz": half, "y.gz": half})
    for name in ("a.gz", "b.zip", "c.zip"):
        with pytest.raises(BadInput, match=f"{name}: it unpacks to more than the limit of 1 MB"):
            jamroom.open_transcript(tmp_path / name)


def test_a_cut_archive_is_named(tmp_path):
    for whole in (gzip.compress(source("plain.txt").encode()), zipped(tmp_path / "a", {"x": "ada: hi"}).read_bytes()):
        with pytest.raises(BadInput, match="chat: it is damaged or cut short"):
            opened(whole[:-12])


def test_each_cell_that_printed_a_chat_is_one_and_a_warning_does_not_split_it():
    log = source("ag2_console.log")
    split = [printed(log[:200]), printed("UserWarning: old\n", "stderr"), printed(log[200:])]
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'x'"}
    read = opened(notebook([printed("Name: ag2\nVersion: 1\n")], split, [printed(log), error]))
    assert (said(read), read.summary.chats) == (said(fixture("ag2_console.log")) * 2, 2)
    assert stop(read) == ("failed", "KeyError: 'x'")


def test_a_picture_in_a_notebook_is_no_speaker():
    picture = {"output_type": "display_data", "data": {"text/plain": ["<IPython.core.display.Image object>"]}}
    with pytest.raises(BadInput, match="no cell's output is a transcript"):
        opened(notebook([picture]))


def test_a_notebook_with_no_outputs_says_how_to_save_it():
    with pytest.raises(BadInput, match="save it with its outputs"):
        opened(notebook([]))
