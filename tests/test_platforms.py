"""Machines that are not like ours: read-only settings, an old SQLite, a virtual machine's mounts, SSH."""

import base64
import errno
import json
import os
import re
import sqlite3
import sys
from pathlib import Path

import pytest

import handover
from handover import agents
from handover.errors import HandoverError
from handover.host import files
from handover.install import launcher
from handover.project import Project
from handover.store import database
from handover.store.store import Store

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@posix
def test_settings_in_a_read_only_store_are_named_with_what_to_add(machine, monkeypatch):
    stored, link = machine.folder / "store/settings.json", machine.hook_file("claude")
    for path in (stored, link):
        path.parent.mkdir()
    stored.write_text('{"model": "opus"}')
    link.symlink_to(stored)
    write = files.write_atomic

    def read_only(path, *arguments):  # Permissions do not bind root.
        if Path(os.path.realpath(path)) == stored:
            raise OSError(errno.EROFS, "Read-only file system", str(stored.with_name(".tmp")))
        write(path, *arguments)

    monkeypatch.setattr(files, "write_atomic", read_only)
    installer, command = agents.get("claude").installer, launcher.command("claude")
    with pytest.raises(HandoverError) as refusal:
        installer.installing(link, command, ["Stop"]).apply()
    words, _, addition = str(refusal.value).partition("\n")
    assert str(link) in words and str(stored) in words
    stored.write_text(json.dumps({"model": "opus", **json.loads(addition)}))
    assert not installer.installing(link, command, ["Stop"]).is_needed


def test_no_statement_needs_an_sqlite_after_3_31():
    later = re.compile(r"\b(?:iif|unixepoch)\(|\breturning [*a-z_]+\"|drop column|->>|as materialized")
    sources = Path(handover.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if later.search(path.read_text("utf-8"))] == []


def test_an_sqlite_without_fts5_gets_one_clear_message(machine):
    error = database.explain(sqlite3.OperationalError("no such module: fts5"), Project.at(machine.home))
    assert "built without FTS5" in str(error) and "another Python" in str(error)


@posix
@pytest.mark.parametrize("kind", ["virtiofs", "fakeowner", "fuse.grpcfuse"])
def test_a_database_from_elsewhere_gives_up_wal_on_a_hosts_mount(shop, machine, monkeypatch, kind):
    assert shop.sql("pragma journal_mode") == [("wal",)]
    mounts = machine.folder / "mounts"
    mounts.write_text(f"overlay / overlay rw 0 0\nhost {machine.home} {kind} rw 0 0\n")
    monkeypatch.setattr(files, "MOUNTS", mounts)
    Store.open(Project.at(shop.root)).close()
    assert shop.sql("pragma journal_mode") == [("delete",)]


@posix
def test_copy_over_ssh_goes_to_the_terminal(shop):
    shop.show(shop.claude().turn("Add the tax"))
    in_terminal = "import pty, sys; pty.spawn([sys.executable, '-m', 'handover', 'save', '--copy'])"
    shown = shop.call([sys.executable, "-c", in_terminal], env={"SSH_TTY": "/dev/pts/9"}).stdout
    assert b"Add the tax" in base64.b64decode(re.search("\x1b]52;c;(.*?)\x07", shown)[1])
    assert "terminal's clipboard" in shown


def test_an_agent_with_no_model_pass_is_refused_as_the_summarizer(repo):
    refusal = " ".join(repo.run("config", "set", "summarizer.agent", "pi", exit=1).stderr.split())
    assert (
        f"one of {', '.join(repr(name) for name in ['', *(a.name for a in agents.having('headless'))])},"
        in refusal
    )


@posix
def test_doctor_counts_its_warnings(repo, machine):
    (machine.bin / "claude").write_text("#!/bin/sh\necho 2.1.358\n")
    (machine.bin / "claude").chmod(0o755)
    repo.run("on", "--claude", "--no-model")
    repo.queue(repo.claude().owned().turn("Add the tax"))
    repo.run("flush")
    report = repo.out("doctor")
    assert report.endswith("No problem found.\n"), report
    (machine.home / ".claude-work/projects/shop").mkdir(parents=True)
    (machine.home / ".claude-work/projects/shop/s.jsonl").touch()
    assert repo.out("doctor").endswith("1 warning, and no error.\n")


@posix
@pytest.mark.parametrize(
    ("command", "typed_on", "is_stopped"),
    [
        ("@handover rules", "now add tests", True),
        ("@handover rules", " now add tests", True),
        ("@handover pin Never push", "now add tests", True),
        ("@handover rules", " drop abc123", False),
    ],
)
def test_words_typed_on_behind_a_command_that_stayed_in_the_box_are_not_sent(
    shop, command, typed_on, is_stopped
):
    session = shop.claude()
    shop.queue(session, "UserPromptSubmit", prompt=command)
    answer = json.loads(shop.queue(session, "UserPromptSubmit", prompt=command + typed_on))
    assert answer["decision"] == "block" and ("still in the input box" in answer["reason"]) == is_stopped
    assert "add tests" not in shop.out("rules")
