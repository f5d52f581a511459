"""The agents beyond Claude Code and Codex, on what their real clients wrote."""

import contextlib
import json
import runpy
import shutil
import sqlite3
import sys

import pytest

from handover import agents, events
from handover.agents import reading, transcript
from handover.agents.transcript import Cursor
from handover.events import Ending
from support import CHECKOUT

FURTHER = [name for name in agents.NAMES if name not in agents.ALWAYS_SHOWN]
SAMPLES = CHECKOUT / "tests/samples"
each = pytest.mark.parametrize("name", [*FURTHER, "opencode2"])


def sample(name):
    if not name.startswith("opencode"):
        return SAMPLES / name / "cut-and-resumed.jsonl"
    source = agents.get("opencode").source
    if not source.home().exists():
        source.home().mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(source.home() / "opencode.db")) as database:
            database.executescript((SAMPLES / name / "cut-and-resumed.sql").read_text("utf-8"))
    return next(source.transcripts(None))


def read(path, cursor=None, until=None):
    return list(transcript.read(path, transcript.identify(path), cursor or Cursor(), until))


def of(kind, found):
    return [event for event in found if isinstance(event, kind)]


def written(machine, name, *records):
    """A sample with more records."""
    path = machine.folder / "session.jsonl"
    path.write_bytes(sample(name).read_bytes() + "".join(json.dumps(r) + "\n" for r in records).encode())
    return path


@each
def test_a_sample_gives_the_users_words_the_files_and_each_commands_outcome(name):
    cursor = Cursor()
    found = read(sample(name), cursor)
    assert transcript.identify(sample(name)).name == name.removesuffix("2")
    assert [r.text for r in of(events.Request, found)] == [
        "Move the rates into a table",
        "Go on with the table",
    ]
    assert [change.path[-8:] for change in of(events.FileChange, found)] == ["rates.py"]
    assert [(c.line, c.exit, c.output.strip()) for c in of(events.Command, found)] == [
        ("sh check.sh", 3, "rate is off")
    ]
    assert [(reply.text, reply.final) for reply in of(events.Reply, found)] == [("Nothing to add.", True)]
    limits = [end for end in of(events.Ended, found) if end.how is Ending.LIMIT]
    assert bool(limits) == transcript.identify(sample(name)).tells_of_limits
    assert (cursor.skipped, cursor.unknown) == (0, 0)


@each
def test_reading_line_by_line_from_a_saved_cursor_gives_the_same_events(name):
    cursor, found = Cursor(), []
    while cursor.offset < sample(name).stat().st_size:
        found += read(sample(name), cursor, cursor.offset + 1)
        cursor = Cursor(**json.loads(json.dumps(vars(cursor))))
    assert found == read(sample(name))


@each
def test_a_record_of_an_unknown_kind_is_counted(name, machine):
    cursor = Cursor()
    assert read(written(machine, name, {"type": "hologram", "id": "h"}), cursor) == read(sample(name))
    assert cursor.unknown == 1


@pytest.mark.parametrize("name", FURTHER)
def test_on_is_repeatable_and_uninstall_leaves_no_file(name, repo):
    path = agents.get(name).installer.hook_file()
    repo.run("on", f"--{name}")
    before = path.read_bytes()
    assert "call a model" not in repo.out("on", f"--{name}") and path.read_bytes() == before
    assert f"Installed and trusted in {path}" in repo.out("doctor", exit=None)
    assert "no model unless" in repo.out("status")
    repo.run("uninstall")
    assert not path.exists()


def test_agents_that_are_not_on_the_machine_are_not_mentioned(shop):
    assert list(shop.json("status")["agents"]) == ["claude", "codex"]
    assert "headless" in shop.out("doctor", exit=None) and "launcher." not in shop.out("doctor", exit=None)


@pytest.mark.parametrize(("settings", "jobs"), [("", False), ('[summarizer]\nagent = "claude"', True)])
def test_turns_are_kept_for_a_model_only_if_a_summarizer_is_named(repo, machine, settings, jobs):
    machine.configure(settings)
    repo.run("on", "--pi")
    path = machine.folder / "session.jsonl"
    shutil.copy(sample("pi"), path)
    payload = {
        "session_id": "s",
        "transcript_path": str(path),
        "cwd": str(repo.root),
        "hook_event_name": "Stop",
    }
    hook, *_ = agents.get("pi").installer.installed(agents.get("pi").installer.hook_file())
    repo.call(list(hook.argv), json.dumps(payload), {"HANDOVER_NO_WORKER": "1"})
    assert "Go on with the table" in repo.show()
    assert any(digest for (digest,) in repo.sql("select digest from turn")) == jobs


def test_someone_elses_file_of_the_same_name_is_left_alone(repo):
    path = agents.get("pi").installer.hook_file()
    path.parent.mkdir(parents=True)
    path.write_text("export default () => {};")
    assert "not written by handover" in repo.run("on", "--pi", exit=1).stderr
    repo.run("uninstall")
    assert path.read_text() == "export default () => {};"


def test_a_passing_rate_limit_is_no_usage_limit():
    assert reading.failure(0, '429: {"message":"Slow down"}') == events.Ended(0, Ending.ERROR, "Slow down")


def test_going_back_in_pis_tree_abandons_the_later_turns(machine):
    last = [r for r in transcript.records(sample("pi")) if r.get("message", {}).get("role") == "user"][-1]
    assert [r.turns for r in of(events.Rewind, read(written(machine, "pi", last | {"id": "again"})))] == [1]


def test_the_table_of_agents_is_the_registrys():
    script = runpy.run_path(str(CHECKOUT / "scripts/agents_table.py"))
    assert script["pages"]()
    for page in script["pages"]():
        assert page.read_text("utf-8") == script["current"](page), "run scripts/agents_table.py"


def test_a_test_machine_names_the_program_of_every_agent(machine):
    assert all(
        machine.env[f"HANDOVER_{name.upper()}_BIN"] == str(machine.bin / name) for name in agents.NAMES
    )


def test_the_turns_that_gemini_writes_again_after_a_compaction_are_not_new(machine):
    def user(id, text):
        return {"id": id, "type": "user", "content": [{"text": text}]}

    summary, kept = user("s", "<state_snapshot>Rates</state_snapshot>"), user("k", "Go on with the table")
    path = written(machine, "gemini", summary, kept, {"$patch": {"removeIds": []}}, user("n", "Add a test"))
    compaction, request = read(path)[len(read(sample("gemini"))) :]
    assert "Rates" in compaction.summary and request.text == "Add a test"


def test_geminis_settings_come_back_as_they_were(repo, machine):
    path = machine.home / ".gemini/settings.json"
    path.parent.mkdir()
    path.write_text('{\n\t"ui": {"theme": "Dark"}\n}')
    repo.run("on")
    assert "AfterAgent" in path.read_text()
    repo.run("uninstall")
    assert path.read_text() == '{\n\t"ui": {"theme": "Dark"}\n}'


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX program")
def test_run_says_that_it_cannot_see_geminis_limit(repo, machine):
    (machine.bin / "gemini").write_text("#!/bin/sh\n")
    (machine.bin / "gemini").chmod(0o755)
    repo.run("on", "--gemini")
    done = repo.run("run", "gemini", "--print", "--prompt", "Add the tax")
    assert "no sign of a usage limit" in done.stdout + done.stderr


def test_claude_codes_hooks_do_nothing_when_copilot_runs_them(shop):
    shop.run("pin", "Never push")
    session, env = shop.claude().turn("Add the tax"), {"COPILOT_PROJECT_DIR": str(shop.root)}
    assert [shop.hook(session, event, env) for event in ("SessionStart", "Stop")] == ["", ""]
    assert shop.job_states() == []


def test_opencodes_index_holds_no_content_and_its_database_is_left_as_it_was():
    database = sample("opencode").parent.with_name("opencode.db")
    before = database.read_bytes()
    assert read(sample("opencode")) and "rates" not in sample("opencode").read_text()
    assert database.read_bytes() == before
