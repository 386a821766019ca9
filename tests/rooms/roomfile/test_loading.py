import pytest

import jamroom
from jamroom.rooms.roomfile.catalogue import STARTER, builtin_paths
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.roomfile.settings import parse_settings

AGENT = '[[agents]]\nid = "ada"\n'

FAULTS = {
    "empty": (b"", "empty"),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
    "json": ('{"agents": []}', "use replay"),
    "syntax": ("task = hello\n" + AGENT, "line 1, column 8"),
    "no-break space": ('task =\u00a0"x"\n' + AGENT, "no-break space"),
    "code fence": (f"```toml\n{AGENT}```", "Remove the ``` lines"),
    "another tool's key": (AGENT + 'prompt = "x"', 'Did you mean "brief"?'),
    "name for id": (AGENT + 'name = "Ada P"\n[[desks]]\nid = "d"\nmembers = ["Ada P"]', 'Use the id, "ada"'),
    "no comma": (AGENT + 'script = ["a" "b"]', "comma"),
    "no agents": ('task = "x"', "needs an agent"),
    "misspelt key": ("[policy]\nmax_hop = 3\n" + AGENT,
                     'line 2, policy.max_hop: unknown key "max_hop". Did you mean "max_hops"?'),
    "misplaced key": ("max_hops = 3\n" + AGENT, "belongs under [policy]"),
    "key after a table": (AGENT + 'task = "x"', "belongs at the top"),
    "another protocol's key": ("[policy]\nquorum = 3\n" + AGENT, 'needs protocol = "hive"'),
    "protocol": ('protocol = "hve"\n' + AGENT, 'Did you mean "hive"?'),
    "single brackets": ('[agents]\nid = "a"', "double brackets"),
    "quoted number": ('seed = "1"\n' + AGENT, "take no quotes"),
    "negative": ("[policy]\nwindow = -1\n" + AGENT, "the least is 0"),
    "not a number": ('protocol = "jam"\n' + AGENT + "weight = nan", "finite"),
    "duplicate": (AGENT + AGENT.replace("ada", "ADA"), "duplicate of agents[0]"),
    "blank id": ('[[agents]]\nid = " "', "blank"),
    "reserved desk": (AGENT + '[[desks]]\nid = "general"', "general always exists"),
    "member": (AGENT + '[[desks]]\nid = "d"\nmembers = ["adda"]', 'Did you mean "ada"?'),
    "two seats": (AGENT + 'script = ["x"]\nhuman = true', "both script and human"),
    "empty cue": (AGENT + "[[cues]]\ntick = 1", "exactly one of"),
    "topic": ('protocol = "hive"\n[policy]\ntopics = ["a b", "c"]\n' + AGENT, "one word"),
    "slot": ('protocol = "riff"\n[policy]\npitch = "{thnig}"\n' + AGENT, 'Did you mean "thing"?'),
    "too many agents": ("".join(f'[[agents]]\nid = "a{n}"\n' for n in range(257)), "limit of 256"),
    "too large": (AGENT + "#" * (4 << 20), "limit of 4 MB"),
    "too deep": ("a = " + "[" * 5000 + "]" * 5000, "limit of 100"),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_room_gets_one_message_and_status_2(fault, cli, tmp_path):
    content, words = FAULTS[fault]
    (tmp_path / "room.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    status, out, err = cli("run", tmp_path / "room.toml", "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "room.toml" in err and words in err


@pytest.mark.parametrize(
    ("room", "words"), [("nowhere.toml", "no such file"), ("lanch", 'Did you mean "launch"?'), (".", "folder")]
)
def test_a_missing_room_is_named(room, words):
    with pytest.raises(jamroom.BadInput, match=words):
        jamroom.load(room)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_room_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding, newline):
    text = '\nname = "Café"\ntask = """\nOne\nTwo"""\n\n[[agents]]\nid = "Zoë Ann"'
    (tmp_path / "clean.toml").write_bytes(text.encode())
    (tmp_path / "saved.toml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_room(tmp_path / "saved.toml").define(Options()) == read_room(tmp_path / "clean.toml").define(Options())


def test_settings_reach_any_key_and_choices_ignore_case():
    typed = ["speaker=Round-Robin", "agents.bo.brief=42", "agents.*.timeout=5", "stop_on=A,B", "desks.0.responder=AUTO"]
    spec = read_room("launch").define(Options(settings=parse_settings(typed)))
    assert (spec.policy.speaker, spec.policy.stop_on, spec.desks[0].responder) == ("round_robin", ("A", "B"), "auto")
    assert (spec.agents[1].brief, {agent.timeout for agent in spec.agents}) == ("42", {5})


@pytest.mark.parametrize("room", [*builtin_paths(), str(STARTER)], ids=lambda room: room.rpartition("/")[2])
def test_every_built_in_is_clean_and_its_copy_plays_alike(room, cli, tmp_path):
    assert cli("new", tmp_path / "copy.toml", "--from", room)[0] == 0
    status, out, _ = cli("check", tmp_path / "copy.toml")
    assert (status, out.count("\n") - out.count("It would run")) == (0, 1), out
    assert jamroom.load(tmp_path / "copy.toml", trust=True).run().events == jamroom.load(room).run().events


def test_check_points_out_what_was_probably_not_meant(cli, tmp_path):
    (tmp_path / "room.toml").write_text('task = "@adda hi"\n' + AGENT)
    assert "Did you mean @ada?" in cli("check", tmp_path / "room.toml")[1]


@pytest.mark.parametrize(
    ("room", "words"),
    [
        ('protocol = "hive"\n' + AGENT, "Set topics"),
        ('protocol = "riff"\n' + AGENT, "stock ideas"),
        ('protocol = "crew"\n' + AGENT + 'script = ["Hello."]', "no signal such as !ready"),
        ('protocol = "hive"\n' + AGENT + 'brief = "Be bold."', "do not read a brief"),
        ('protocol = "jam"\n' + AGENT + '[[cues]]\ntext = "x"', "Give it a tick"),
        ('policy.speaker = "random"\n' + AGENT + '[[cues]]\ntext = "x"', "Give it a tick"),
        (AGENT + '[[desks]]\nid = "d"\n[[cues]]\nfrom = "ada"\ndesk = "d"\ntext = "x"', "who is not at #d"),
    ],
)
def test_check_notes_what_would_have_no_effect(cli, tmp_path, room, words):
    (tmp_path / "room.toml").write_text(room)
    status, out, _ = cli("check", tmp_path / "room.toml")
    assert status == 0 and words in out
