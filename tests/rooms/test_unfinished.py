def test_fail_on_does_not_pass_a_transcript_that_is_cut_at_a_lines_end(cli, tmp_path):
    path = tmp_path / "run.jsonl"
    assert cli("run", "hive", "--save", path)[0] == 0
    assert cli("report", path, "--fail-on", "echo")[0] == 0
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert cli("report", path)[0] == 0
    status, _, err = cli("report", path, "--fail-on", "echo")
    assert status == 2 and "could not check" in err
