"""The remote, the codes, and what goes wrong on the way."""

import http.server
import socket
import threading

import pytest

from handover.privacy.redact import redact
from handover.transfer import keys
from support.remotes import clone, hand_over, state_of


def bundles(project):
    return project.git("ls-remote", "origin", "refs/handover/*").splitlines()


@pytest.fixture
def origin(laptop, machine):
    return laptop.at(machine.folder / "remote.git")


def test_the_remote_can_read_nothing(laptop, origin, cut):
    laptop.commit("invoice.py", "PLAINLY", "Bill the zebra")
    known = set(origin.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split())
    laptop.run("push")
    added = set(origin.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()) - known
    stored, _ = origin.start(["git", "cat-file", "--batch"]).communicate("\n".join(added).encode())
    seen = stored + origin.git("for-each-ref").encode()
    assert len(added) == 3 and origin.git("branch", "--list") == "* main"
    for words in (b"feat/tax", b"Add the tax", b"invoice", b"PLAINLY", b"zebra", b"dev@example", b"floats"):
        assert words not in seen


def test_the_code_is_needed_and_printed_only_until_it_has_been_used(laptop, devbox):
    assert "needs the code" in devbox.run("pull", exit=1).stderr
    code = laptop.out("push", "--code").strip()
    assert f"  handover pull {code}\n" in laptop.out("push")
    devbox.run("pull", "-", stdin=f"\ufeff{code.upper()}\r\n")
    assert "  handover pull\n" in devbox.out("push")
    assert laptop.json("pull")["pulled"] and (devbox.state / "keys.json").stat().st_mode & 0o777 == 0o600


def test_two_pushes_at_once_both_land_and_both_can_be_pulled(laptop, devbox):
    hand_over(laptop, devbox)
    for project in (laptop, devbox):
        project.write(f"{project.machine.folder.name}.py")
    pushes = [project.begin("push") for project in (laptop, devbox)]
    assert [(push.communicate()[1], push.returncode)[1] for push in pushes] == [0, 0]
    assert len(bundles(laptop)) == 2 and laptop.json("pull")["pulled"] and devbox.json("pull")["pulled"]


@pytest.mark.parametrize("fault", ["mistyped", "cut short", "another project's", "no code at all"])
def test_a_wrong_code_changes_nothing_and_is_not_repeated(laptop, devbox, fault):
    code, before = laptop.json("push")["code"], state_of(devbox)
    wrong, words = {
        "mistyped": (code[:-1] + ("q" if code[-1] != "q" else "p"), "mistyped"),
        "cut short": (code[:40], "cut short"),
        "another project's": (keys.new_key().code, "has no work for that code"),
        "no code at all": (code[13:], "needs the code"),
    }[fault]
    said = devbox.run("pull", wrong, exit=1).stderr
    assert words in said and wrong[-20:] not in said
    assert state_of(devbox) == before and not (devbox.state / "keys.json").exists()


@pytest.mark.parametrize("topic", ["", "abcd"])
@pytest.mark.parametrize("text", ["handover pull {}", "It is `{}`.", "echo {} | handover pull -", "{}.txt"])
def test_redaction_knows_a_code(text, topic):
    code = keys.new_key(topic).code
    for form in (code, code.upper(), code[:45]):
        assert form[-20:] not in redact(text.format(form))


def test_a_remote_that_is_not_there_is_named(laptop):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        laptop.git("remote", "set-url", "origin", f"git://127.0.0.1:{unused.getsockname()[1]}/shop.git")
        assert "origin cannot be reached" in laptop.run("push", exit=1).stderr
    assert not (laptop.state / "keys.json").exists()


def test_a_remote_that_asks_for_a_login_gets_no_prompt(laptop):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        said = laptop.run(
            "push", f"http://dev:hunter2@127.0.0.1:{server.server_port}/shop.git", exit=1
        ).stderr
        server.shutdown()
    assert "asks for a login" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("hook", "script", "words"),
    [
        ("pre-receive", "echo no such refs here; exit 1", "no such refs here"),
        ("post-receive", "read old new ref; git update-ref -d $ref", "does not show it"),
    ],
)
def test_a_push_that_does_not_land_says_so(laptop, origin, cut, hook, script, words):
    origin.write(f"hooks/{hook}", f"#!/bin/sh\n{script}\n")
    (origin.root / "hooks" / hook).chmod(0o755)
    said = laptop.run("push", exit=1).stderr
    assert words in said and "--file PATH" in said and "was sent" not in laptop.show()


def test_a_long_step_shows_progress(laptop, origin):
    origin.write("hooks/pre-receive", f"#!/bin/sh\nuntil [ -e {origin.root}/go ]; do sleep 0.05; done\n")
    (origin.root / "hooks/pre-receive").chmod(0o755)
    with laptop.begin("push") as push:
        line = next(line for line in push.stderr if line.startswith(b"Sending"))
        origin.write("go")
        push.communicate()
    assert line.decode().endswith("to origin…\n") and push.returncode == 0


def test_a_url_that_only_carries_bundles_gets_no_history_and_is_remembered(laptop, devbox, machine):
    laptop.git("init", "-q", "--bare", machine.folder / "box.git")
    laptop.write("tax.py")
    pushed = laptop.json("push", machine.folder / "box.git")
    assert pushed["commits"] == 0 and bundles(laptop) == []
    devbox.run(*pushed["command"].split()[1:])
    devbox.write("tax.py", "done")
    hand_over(devbox, laptop)
    assert state_of(laptop) == state_of(devbox) and bundles(laptop) == []


def test_a_remote_that_is_set_up_as_a_mirror_gets_only_the_bundle(laptop):
    laptop.git("config", "remote.origin.mirror", "true")
    laptop.git("config", "--add", "remote.origin.fetch", "+refs/handover/*:refs/handover/*")
    laptop.run("push")
    assert len(bundles(laptop)) == 1 and "handover" not in laptop.git("for-each-ref")


def test_a_file_goes_there_and_back_also_inside_the_worktrees(laptop, devbox, cut):
    code = laptop.json("push", "--file", "work.bundle")["code"]
    devbox.write("work.bundle", (laptop.root / "work.bundle").read_bytes())
    assert not devbox.json("pull", code, "--file", "work.bundle")["new_worktree"]
    devbox.write("tax.py", "done")
    devbox.run("push", "--file", laptop.root / "back.bundle")
    assert not laptop.json("pull", "--file", "back.bundle")["new_worktree"]
    assert (laptop.root / "tax.py").read_text() == "done" and bundles(laptop) == []
    assert "Nothing new" in laptop.out("pull", "--file", "work.bundle")


def test_a_file_of_the_users_is_not_overwritten(laptop):
    assert "did not write it" in laptop.run("push", "--file", "cart.py", exit=1).stderr
    assert (laptop.root / "cart.py").read_text() == "total = 0\n"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "is damaged"),
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: data.replace(b"bundle 1", b"bundle 2", 1), "Upgrade handover"),
    ],
    ids=["a bit", "cut short", "empty", "newer"],
)
def test_a_damaged_or_newer_bundle_changes_nothing(laptop, devbox, machine, change, words):
    laptop.write("tax.py")
    file, before = machine.folder / "work", state_of(devbox)
    code = laptop.json("push", "--file", file)["code"]
    file.write_bytes(change(file.read_bytes()))
    assert words in devbox.run("pull", code, "--file", file, exit=1).stderr and state_of(devbox) == before


def test_a_ref_that_holds_something_else_is_named_as_damaged(laptop, devbox, origin):
    code = laptop.json("push")["code"]
    origin.git("update-ref", bundles(laptop)[0].split()[1], "main")
    assert "is damaged" in devbox.run("pull", code, exit=1).stderr
    assert hand_over(laptop, devbox)["pulled"]


def test_a_base_commit_that_was_not_fetched_yet_is_fetched(laptop, devbox):
    laptop.commit("tax.py")
    laptop.git("push", "-q", "origin", "main")
    laptop.write("tax.py", "more")
    hand_over(laptop, devbox)
    assert state_of(devbox) == state_of(laptop)


def test_a_stale_tracking_ref_does_not_keep_a_commit_back(laptop, origin):
    laptop.commit("tax.py")
    laptop.git("push", "-q", "origin", "main")
    origin.git("update-ref", "refs/heads/main", "main~")
    assert laptop.json("push")["commits"] == 1


def test_a_remote_that_has_moved_on_gets_no_commit_again(laptop, devbox):
    devbox.commit("theirs.py")
    devbox.git("push", "-q")
    assert laptop.json("push")["commits"] == 0


def test_a_base_commit_that_is_gone_is_named(laptop, origin):
    laptop.commit("tax.py")
    laptop.git("push", "-q", "origin", "main")
    code = laptop.json("push")["code"]
    origin.git("update-ref", "refs/heads/main", "main~")
    origin.git("gc", "-q", "--prune=now")
    late = clone(laptop, "late").on()
    before = state_of(late)
    assert laptop.git("rev-parse", "HEAD")[:12] in late.run("pull", code, exit=1).stderr
    assert state_of(late) == before


def test_delete_removes_what_was_sent_and_no_work_that_was_not_pulled(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.run("push")
    assert laptop.json("push", "--delete", "--dry-run")["deleted"] == 1 and len(bundles(laptop)) == 2
    laptop.run("push", "--delete")
    assert len(bundles(laptop)) == 1 and laptop.json("pull")["pulled"]
    laptop.run("push", "--delete")
    assert bundles(laptop) == []


def test_work_that_a_mirror_push_deleted_can_be_sent_again(laptop, devbox, cut):
    code = laptop.json("push")["code"]
    devbox.git("push", "-q", "--mirror")
    assert "deleted since" in devbox.run("pull", code, exit=1).stderr
    assert hand_over(laptop, devbox)["pulled"]


def test_a_mirror_push_after_a_pull_publishes_no_uncommitted_file(laptop, devbox, origin, cut):
    hand_over(laptop, devbox)
    devbox.git("push", "-q", "--mirror")
    assert "tax.py" not in origin.git("rev-list", "--all", "--objects")


def test_without_pyrage_only_these_two_commands_miss_it(laptop, machine):
    (machine.folder / "hidden").mkdir()
    (machine.folder / "hidden/pyrage.py").write_text("raise ImportError")
    env = {"PYTHONPATH": str(machine.folder / "hidden")}
    for command in ("push", "pull"):
        assert "pipx inject handover-queue pyrage" in laptop.run(command, env=env, exit=1).stderr
    assert "pull" in laptop.out("--help", env=env) and laptop.out("show", env=env)
