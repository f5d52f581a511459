"""The agents beyond Claude Code and Codex, on what their real clients wrote."""

import contextlib
import json
import runpy
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from msgspec import to_builtins

from handover import agents
from handover.agents import limits, transcript
from handover.agents.opencode.database import note_wait
from handover.agents.transcript import Cursor
from handover.extract.requests import CONTINUE
from handover.model import events
from handover.model.events import Ending
from support import CHECKOUT

FURTHER = [name for name in agents.NAMES if name not in agents.ALWAYS_SHOWN]
SAMPLES = CHECKOUT / "tests/samples"
REQUESTS = [CONTINUE, "Move the rates into a table", "Always round down"]
each = pytest.mark.parametrize("name", [*FURTHER, "opencode2"])


def sample(name):
    if not name.startswith("opencode"):
        return SAMPLES / name / "compacted.jsonl"
    source = agents.get("opencode").source
    if not source.home().exists():
        source.home().mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(source.home() / "opencode.db")) as database:
            database.executescript((SAMPLES / name / "compacted.sql").read_text("utf-8"))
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
def test_a_sample_is_known_as_its_agents(name):
    assert transcript.identify(sample(name)).name == name.removesuffix("2")


@each
def test_a_sample_gives_the_users_words(name):
    assert [request.text for request in of(events.Request, read(sample(name)))] == REQUESTS


@each
def test_a_sample_gives_the_changed_files(name):
    changes = of(events.FileChange, read(sample(name)))
    assert [change.path for change in changes] == [str(Path("/home/dev/shop/rates.py"))]


@each
def test_a_sample_gives_each_commands_outcome(name):
    outcomes = [(c.line, c.exit, c.output.strip()) for c in of(events.Command, read(sample(name)))]
    assert outcomes == [("echo fine", 0, "fine"), ("sh check.sh", 3, "rate is off")]


@each
def test_a_sample_gives_the_agents_words(name):
    said = [reply.text for reply in of(events.Reply, read(sample(name)))]
    assert said == ["The rates are in three places.", "The table is done.", "It rounds down."]


@each
def test_a_sample_gives_its_limit_where_the_client_stores_one(name):
    limits = [end for end in of(events.Ended, read(sample(name))) if end.how is Ending.LIMIT]
    # OpenCode 1 sleeps at a limit and stores nothing.
    assert bool(limits) == (name not in ("gemini", "opencode"))


@each
def test_a_sample_gives_its_branch_where_the_client_stores_one(name):
    read(sample(name), cursor := Cursor())
    assert cursor.state.get("branch") == {"copilot": "rates", "qwen": "rates"}.get(name)


@each
def test_every_record_of_a_sample_is_known(name):
    read(sample(name), cursor := Cursor())
    assert (cursor.skipped, cursor.unknown) == (0, 0)


@each
def test_a_compaction_has_its_summary_and_the_requests_that_the_client_kept_beside_it(name):
    (compaction,) = of(events.Compaction, read(sample(name)))
    kept = {"copilot": REQUESTS, "gemini": REQUESTS[1:], "qwen": []}.get(name, REQUESTS[-1:])
    assert "The cart gets tax." in compaction.summary
    assert [text.strip() for text in compaction.kept] == kept


@each
def test_a_scripts_turn_is_told_from_a_persons_where_the_client_leaves_a_trace(name):
    attended = [request.attended for request in of(events.Request, read(sample(name)))]
    assert attended == [name in ("gemini", "qwen"), True, True]


@each
def test_make_works_on_a_sample(name, repo):
    note = repo.out("make", "--transcript", sample(name))
    assert "It rounds down." in note and "`sh check.sh` failed" in note


@each
def test_the_audit_works_on_a_sample(name, repo):
    (boundary,) = repo.json("audit-compact", "--transcript", sample(name))["boundaries"]
    verdicts = [item["verdict"] for item in boundary["items"] if item["text"] == "Always round down"]
    assert verdicts == ["dropped" if name == "qwen" else "kept"]


def copilot_with_todos(machine, *statements):
    with contextlib.closing(sqlite3.connect(machine.folder / "session.db")) as database:
        database.executescript(";".join([(SAMPLES / "copilot/todos.sql").read_text("utf-8"), *statements]))
    return written(machine, "copilot")


@pytest.mark.parametrize("name", ["gemini", "copilot", "opencode", "qwen"])
def test_to_dos_are_read(name, machine):
    (todos,) = of(events.Todos, read(copilot_with_todos(machine) if name == "copilot" else sample(name)))
    assert todos.entries == (("Write the table", True), ("Fix the check", False), ("Update the docs", False))
    assert todos.active == ("Fix the check",)


def test_a_to_do_that_copilot_added_later_is_not_dated_back(machine):
    path = copilot_with_todos(machine, "insert into todos values ('x', 'Later', '', 'pending', '2999-01-01')")
    assert [len(todos.entries) for todos in of(events.Todos, read(path))] == [3]


@pytest.mark.parametrize("content", [None, b"", b"no database" * 500], ids=["missing", "empty", "damaged"])
def test_copilots_database_is_left_as_it_is_and_tells_nothing_if_it_cannot_be_read(machine, content):
    database, cursor = machine.folder / "session.db", Cursor()
    if content is not None:
        database.write_bytes(content)
    assert of(events.Todos, read(written(machine, "copilot"), cursor)) == [] and not cursor.skipped
    assert (database.read_bytes() if database.exists() else None) == content


@each
def test_reading_line_by_line_from_a_saved_cursor_gives_the_same_events(name):
    cursor, found = Cursor(), []
    while cursor.offset < sample(name).stat().st_size:
        found += read(sample(name), cursor, cursor.offset + 1)
        cursor = Cursor(**json.loads(json.dumps(to_builtins(cursor))))
    assert found == read(sample(name))


@each
def test_a_record_of_an_unknown_kind_is_counted(name, machine):
    cursor = Cursor()
    assert read(written(machine, name, {"type": "hologram", "id": "h"}), cursor) == read(sample(name))
    assert cursor.unknown == 1


@pytest.mark.parametrize("name", FURTHER)
def test_on_is_repeatable(name, repo):
    path = agents.get(name).installer.hook_file()
    repo.run("on", f"--{name}")
    before = path.read_bytes()
    assert "call a model" not in repo.out("on", f"--{name}") and path.read_bytes() == before


@pytest.mark.parametrize("name", FURTHER)
def test_after_on_an_agent_is_said_to_be_installed_without_a_model(name, repo):
    repo.run("on", f"--{name}")
    path = agents.get(name).installer.hook_file()
    assert f"Installed and trusted in {path}" in repo.out("doctor", exit=None)
    assert "no model unless" in repo.out("status")


@pytest.mark.parametrize("name", FURTHER)
def test_uninstall_leaves_no_file(name, repo):
    repo.run("on", f"--{name}")
    repo.run("uninstall")
    assert not agents.get(name).installer.hook_file().exists()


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
    assert "Move the rates into a table" in repo.show()
    assert any(digest for (digest,) in repo.sql("select digest from turn")) == jobs


def test_someone_elses_file_of_the_same_name_is_left_alone(repo):
    path = agents.get("pi").installer.hook_file()
    path.parent.mkdir(parents=True)
    path.write_text("export default () => {};")
    assert "not written by handover" in repo.run("on", "--pi", exit=1).stderr
    repo.run("uninstall")
    assert path.read_text() == "export default () => {};"


def test_a_passing_rate_limit_is_no_usage_limit():
    assert limits.ending_of_error(0, '429: {"message":"Slow down"}') == events.Ended(
        0, Ending.ERROR, "Slow down"
    )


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


def test_geminis_own_file_is_found_beside_the_stubs_of_a_resume(machine):
    chats = machine.home / ".gemini/tmp/shop/chats"
    chats.mkdir(parents=True)
    own, *stubs = (chats / f"session-2026-01-02T10-{part}-8d6a4a74.jsonl" for part in ("05", "05-1", "06"))
    for path in (own, *stubs):
        path.touch()
    assert agents.get("gemini").finder.transcript_of("8d6a4a74-6c5d") == own


def test_gemini_is_never_resumed_in_a_terminal_with_a_prompt_which_would_outrun_the_history():
    launcher = agents.get("gemini").launcher
    assert launcher.resume("s", "") == ["--resume=s"]
    assert launcher.resume("s", "Go on") == ["--prompt-interactive=Go on"]
    assert launcher.unattended([], "s", "Go on") == ["--resume=s", "--prompt=Go on"]


def test_geminis_settings_come_back_as_they_were(repo, machine):
    path = machine.home / ".gemini/settings.json"
    path.parent.mkdir()
    path.write_text('{\n\t"ui": {"theme": "Dark"}\n}')
    repo.run("on")
    assert "AfterAgent" in path.read_text()
    repo.run("uninstall")
    assert path.read_text() == '{\n\t"ui": {"theme": "Dark"}\n}'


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


def opencode_session(repo):
    """The sample as a session of this project's: its index, and the payload of a hook."""
    index = sample("opencode")
    in_opencode("update session set directory = ?", str(repo.root))
    index.unlink()
    repo.run("on", "--claude", "--opencode", "--no-model")
    return index, {"session_id": index.stem, "cwd": str(repo.root)}


def in_opencode(statement, *values):
    path = agents.get("opencode").source.home() / "opencode.db"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values)


def fire(repo, payload, event, **env):
    installer = agents.get("opencode").installer
    (hook,) = (hook for hook in installer.installed(installer.hook_file()) if hook.event == event)
    repo.call(
        list(hook.argv), json.dumps({**payload, "hook_event_name": event}), {"HANDOVER_NO_WORKER": "1", **env}
    )


def test_a_turn_in_which_opencode_was_killed_is_in_the_next_brief(repo, machine):
    machine.configure('[sessions]\nunattended = "record"')
    _, payload = opencode_session(repo)
    in_opencode("update message set session_id = 'later'")
    fire(repo, payload, "SessionStart")
    fire(repo, payload, "UserPromptSubmit")
    in_opencode("update message set session_id = ?", payload["session_id"])
    assert "Move the rates into a table" in repo.brief()


@pytest.mark.parametrize(("seconds", "is_limit"), [(30, False), (3600, True)])
def test_only_a_long_wait_before_opencodes_next_try_is_a_limit(repo, seconds, is_limit):
    index, payload = opencode_session(repo)
    until = int(time.time()) + seconds
    fire(repo, payload, "Stop", HANDOVER_RETRY_AT=f"{until}000")
    assert [(end.how, end.resets) for end in of(events.Ended, read(index))] == (
        [(Ending.LIMIT, until)] if is_limit else []
    )


def test_opencodes_limit_is_dated_as_finely_as_the_reply_before_it(repo):
    index, _ = opencode_session(repo)
    replied = int(time.time() * 1000) / 1000
    note_wait(index, replied + 3600)
    assert of(events.Ended, read(index))[-1].at >= replied
