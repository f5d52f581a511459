"""Huey's side of the queue: what the tasks hold, and what becomes of those that are lost, hang or crash."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import handover
from handover.project import Project
from handover.store.store import Store
from handover.tasks import background, loop, read
from handover.tasks.queue import Queue
from support.machine import kill, wait_for
from support.scenes import scene

DECISION = {"answer": {"add": [{"kind": "decision", "text": "Round once.", "turn": "LAST"}]}}
NO_WORKER = {"HANDOVER_NO_WORKER": "1"}


@scene
def shop(repo, machine):
    machine.script_model()
    return repo.on("--model")


def tasks_in(shop, table):
    stored = [json.loads(data) for (data,) in shop.sql(f"select data from {table} order by id")]
    return [(task["name"].rpartition(".")[2], task["args"], task.get("eta")) for task in stored]


def with_reading_timeout(machine, seconds):
    settings = machine.home / ".config/handover/config.toml"
    settings.write_text(f"{settings.read_text()}\n[reading]\ntimeout = {seconds}\n")


def hanging(shop, request):
    """A session with a new turn, in whose folder `.git` has become a pipe that nobody writes to."""
    shop.write("dead/file")
    session = shop.at("dead").claude().turn("Add the basket")
    shop.queue(session)
    shop.run("flush")
    entry = shop.root / "dead/.git"
    os.mkfifo(entry)
    return session.turn(request), entry


def test_a_hook_queues_a_task_that_names_its_job(shop):
    shop.queue(shop.claude().turn("Add the tax"))
    shop.queue(shop.codex().turn("Add the discount"))
    huey = Queue(Project.at(shop.root)).huey
    assert [(task.name, task.args) for task in huey.pending()] == [("read", (1,)), ("read", (2,))]
    huey.execute(huey.dequeue())
    huey.storage.close()
    assert shop.sql("select id, read from job") == [(1, 1), (2, 0)]


def test_the_quiet_spell_is_a_task_in_hueys_schedule(shop, machine):
    machine.script_model(quiet_seconds=500)
    shop.hook(shop.claude().turn("Add the tax"), env={"TZ": "Asia/Tokyo"})
    calls = wait_for(lambda: [task for task in tasks_in(shop, "schedule") if task[0] == "summarize"])
    ((_, (summarizer, subject), eta),) = calls
    ((created,),) = shop.sql("select created from job")
    assert summarizer == "command" and subject and eta == pytest.approx(created + 500, abs=0.01)
    shop.run("flush")
    assert tasks_in(shop, "schedule") == [] and len(machine.prompts()) == 1


def test_a_worker_that_has_waited_long_rests_deeply_and_still_wakes_for_a_turn(shop, machine, monkeypatch):
    machine.script_model(quiet_seconds=500)
    rests, rest = [], loop.Worker._rest
    monkeypatch.setattr(loop, "_LIGHT_REST", (0.01, 0.05))
    monkeypatch.setattr(
        loop.Worker, "_rest", lambda self, seen: rests.append(self._next_rest) or rest(self, seen)
    )
    shop.queue(session := shop.claude().turn("Add the tax"))
    with ThreadPoolExecutor() as pool:
        pool.submit(background.run, Project.at(shop.root))
        try:
            wait_for(lambda: rests[-1:] == [loop._DEEP_REST])
            before = len(rests)
            shop.queue(session.turn("Add the discount"))
            shop.wait_for_note("Add the discount")
            wait_for(lambda: loop._LIGHT_REST in rests[before:])
        finally:
            shop.run("flush")
    assert "Add the discount" in machine.prompts()[-1]


def test_a_retry_is_a_task_in_hueys_schedule_and_outlasts_the_worker(shop, machine):
    machine.script_model({"exit": 1}, quiet_seconds=0, retry_seconds=900)
    shop.hook(shop.claude().turn("Add the tax"))
    shop.wait_until_idle()
    ((name, _, eta),), ((not_before,),) = tasks_in(shop, "schedule"), shop.sql("select not_before from job")
    assert name == "summarize" and eta == pytest.approx(not_before, abs=0.01) and eta > time.time() + 800
    assert int(shop.flag("wake at")) == int(not_before) + 1


def test_a_kill_that_loses_every_task_loses_no_turn(shop, machine):
    machine.script_model(DECISION, quiet_seconds=500)
    shop.hook(session := shop.claude().turn("Add the tax"))
    wait_for(lambda: shop.sql("select 1 from job where read") and tasks_in(shop, "schedule"))
    assert kill(shop.worker())
    shop.wait_until_idle()
    shop.queue(shop.codex().turn("Add the discount"))
    shop.sql("delete from schedule")
    shop.sql("update task set data = ?", b"\x80 no task")
    machine.script_model(DECISION, quiet_seconds=0)
    shop.hook(session, "UserPromptSubmit", prompt="go on")
    shop.wait_until_idle()
    told = "".join(machine.prompts())
    assert [told.count(f"USER: Add the {thing}") for thing in ("tax", "discount")] == [1, 1]
    assert shop.job_states() == ["done", "done"]


def test_a_read_that_hangs_meets_its_deadline_and_its_worker_makes_way_for_another(shop, machine):
    stuck, entry = hanging(shop, "Add the tax")
    machine.script_model(quiet_seconds=0, retry_seconds=50)
    with_reading_timeout(machine, 3)
    shop.queue(stuck)
    shop.hook(shop.codex().turn("Add the discount"))
    first = shop.worker()
    wait_for(lambda: shop.job_states()[1:] == ["retrying", "done"], shop.logs)
    assert "reading took over 3 s" in shop.json("jobs", 2)["error"]
    assert "Add the discount" in machine.prompts()[-1]
    wait_for(lambda: first not in [process.pid for process in machine.processes()])
    entry.unlink()
    machine.script_model()
    shop.run("flush")
    assert "Add the tax" in machine.prompts()[-1]


def test_flush_outlives_a_read_that_hangs_in_a_session_that_no_hook_reported(shop, machine):
    other = shop.codex().turn("Add the cart")
    shop.queue(other)
    hanging(shop, "Add the tax")
    other.turn("Add the discount")
    with_reading_timeout(machine, 3)
    (waiting,) = shop.json("flush", env=NO_WORKER, exit=1)["waiting"]
    assert waiting["state"] == "retrying" and "reading took over 3 s" in waiting["error"]
    assert "Add the discount" in machine.prompts()[-1]


def test_flush_reads_an_unreported_backlog_of_many_slices_to_its_end(shop, machine, monkeypatch):
    session = shop.claude().turn("Add the basket")
    shop.queue(session)
    shop.run("flush")
    for number in range(6):
        session.user(f"Add feature {number}").tool("Read", {"file_path": "big"}, "x " * 1_100_000).reply(
            "Done."
        )
    session.turn("Add the tax")
    slices, read_slice = [], read._read_slice

    def counted(store, name):
        slices.append(name)
        return read_slice(store, name)

    monkeypatch.setattr(read, "_SLICE_SECONDS", 0.001)
    monkeypatch.setattr(read, "_read_slice", counted)
    assert handover.open(shop.root).flush().ok
    assert slices.count(session.id) > 1 and "Add the tax" in machine.prompts()[-1]


def test_a_session_that_crashes_its_reader_fails_alone(shop, machine, monkeypatch):
    machine.script_model(quiet_seconds=0, retry_seconds=0.002, attempts=5)
    poisoned, read_slice = shop.claude().turn("Add the tax"), read._read_slice

    def crashing(store, name):
        return 1 / 0 if name == poisoned.id else read_slice(store, name)

    monkeypatch.setattr(read, "_read_slice", crashing)
    shop.queue(poisoned)
    shop.queue(shop.codex().turn("Add the discount"))
    background.run(Project.at(shop.root))
    assert shop.sql("select state, attempts from job") == [("failed", 5), ("done", 0)]


def test_a_fault_with_no_job_to_charge_ends_the_worker_though_other_tasks_succeed(shop, monkeypatch):
    queue = Queue(Project.at(shop.root))
    monkeypatch.setattr(read.catch_up, "write_outdated", lambda store, cause: 1 / 0)
    for _ in range(3):
        assert not queue.failing
        queue.tasks["read"].call_local()
        queue.tasks["read"].call_local(1)
    queue.huey.storage.close()
    assert queue.failing
    with Store.open(Project.at(shop.root)) as store:
        store.worktrees.outdate(str(shop.root))
    background.run(Project.at(shop.root))
    assert shop.logs().count("task_crashed") == 6 and shop.flag("wake at") == "0"
    assert shop.worker() is None


PATIENT = {"HANDOVER_READING_STAY_SECONDS": "600"}


@pytest.fixture
def staying(repo):
    """A session whose first turn was read by a worker that is still there."""
    repo.on().hook(session := repo.claude().turn("Add the tax"), env=PATIENT)
    wait_for(lambda: repo.job_states() == ["done"])
    return session


def test_a_worker_stays_for_a_next_turn(repo, staying):
    first = repo.worker()
    repo.hook(staying.turn("Round it"), env=PATIENT)
    wait_for(lambda: repo.job_states() == ["done"] * 2)
    assert first and repo.worker() == first and "Round it" in repo.note


def test_a_worker_that_stays_steps_aside_for_a_flush(repo, staying):
    assert repo.worker_is_signed_in()
    repo.run("flush")
    repo.wait_until_idle()


def test_a_worker_that_stayed_leaves_by_itself(repo):
    shop = repo.on()
    shop.hook(shop.claude().turn("Add the tax"), env={"HANDOVER_READING_STAY_SECONDS": "1"})
    shop.wait_for_note("Add the tax")
    shop.wait_until_idle()
    assert shop.job_states() == ["done"]
