import jamroom

KEY, PASSWORD = "sk-proj-MADEUP1111111111111111111111", "MADEUP-pass-2"


def test_a_key_typed_into_a_room_is_not_saved(cli, tmp_path):
    room = tmp_path / "room.toml"
    room.write_text(
        f'name = "Deploy"\ntask = "Deploy with {KEY}, @bo."\n'
        f'[[agents]]\nid = "bo"\nbrief = "DB_PASSWORD={PASSWORD}"\nscript = ["I have {PASSWORD} too."]\n'
    )
    path = tmp_path / "run.jsonl"
    assert cli("run", room, "--save", path)[0] == 0
    assert "MADEUP" not in path.read_text()
    task, reply = jamroom.open_transcript(path).messages[:2]
    assert [task.text[each.start : each.end] for each in task.spans] == ["@bo"]
    assert reply.text == "I have [key hidden] too."


def test_a_key_said_later_is_not_saved(tmp_path):
    room = jamroom.load("launch")
    room.save(path := tmp_path / "run.jsonl")
    room.say(f"Use {KEY}")
    room.run()
    assert "Use [key hidden]" in path.read_text() and "MADEUP" not in path.read_text()
