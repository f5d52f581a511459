"""What the further agents take back, give up on and are told again, on their real clients' records and a few more."""

import contextlib
import json
import os
import shutil
import sqlite3
import sys
import time
from datetime import UTC, datetime

import pytest

from handover import agents
from handover.agents import limits, transcript
from handover.host import observed, presence
from handover.install import launcher
from handover.model import events
from handover.model.events import Ending, Referent
from support import CHECKOUT

SAMPLES = CHECKOUT / "tests/samples"
RULE = "Always round down"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX program")


class Session:
    """A client's sample as a session of this project's, up to its compaction."""

    def __init__(self, project, name):
        self.project, self.agent = project, agents.get(name)
        text = (SAMPLES / name / "compacted.jsonl").read_text("utf-8")
        lines = text.replace("/home/dev/shop", project.root.as_posix()).splitlines(keepends=True)
        end = next(
            n for n, line in enumerate(lines) if "The cart gets tax" in line or "compaction_start" in line
        )
        self.records, self.rest = [json.loads(line) for line in lines[:end]], "".join(lines[end:])
        first = self.records[0]
        self.id = first.get("sessionId") or first.get("data", {}).get("sessionId") or first["id"]
        self.path = project.machine.folder / "session.jsonl"
        self.path.write_text("".join(lines[:end]), "utf-8")

    def record_of(self, words):
        return next(r for r in self.records if words in json.dumps(r) and "user" in (r.get("type") or ""))

    def add(self, *records):
        with open(self.path, "a", encoding="utf-8") as file:
            for record in records:
                file.write(json.dumps({"timestamp": datetime.now(UTC).isoformat(), **record}) + "\n")
        return self

    def events(self, kind):
        return [e for e in transcript.read(self.path, self.agent, transcript.Cursor()) if isinstance(e, kind)]

    def fire(self, event, through=(), **fields):
        """Run the hook, if asked as the child of a program with a client's command line."""
        payload = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.project.root)}
        return fire(self.project, self.agent.name, event, payload | fields, through)


def fire(project, agent, event, payload, through=()):
    hook = [sys.executable, "-I", "-S", "-c", launcher.BOOTSTRAP, str(launcher.path()), agent, event]
    env = {"HANDOVER_NO_WORKER": "1", "HOOK": json.dumps(hook)}
    return project.call(list(through) or hook, json.dumps(payload), env).stdout


def recorded(repo, name):
    repo.machine.configure('[sessions]\nunattended = "record"')
    repo.run("on", "--claude", f"--{name}", "--no-model")
    session = Session(repo, name)
    session.fire("Stop")
    assert RULE in repo.show()
    return session


def check_that_the_last_turn_is_gone(repo):
    note = repo.show()
    assert RULE not in note + repo.out("rules") and "It rounds down." not in note
    assert "Move the rates into a table" in note, note


def test_geminis_rewind_takes_the_turn_and_its_rule(repo):
    session = recorded(repo, "gemini")
    session.add({"$rewindTo": session.record_of(RULE)["id"]})
    check_that_the_last_turn_is_gone(repo)


def test_geminis_rewind_counts_the_copies_that_a_compaction_made(repo):
    session = Session(repo, "gemini")
    session.path.write_text(session.path.read_text("utf-8") + session.rest, "utf-8")
    copy = [r for r in transcript.records(session.path) if "Move the rates" in json.dumps(r.get("content"))][
        -1
    ]
    assert [rewind.turns for rewind in session.add({"$rewindTo": copy["id"]}).events(events.Rewind)] == [2]


def test_qwens_rewind_takes_the_turn_and_its_rule(repo):
    session = recorded(repo, "qwen")
    parent = session.record_of(RULE)["parentUuid"]
    session.add({"type": "system", "subtype": "rewind", "sessionId": session.id, "parentUuid": parent})
    check_that_the_last_turn_is_gone(repo)


def test_copilots_rewind_which_cuts_the_log_off_takes_the_turn_and_its_rule(repo):
    session = recorded(repo, "copilot")
    kept = session.records[: session.records.index(session.record_of(RULE))]
    session.path.write_text("")
    session.add(*kept, {"type": "session.info", "data": {"infoType": "rewind"}})
    check_that_the_last_turn_is_gone(repo)


class OpenCode:
    def __init__(self, project, version="opencode", file="opencode.db"):
        self.project, self.path = project, agents.get("opencode").source.home() / file
        self.sessions, self.messages = ("session", "message")
        if version == "opencode2":
            self.sessions, self.messages = ("session_v2", "session_message")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(self.path)) as database:
            database.executescript((SAMPLES / version / "compacted.sql").read_text("utf-8"))
        self.sql(f"alter table {self.sessions} add column revert")
        self.sql(f"update {self.sessions} set directory = ?", str(project.root))
        ((self.id,),) = self.sql(f"select id from {self.sessions}")
        holder = "select message_id from part" if version == "opencode" else "select id from session_message"
        ((self.last_request,),) = self.sql(f"{holder} where json_extract(data, '$.text') = ?", RULE)
        project.machine.configure('[sessions]\nunattended = "record"')
        project.run("on", "--claude", "--opencode", "--no-model")

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.path)) as database, database:
            return database.execute(statement, values).fetchall()

    def fire(self, event, **fields):
        return fire(
            self.project, "opencode", event, {"session_id": self.id, "cwd": str(self.project.root), **fields}
        )

    def revert(self, to):
        self.sql(f"update {self.sessions} set revert = ?", to and json.dumps({"messageID": to}))
        self.fire("Stop")


@pytest.mark.parametrize("version", ["opencode", "opencode2"])
def test_opencodes_undo_takes_the_turn_and_its_rule_and_redo_brings_them_back(repo, version):
    opencode = OpenCode(repo, version)
    opencode.fire("Stop")
    assert RULE in repo.show()
    opencode.revert(opencode.last_request)
    check_that_the_last_turn_is_gone(repo)
    opencode.revert(None)
    assert "It rounds down." in repo.show() and RULE in repo.out("rules")


def test_an_undo_is_also_known_by_the_rows_that_opencode_has_deleted(repo):
    opencode = OpenCode(repo)
    opencode.fire("Stop")
    assert RULE in repo.show()
    opencode.sql("delete from message where id >= ?", opencode.last_request)
    opencode.fire("Stop")
    check_that_the_last_turn_is_gone(repo)


def test_a_later_turn_in_which_opencode_was_killed_is_cut_in_the_next_brief(repo):
    opencode = OpenCode(repo)
    opencode.sql("update message set session_id = 'later' where id >= ?", opencode.last_request)
    opencode.fire("Stop")
    repo.run("flush")
    assert "Cut off" not in repo.brief()
    opencode.fire("UserPromptSubmit", prompt=RULE)
    opencode.sql("update message set session_id = ? where id = ?", opencode.id, opencode.last_request)
    brief = repo.brief()
    assert "Cut off" in brief and RULE in brief, brief


def test_opencodes_database_is_followed_by_a_process_that_lacks_the_variable(repo, machine):
    opencode = OpenCode(repo, file="work.db")
    machine.env["OPENCODE_DB"] = "work.db"
    opencode.fire("Stop")
    del machine.env["OPENCODE_DB"]
    assert "It rounds down." in repo.show()


def qwen_error(session, message, status=429):
    event = {"event.name": "qwen-code.api_error", "error_message": message, "status_code": status}
    payload = {"uiEvent": {**event, "prompt_id": f"{session.id}########3"}}
    asked = {**session.record_of(RULE), "uuid": "later", "systemPayload": {"displayText": "Add the VAT"}}
    del asked["timestamp"]
    return session.add(asked, {"type": "system", "sessionId": session.id, "systemPayload": payload})


def test_a_try_that_qwen_repeats_ends_no_turn(repo):
    session = Session(repo, "qwen")
    before = session.events(events.Ended)
    assert qwen_error(session, "429 You exceeded your current quota").events(events.Ended) == before


def test_qwen_is_at_its_limit_once_it_gives_up(repo):
    session = qwen_error(recorded(repo, "qwen"), "429 Slow down")
    assert "usage limit" not in repo.show()
    session.fire("StopFailure", error="rate_limit")
    assert "Qwen Code hit its usage limit" in repo.show()


@pytest.mark.parametrize(
    ("error", "how"),
    [
        ("429 Quota exceeded for metric: requests per minute", Ending.ERROR),
        ("429 You exceeded your current quota. Please retry in 21.5s.", Ending.ERROR),
        ('You exceeded your current quota. Please retry in 21s. "quotaId": "RequestsPerDay"', Ending.LIMIT),
        ('429 {"code":"insufficient_quota"}', Ending.LIMIT),
    ],
)
def test_a_minutes_allowance_is_no_usage_limit(error, how):
    assert limits.ending_of_error(0, error).how is how


def pi_entry(session, **fields):
    parent, id = session.records[-1]["id"], f"e{len(session.records)}"
    session.records.append({"id": id, "parentId": parent, **fields})
    return session.add(session.records[-1])


def pi_says(session, role, **fields):
    return pi_entry(session, type="message", message={"role": role, **fields})


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "3600"}, 3600),
        (
            {"anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": "RESET"},
            7200,
        ),
        ({"x-codex-primary-used-percent": "100.0", "x-codex-primary-reset-at": "RESET"}, 7200),
        ({"x-codex-primary-used-percent": "40", "x-codex-primary-reset-at": "RESET"}, None),
        ({"retry-after": "20"}, None),
    ],
)
def test_pis_headers_tell_a_limit_and_its_reset(repo, headers, wait):
    session, reset = Session(repo, "pi"), str(int(time.time()) + 7200)
    headers = {name: value.replace("RESET", reset) for name, value in headers.items()}
    pi_entry(session, type="custom", customType="handover-headers", data=headers)
    pi_says(session, "assistant", content=[], stopReason="error", errorMessage="429 rate_limit_error")
    end = session.events(events.Ended)[-1]
    assert (end.how is Ending.LIMIT, end.resets) == (
        bool(wait),
        pytest.approx((wait and end.at + wait) or 0, abs=30),
    )


def test_pis_powershell_and_nested_calls_are_read(repo):
    session = Session(repo, "pi")
    call = {"type": "toolCall", "id": "c", "name": "powershell", "arguments": {"command": "npm test"}}
    pi_says(session, "assistant", content=[call], stopReason="toolUse")
    nested = [
        {"name": "edit", "arguments": {"path": "vat.py"}, "status": "ok"},
        {
            "name": "bash",
            "arguments": {"command": "make"},
            "status": "error",
            "error": "Command exited with code 2",
        },
        {"name": "bash", "arguments": {"command": "sleep 9"}, "status": "unfinished"},
    ]
    pi_says(session, "toolResult", toolCallId="c", content="ok", nestedCalls={"calls": nested})
    assert [(c.line, c.exit) for c in session.events(events.Command)[-2:]] == [("make", 2), ("npm test", 0)]
    assert session.events(events.FileChange)[-1].path == str(repo.root / "vat.py")


def test_a_request_to_pi_has_the_users_own_run_and_skill(repo):
    session = Session(repo, "pi")
    pi_says(session, "bashExecution", command="pytest", output="1 failed", exitCode=1)
    pi_says(session, "bashExecution", command="cat .env", output="A=1", exitCode=0, excludeFromContext=True)
    pi_says(
        session,
        "user",
        content='<skill name="mend" location="/s/SKILL.md">\nNever guess.\n</skill>\n\nsort that out',
    )
    assert session.events(events.Request)[-1].text == "/skill:mend sort that out"
    found = [
        (reference.kind, reference.name, reference.text) for reference in session.events(events.Reference)
    ]
    assert found == [(Referent.RUN, "pytest", "1 failed"), (Referent.TEXT, "/skill:mend", "Never guess.")]


def test_pis_sessions_are_found_in_the_folder_that_its_variable_names(repo, machine):
    folder = machine.home / "my-sessions"
    folder.mkdir()
    (machine.home / ".pi/agent").mkdir(parents=True)
    shutil.move(Session(repo, "pi").path, folder)
    (found,) = repo.json("list", env={"PI_CODING_AGENT_SESSION_DIR": str(folder)})["sessions"]
    assert found["agent"] == "pi"


def client(machine, name):
    """A program of a client's name that runs the hook."""
    path = machine.folder / f"{name}.py"
    path.write_text("import json, os, subprocess; subprocess.run(json.loads(os.environ['HOOK']))")
    return [sys.executable, str(path)]


@posix
@pytest.mark.parametrize(
    ("name", "arguments", "is_script"),
    [
        ("gemini", ["-p", "Lint"], True),
        ("gemini", ["--prompt-interactive=Lint"], False),
        ("qwen", ["Lint"], True),
        ("qwen", ["--model", "big"], False),
    ],
)
def test_a_scripts_run_is_known_by_the_command_line(repo, machine, name, arguments, is_script):
    repo.run("on", f"--{name}", "--no-model")
    session = Session(repo, name)
    session.fire("SessionStart", [*client(machine, name), *arguments], source="startup")
    asked = {key: value for key, value in session.record_of(RULE).items() if key != "timestamp"}
    assert session.add(asked | {"id": "new"}).events(events.Request)[-1].attended != is_script


@posix
def test_a_client_is_gone_with_its_process(repo, machine):
    repo.run("on", "--pi", "--no-model")
    session = Session(repo, "pi")
    probe = session.agent.probe(session.id, session.path)
    assert presence.ask(probe) == presence.UNKNOWN
    session.fire("SessionStart", client(machine, "pi"), source="startup")
    assert presence.ask(probe) == presence.GONE


@posix
def test_a_living_gemini_is_not_taken_to_be_at_work_once_it_is_silent(repo):
    session = Session(repo, "gemini")
    observed.note(session.id, {observed.PROCESS: presence.by_process(os.getpid())})
    probe = session.agent.probe(session.id, session.path)
    assert presence.ask(probe) == presence.ALIVE
    os.utime(session.path, (time.time() - 200,) * 2)
    assert presence.ask(probe) == presence.UNKNOWN


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_the_prompt_after_a_compaction_gets_the_brief_and_the_next_does_not(repo, name):
    session = recorded(repo, name)
    repo.run("flush")
    assert "handover-note" not in session.fire("UserPromptSubmit", prompt="Print the table")
    session.path.write_text(session.path.read_text("utf-8") + session.rest, "utf-8")
    assert RULE in session.fire("UserPromptSubmit", prompt="Print the table").partition("handover-note")[2]
    assert "handover-note" not in session.fire("UserPromptSubmit", prompt="Sort the table")


def test_a_resumed_qwen_gets_the_brief_that_it_does_not_store(repo):
    assert RULE in recorded(repo, "qwen").fire("SessionStart", source="resume")


def test_copilots_subagent_gets_the_rules_and_is_no_session(repo):
    session = recorded(repo, "copilot")
    subagent = {"agentId": "sub", "parentAgentId": session.id}
    assert RULE in json.loads(session.fire("SubagentStart", **subagent))["additionalContext"]
    session.fire("Stop", session_id="sub", **subagent)
    repo.show()
    assert repo.sql("select id from session") == [(session.id,)]


@pytest.mark.parametrize(
    ("output", "is_limit"),
    [
        ("TerminalQuotaError: You have exhausted your daily quota on this model.", True),
        (
            "│ \x1b[33mUsage limit reached for pro.\x1b[0m │\r\n│ /stats model for usage details │\r\n│ ● 1. Keep",
            True,
        ),
        ("✦ The dialog says: Usage limit reached for pro. Then wait.", False),
    ],
)
def test_geminis_limit_is_known_by_what_it_prints(output, is_limit):
    assert bool(limits.limit_in_output(agents.get("gemini").limit_in_output, output.encode())) == is_limit


def test_a_compaction_right_after_copilots_rewind_brings_the_brief_too(repo):
    session = recorded(repo, "copilot")
    kept = session.records[: session.records.index(session.record_of(RULE))]
    session.path.write_text("")
    for records in (kept, [{"type": "session.info", "data": {"infoType": "rewind"}}]):
        session.add(*records)
        repo.show()
    session.add(
        {"type": "session.compaction_complete", "id": "c", "data": {"success": True, "summaryContent": "Tax"}}
    )
    assert "Move the rates into a table" in session.fire("UserPromptSubmit", prompt="Print the table")
