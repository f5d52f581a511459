import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handover.hooks import payload
from handover.hooks.router import parse
from handover.host import quick_json
from support.machine import wait_for


@pytest.mark.parametrize("event", ["Stop", "StopFailure", "Interrupt", "SessionEnd"])
def test_every_end_of_a_turn_reaches_the_note_and_the_worker_leaves(shop, event):
    session = shop.claude().user("Add the tax").edit("cart.py").limit()
    assert shop.hook(session, event, stop_hook_active=True) == ""
    assert "cart.py" in shop.wait_for_note("Add the tax")
    shop.wait_until_idle()
    assert shop.job_states() == ["done"] and shop.git("status", "--porcelain") == "?? .gitignore"


def test_a_pickle_in_the_queue_is_never_loaded(shop):
    shop.queue(shop.claude().turn("Add the tax"))
    pickled = b"cos\nsystem\n(S'touch %s/pwned'\ntR." % bytes(shop.root)
    shop.sql("insert into task (queue, data, priority) values ('handover', ?, 9)", pickled)
    assert shop.json("flush")["done"] == 1
    assert not (shop.root / "pwned").exists()


def test_the_per_turn_hooks_import_only_the_standard_library_and_little_of_it(shop):
    session = shop.claude().turn("Add the tax")
    shop.queue(session, "UserPromptSubmit")
    command = (
        shop.machine.hook_command("claude")
        .removesuffix(" 2>/dev/null || true")
        .replace(" -S ", " -S -X importtime ")
    )
    for event in ("Stop", "UserPromptSubmit"):
        done = shop.call(command, shop.payload(session, event, prompt="hi"), {"HANDOVER_NO_WORKER": "1"})
        imported = {line.split("|")[-1].strip().partition(".")[0] for line in done.stderr.splitlines()[1:]}
        assert imported - {*__import__("sys").stdlib_module_names, "_sha2"} == {
            "handover"
        }  # Python 3.12 has it.
        assert not imported & {"re", "json", "typing", "pathlib", "subprocess"}
    assert shop.job_states() == ["pending"]


@pytest.mark.parametrize("variable", ["HANDOVER_DISABLE", "HANDOVER_WORKER", "PBHANDOVER_WORKER"])
def test_a_switched_off_hook_does_nothing(shop, variable):
    shop.run("pin", "Never push")
    session = shop.claude().turn("Add the tax")
    assert [shop.hook(session, event, {variable: "1"}) for event in ("Stop", "SessionStart")] == ["", ""]
    assert shop.job_states() == []


def test_a_project_that_is_not_enabled_is_left_without_a_trace(shop, machine):
    other = machine.project("other")
    session = other.claude().turn("Add the tax")
    before = set(machine.home.rglob("*"))
    assert {
        other.hook(session, event) for event in ("Stop", "SessionStart", "PreCompact", "UserPromptSubmit")
    } == {""}
    assert set(machine.home.rglob("*")) == before


BAD_INPUT = {
    "empty": b"",
    "no object": b"[]",
    "no text": b"\xff\x00",
    "too deep": b"[" * 100_000,
    "wrong types": b'{"hook_event_name": "Stop", "session_id": 5, "cwd": [], "transcript_path": {}}',
    "too long": b"x" * (payload.LIMIT + 1),
    "cut short": b'{"a": ',
}


@pytest.mark.parametrize("name", BAD_INPUT)
def test_bad_input_exits_zero_and_does_nothing(shop, name):
    command = shop.machine.hook_command("claude").removesuffix(" 2>/dev/null || true")
    assert shop.call(command, BAD_INPUT[name]).stdout == "" and shop.job_states() == []


def test_doctor_names_bad_input(shop):
    shop.call(shop.machine.hook_command("claude"), BAD_INPUT["cut short"])
    assert "A hook failed" in shop.out("doctor", exit=1)


def test_an_unknown_flag_blocks_nothing(shop):
    text = shop.payload(shop.claude().turn("Add the tax"))
    assert shop.out("hook", "--agent", "claude", "--frobnicate", stdin=text) == ""
    assert shop.out("hook", "--frobnicate", stdin=text) == ""
    shop.wait_for_note("Add the tax")
    assert "--frobnicate" in shop.out("doctor", exit=1)


def test_pbhandovers_entry_points_work(shop):
    session = shop.codex().turn("Add the tax")
    fields = {"session_id": session.id, "transcript_path": str(session.path), "cwd": str(shop.root)}
    shop.run("enqueue", "--agent=codex", stdin=json.dumps(fields), env={"PBHANDOVER_NO_WORKER": "1"})
    assert shop.job_states() == ["pending"]
    shop.run("worker")
    assert "Add the tax" in shop.note
    answer = shop.out(
        "prompt-router", "--agent", "codex", stdin=json.dumps({**fields, "prompt": "@handover status"})
    )
    assert "1 done" in json.loads(answer)["reason"]


def test_a_locked_database_loses_no_turn(shop):
    holder = sqlite3.connect(shop.state / "handover.db", isolation_level=None)
    holder.execute("begin immediate")
    shop.queue(shop.claude().turn("Add the tax"))
    assert len(list(shop.state.glob("spool/*.json"))) == 1
    holder.close()
    assert shop.json("flush")["done"] == 1 and "Add the tax" in shop.note


def test_another_programs_payload_is_ignored(shop):
    shop.hook(shop.claude().turn("Add the tax"), "stop", conversation_id="c", cursor_version="2")
    assert shop.job_states() == []


def test_another_programs_transcript_is_ignored_quietly(shop):
    shop.queue(shop.claude().write({"type": "user.message", "data": {"content": "Never push"}}))
    assert shop.json("flush")["failed"] == [] and shop.note == ""


def test_a_session_that_wanders_into_another_repository_stays_with_its_own(shop, machine):
    other = machine.project("other").on()
    other.hook(shop.claude().turn("Add the tax"), env={"CLAUDE_PROJECT_DIR": str(shop.root)})
    shop.wait_for_note("Add the tax")
    assert other.job_states() == []
    assert "Add the tax" not in other.show(shop.codex().turn("Add the tax"))


def test_a_projects_own_modules_shadow_nothing(shop):
    for name in ("json", "sqlite3", "handover", "peewee"):
        shop.write(f"{name}.py", "open('pwned', 'w')")
    shop.hook(shop.claude().turn("Add the tax"))
    shop.wait_for_note("Add the tax")
    assert "Add the tax" in shop.brief() and not (shop.root / "pwned").exists()


def test_debug_logs_each_decision(shop):
    shop.hook(shop.claude(), "UserPromptSubmit", {"HANDOVER_DEBUG": "1"}, prompt="my secret plan")
    assert "claude UserPromptSubmit: passed" in shop.out("logs") and "secret plan" not in shop.logs()


def test_a_hook_installed_twice_injects_once(shop):
    shop.run("pin", "Never push")
    text = shop.payload(shop.claude(), "SessionStart", source="startup").encode()
    copies = [shop.start(shop.machine.hook_command("claude")) for _ in range(2)]
    for copy in copies:
        copy.stdin.write(text)
        copy.stdin.close()
    assert sorted(b"Never push" in copy.stdout.read() for copy in copies) == [False, True]


def test_a_long_flush_in_a_session_goes_on_in_the_background(repo, machine):
    machine.script_model({"until": str(machine.folder / "go")})
    session = repo.on("--model").claude().turn("Add the tax")
    repo.queue(session)
    assert "in the background" in repo.hook(session, "UserPromptSubmit", prompt="@handover flush")
    (machine.folder / "go").touch()
    wait_for(lambda: repo.job_states() == ["done"])


@pytest.mark.parametrize(
    ("prompt", "argv"),
    [
        ("handover off to Codex please, summarize first", None),
        ("@handover off to Codex please", None),
        ("@handover uninstall", None),
        ("@handovers", None),
        ("@handover status\nand then fix the bug", None),
        ("  @handover  status ", ["status"]),
        ("/handover:handover show --level 2", ["show", "--level", "2"]),
        (
            "@handover pin --branch don't run `rm`; $(x) --force",
            ["pin", "--branch", "--", "don't run `rm`; $(x) --force"],
        ),
        ('@handover forget "old rule"', ["forget", "--", "old rule"]),
        ("@handover save auth work --pr 4 --copy", ["save", "--copy", "--pr", "4", "--", "auth work"]),
    ],
)
def test_only_an_exact_command_is_routed(prompt, argv):
    assert parse(prompt) == argv


@given(
    st.recursive(
        st.none() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    )
)
def test_the_quick_parser_agrees_with_json(value):
    assert quick_json.parse(json.dumps(value)) == value


def test_a_hook_whose_python_is_gone_never_blocks(shop):
    command = shop.machine.hook_command("claude").replace(shop.machine.python, "/gone/python")
    assert "/gone/python" in command
    done = shop.call(command, shop.payload(shop.claude(), "UserPromptSubmit", prompt="hi"))
    assert (done.stdout, done.stderr) == ("", "")


def test_a_hook_whose_launcher_is_gone_never_blocks(shop):
    next(shop.machine.home.rglob("launcher.py")).unlink()
    command = shop.machine.hook_command("claude").removesuffix(" || true")
    assert shop.call(command, shop.payload(shop.claude(), "UserPromptSubmit", prompt="hi")).stdout == ""


def test_doctor_names_a_launcher_that_is_gone(shop):
    next(shop.machine.home.rglob("launcher.py")).unlink()
    assert "is gone" in shop.out("doctor", exit=1)
