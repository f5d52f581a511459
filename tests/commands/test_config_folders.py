"""Several config folders of one client, Codex at its reset, and a session that Codex has imported."""

import json
import time

import pytest

from handover import config
from handover.tasks import resume_at_reset
from support import transcripts
from support.machine import command_of, wait_for
from support.presence import Alive

GO_ON = config.load("agents")["codex"]["goes_on_with"]


def at_work(project, folder=".claude-work"):
    own = project.claude()
    own.path.unlink()
    path = project.machine.home / folder / "projects" / own.path.parent.name / own.path.name
    return transcripts.Claude(path, project.root, own.id)


def program(machine, name, script):
    (machine.bin / name).write_text(f"#!/bin/sh\n{script}\n")
    (machine.bin / name).chmod(0o755)


def test_on_covers_the_folders_that_hold_sessions_and_says_so(repo, machine):
    at_work(repo).turn("Add the tax")
    (machine.home / ".claude-mem").mkdir()
    said = " ".join(repo.out("on", "--claude", "--no-model").split())
    assert f"are covered: {machine.home}/.claude, {machine.home}/.claude-work." in said
    assert "handover_launcher" in (machine.home / ".claude-work/settings.json").read_text()
    assert not any((machine.home / ".claude-mem").iterdir())


def test_uninstall_leaves_a_second_folder_as_it_was(repo, machine):
    at_work(repo).turn("Add the tax")
    path = machine.home / ".claude-work/settings.json"
    path.write_text('{"model": "opus"}')
    repo.on().run("uninstall")
    assert path.read_text() == '{"model": "opus"}' and not any(path.parent.glob("commands/*"))


def test_a_second_folder_that_cannot_be_edited_stops_nothing(repo, machine):
    at_work(repo).turn("Add the tax")
    (machine.home / ".claude-work/settings.json").write_text("{,}")
    said = " ".join(repo.out("on", "--claude", "--no-model").split())
    assert "Left out" in said and "are covered" not in said and machine.hook_command("claude")


def test_doctor_names_a_folder_that_a_hook_has_named_and_covers_it(shop, machine):
    session, folder = at_work(shop, "accounts/acme"), machine.home / "accounts/acme"
    shop.hook(session, "SessionStart", {"CLAUDE_CONFIG_DIR": str(folder), "HANDOVER_NO_WORKER": "1"})
    findings = shop.json("doctor", "--fix", exit=None)
    assert any(f"{folder} lacks working hooks" in detail for detail in findings["fixed"])
    assert any(f"{folder} is covered too" in finding["detail"] for finding in findings["findings"])


def test_the_sessions_of_every_folder_are_listed(repo):
    sessions = {at_work(repo).turn("Add the tax").id, repo.claude().turn("Add the VAT").id}
    assert {found["session"] for found in repo.json("list")["sessions"]} == sessions


def test_status_shows_the_quota_of_each_account(shop, machine):
    work = {"CLAUDE_CONFIG_DIR": str(machine.home / ".claude-work"), "HANDOVER_NO_WORKER": "1"}
    shop.hook(at_work(shop).user("Add the tax").limit(int(time.time()) + 3600), env=work)
    shop.show()
    accounts = shop.json("status")["agents"]["claude"]["accounts"]
    assert [bool(account["limited_until"]) for account in accounts] == [False, True]
    assert ".claude-work: at its usage limit" in " ".join(shop.out("status").split())


@pytest.mark.parametrize(("ran_in", "current"), [(".claude-work", ".claude"), (".claude", ".claude-work")])
def test_switch_resumes_a_session_under_the_folder_in_which_it_ran(shop, machine, ran_in, current):
    named = {".claude": None, ".claude-work": str(machine.home / ".claude-work")}
    program(machine, "claude", 'echo "${CLAUDE_CONFIG_DIR-unset} $*"')
    session = at_work(shop, ran_in).turn("Add the tax", files=["tax.py"])
    shop.show(session)
    started = shop.out("switch", "claude", env={"CLAUDE_CONFIG_DIR": named[current]})
    assert started.startswith(f"{named[ran_in] or 'unset'} --resume {session.id}")


def cut_codex(shop, seconds):
    """An open session at its limit, beside which the waiting process has been started."""
    program(shop.machine, "codex", f'[ "$1" = queue ] && echo "$*" >> {shop.machine.folder}/queued')
    session = shop.codex().user("Add the tax").edit("tax.py").limit(time.time() + seconds)
    alive = Alive(shop.machine, session)
    shop.queue(session)
    shop.run("flush")
    return session, alive


def queued(shop):
    wait_for(
        lambda: not any("resume_at_reset" in command_of(process) for process in shop.machine.processes())
    )
    path = shop.machine.folder / "queued"
    return path.read_text().splitlines() if path.exists() else []


def test_codex_is_told_once_to_go_on_at_its_reset(shop):
    shop.run("on", "--codex", "--resume-at-reset")
    session, _alive = cut_codex(shop, 0)
    shop.queue(session, "SessionStart", source="compact")
    shop.queue(session, "Interrupt")
    shop.run("flush")
    assert queued(shop) == [f"queue --thread {session.id} --message {GO_ON}"]


def test_codex_is_left_alone_unless_the_user_asked(shop):
    _session, _alive = cut_codex(shop, 0)
    assert queued(shop) == []


@pytest.mark.parametrize("meanwhile", ["closed", "taken over", "went on"])
def test_codex_is_not_told_to_go_on_with_work_that_no_longer_waits_there(shop, meanwhile):
    shop.run("config", "set", "resume_at_reset", "true")
    session, alive = cut_codex(shop, 3600)
    (waiting,) = (process for process in shop.machine.processes() if "resume_at_reset" in command_of(process))
    resets = float(waiting.cmdline()[-1])
    waiting.kill()
    if meanwhile == "closed":
        alive.kill()
    elif meanwhile == "taken over":
        claude = shop.claude()
        shop.brief(claude)
        shop.queue(claude, "UserPromptSubmit", prompt="continue")
    else:
        session.turn("Go on")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resume_at_reset, "_AFTER_RESET", -3700)
        resume_at_reset.wait_and_resume(str(shop.root), session.id, resets)
    assert queued(shop) == []


def test_the_message_at_the_reset_is_not_the_users(shop):
    session = shop.codex().user("Add the tax").limit()
    shop.show(session)
    note = shop.show(session.turn(GO_ON, "The tax is in."))
    assert (
        "The tax is in." in note
        and "has reset" not in note
        and shop.sql("select count(*) from turn") == [(1,)]
    )


def test_a_session_that_codex_imported_is_the_same_topic_and_gets_the_rules(shop, machine):
    claude, codex = shop.claude().turn("Add the tax. Never use tabs.", files=["tax.py"]), shop.codex()
    shop.show(claude)
    codex.payload("event_msg", type="task_started", turn_id="external-import-turn-1")
    codex.payload("event_msg", type="user_message", message="Add the tax. Never use tabs.")
    codex.payload("event_msg", type="agent_message", message="<EXTERNAL SESSION IMPORTED>")
    codex.payload(
        "event_msg", type="task_complete", turn_id="external-import-turn-1", last_agent_message=None
    )
    imports = {"records": [{"source_path": str(claude.path), "imported_thread_id": codex.id}]}
    (machine.home / ".codex/external_agent_session_imports.json").write_text(json.dumps(imports))
    assert "Never use tabs" in shop.brief(codex, "resume")
    codex.payload("event_msg", type="task_started", turn_id="own")
    assert "IMPORTED" not in shop.show(codex.turn("Now print a receipt", files=["receipt.py"]))
    assert shop.sql("select count(distinct topic), count(*) from turn") == [(1, 2)]
