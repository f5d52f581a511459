"""The state survives what machines do to files."""

import os
import resource
import shutil
import subprocess
import time

import pytest

from handover.project import Project
from handover.store import inbox, migrations
from handover.store.store import Store
from support.machine import wait_for
from support.scenes import scene


@scene
def corrupt(shop):
    """Returns a session on `main` and one on `feat`, which were read before the damage."""
    session = shop.claude().turn("Add the tax. Never push to main. Never use tabs.")
    shop.show(session)
    shop.git("checkout", "-qb", "feat")
    shop.show(other := shop.codex().turn("Add the feature"))
    shop.git("checkout", "-q", "main")
    shop.run("pin", "Ask before deploying")
    shop.run("forget", "Never use tabs")
    shop.wait_until_idle()
    (shop.state / "handover.db").write_bytes(b"not a database" * 500)
    return session, other


def test_a_corrupt_database_blocks_no_hook(shop, corrupt):
    session, _ = corrupt
    assert "decision" not in shop.queue(session.turn("Add the discount"))


def test_a_corrupt_database_is_named(shop, corrupt):
    assert "is corrupt" in shop.out("doctor", exit=1)
    assert "doctor --fix" in shop.run("status", exit=1).stderr


@scene
def rebuilt(shop, corrupt):
    """Returns the note."""
    session, _ = corrupt
    shop.queue(session.turn("Add the discount"))
    shop.run("doctor", "--fix", exit=None)
    return shop.show()


def test_a_rebuild_has_each_rule_as_the_user_left_it(rebuilt):
    assert rebuilt.count('- "Never push to main"') == 1 and "- Ask before deploying (pinned)" in rebuilt
    assert "use tabs" not in rebuilt


def test_a_rebuild_has_the_turns_from_before_and_after_the_damage(rebuilt):
    assert "Add the discount" in rebuilt and rebuilt.count("Add the tax") == 2


def test_a_rebuild_leaves_each_turn_on_its_branch(shop, corrupt, rebuilt):
    _, other = corrupt
    assert "> Add the feature" not in rebuilt and "Add the feature" in shop.out("show", "--branch", "feat")
    assert other.id in shop.out("why", "Add the feature")


def test_a_rebuild_keeps_the_corrupt_file(shop, rebuilt):
    assert len(list(shop.state.glob("*.corrupt-*"))) == 1


def test_the_worker_rebuilds_by_itself_and_doctor_says_so(shop):
    shop.show(session := shop.claude().turn("Add the tax"))
    data = (shop.state / "handover.db").read_bytes()
    (shop.state / "handover.db").write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))
    shop.hook(session.turn("Add the discount"))
    assert "Add the tax" in shop.wait_for_note("Add the discount")
    assert "was damaged, and was rebuilt" in shop.out("doctor", exit=1)


def test_a_newer_database_is_refused_untouched(shop):
    shop.sql("pragma user_version = 99")
    before = (shop.state / "handover.db").read_bytes()
    shop.hook(shop.claude().turn("Add the tax"))
    shop.wait_until_idle()
    for command in ("status", "show", "flush", "on"):
        assert "newer release" in shop.run(command, exit=1).stderr
    assert "newer release" in shop.out("doctor", "--fix", exit=1)
    assert (shop.state / "handover.db").read_bytes() == before
    shop.sql(f"pragma user_version = {inbox.SCHEMA_VERSION}")
    assert "Add the tax" in shop.show()


def test_a_migration_step_runs_once_and_keeps_the_data(shop, monkeypatch):
    shop.run("pin", "Never push")
    current = inbox.SCHEMA_VERSION
    for module in (migrations, inbox):
        monkeypatch.setattr(module, "SCHEMA_VERSION", current + 1)
    added = (*migrations.MIGRATIONS, lambda db, _: db.execute_sql("alter table item add later"))
    monkeypatch.setattr(migrations, "MIGRATIONS", added)
    for _ in range(2):
        Store.open(Project.at(shop.root)).close()
    assert shop.sql("select text, later from item") == [("Never push", None)]


def prompts(shop):
    return [prompt for (prompt,) in shop.sql("select prompt from turn order by id")]


@pytest.mark.parametrize("is_truncated", [True, False], ids=["truncated", "replaced by a longer one"])
def test_a_transcript_that_was_rewritten_has_each_turn_read_once(shop, is_truncated):
    session = shop.claude().turn("Add the tax", todos=["Write docs"])
    first = session.path.read_bytes()
    shop.show(session.turn("Add the discount"))
    session.path.write_bytes(first if is_truncated else b"")
    later = ["Add the refund"] if is_truncated else [f"Replace part {number}" for number in range(9)]
    for request in later:
        session.turn(request)
    assert later[-1] in shop.show(session) and prompts(shop) == ["Add the tax", "Add the discount", *later]


def test_a_missing_transcript_fails_no_job(shop):
    shop.show(session := shop.claude().turn("Add the tax"))
    shop.queue(session.turn("Lost with its file"))
    session.path.unlink()
    assert shop.json("flush")["failed"] == []
    assert prompts(shop) == ["Add the tax"] and "Add the tax" in shop.note


def test_a_full_disk_blocks_no_hook_and_loses_nothing(shop):
    note = shop.show(session := shop.claude().turn("Add the tax"))
    session.turn("Add the discount")

    def no_room():  # Every write to a file now fails, as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    hook = shop.start(
        shop.machine.hook_command("claude").removesuffix(" 2>/dev/null || true"), preexec_fn=no_room
    )
    assert hook.communicate(shop.payload(session).encode()) == (b"", b"") and hook.returncode == 0
    show = shop.start([shop.machine.python, "-B", "-m", "handover", "show"], preexec_fn=no_room)
    assert b"disk space" in show.communicate()[1] and show.returncode == 1
    assert shop.note == note and "Add the discount" in shop.show()


def test_commands_that_read_work_in_a_read_only_folder(shop):
    shop.show(session := shop.claude().turn("Add the tax. Never push to main."))
    session.turn("Add the discount")
    mount = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"]), "sh", "-c"]
    mount += ['mount --bind -o ro "$0" "$0" && cd "$0/shop" && exec "$@"', str(shop.machine.home)]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this system gives no mount namespace")

    def run(*words, **options):
        return shop.call([*mount, shop.machine.python, "-m", "handover", *words], **options)

    assert "Add the discount" in run("show").stdout and "Add the discount" not in shop.note
    for words in (
        ["status"],
        ["search", "tax"],
        ["why", "push"],
        ["jobs"],
        ["board"],
        ["history"],
        ["logs"],
        ["make"],
    ):
        assert "handover:" not in run(*words).stderr
    assert "read-only" in run("pin", "x", exit=1).stderr
    start = shop.payload(shop.claude(), "SessionStart", source="startup")
    assert "Never push to main" in run("hook", "--agent", "claude", stdin=start).stdout


@pytest.mark.parametrize("deleted", [False, True])
def test_a_project_that_is_moved_or_deleted_mid_run_is_not_recreated(repo, machine, deleted):
    machine.script_model({"until": str(machine.folder / "go")}, {}, quiet_seconds=0)
    repo.on("--model").hook(repo.claude().turn("Add the tax"))
    wait_for(machine.prompts)
    if deleted:  # The worker may write a file into a folder that is just being emptied.
        wait_for(lambda: shutil.rmtree(repo.root, ignore_errors=True) or not repo.root.exists())
    else:
        repo.root.rename(machine.home / "moved")
    (machine.folder / "go").touch()
    repo.wait_until_idle()
    assert not repo.root.exists()
    if not deleted:
        moved = repo.at("../moved")
        moved.root = moved.root.resolve()
        assert moved.json("flush")["failed"] == [] and "Add the tax" in moved.out("show")


def test_a_clock_or_time_zone_change_strands_nothing(repo, machine):
    machine.script_model({"exit": 1}, {})
    repo.on("--model").queue(repo.claude().turn("Add the tax"))
    repo.run("flush", exit=1, env={"TZ": "Asia/Tokyo"})
    repo.machine.close()
    note, year = repo.note, 365 * 86400
    repo.sql("update job set created = created + ?, not_before = not_before + ?", year, year)
    repo.sql("insert into hold values ('command', ?)", time.time() + year)
    repo.run("status", env={"TZ": "America/Los_Angeles"})
    repo.wait_until_idle()
    assert repo.job_states() == ["done"] and repo.note == note
