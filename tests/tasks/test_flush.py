"""`flush` as the worker: taking over, sharing the queue, and being stopped."""

import contextlib
import shutil
import signal
import threading

import pytest

from handover.project import Project
from handover.tasks import worker
from support.clients import Terminal
from support.machine import FORKS, command_of, wait_for
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}


@scene
def shop(repo, machine):
    machine.script_model()
    return repo.on("--model")


@pytest.fixture
def gate(shop, machine):
    """Every call lasts until this file is there."""
    path = machine.folder / "go"
    machine.script_model({"until": str(path)}, quiet_seconds=0)
    return path


def workers(machine):
    return [process.pid for process in machine.processes() if "-m handover.tasks" in command_of(process)]


def outcome(flush):
    out, err = flush.communicate(timeout=60)
    assert b"Traceback" not in err
    return flush.returncode, out.decode()


def asks_for_the_lock(shop, flush):
    wait_for(lambda: flush.poll() is not None or worker.flush_is_waiting(Project.at(shop.root)))


@contextlib.contextmanager
def steady_hooks(shop, session):
    """Jobs that come faster than they are read: each waits for the end of a turn that goes on."""
    over = threading.Event()

    def fire():
        while not over.is_set():
            shop.hook(session.say("Still at it."))

    thread = threading.Thread(target=fire)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def test_flush_is_the_one_worker_and_none_is_left(shop, machine, gate):
    shop.queue(session := shop.claude().turn("Add the tax"))
    flush = shop.begin("flush")
    wait_for(machine.prompts)
    shop.hook(session.turn("Add the discount"))
    assert shop.json("status")["worker"] == flush.pid and workers(machine) == []
    shop.wait_for_note("Add the discount")
    gate.touch()
    assert outcome(flush)[1].startswith("1 done, 0 failed")
    shop.wait_until_idle()
    assert shop.job_states() == ["done", "done"] and shop.json("status")["worker"] is None


def test_a_turn_that_comes_during_a_flush_still_gets_its_call_after_the_quiet_spell(shop, machine, gate):
    machine.script_model({"until": str(gate)}, quiet_seconds=500)
    shop.queue(shop.claude().turn("Add the tax"))
    flush = shop.begin("flush")
    wait_for(machine.prompts)
    shop.hook(shop.codex().turn("Add the discount"))
    wait_for(lambda: shop.sql("select 1 from job where id = 2 and read"))
    gate.touch()
    outcome(flush)
    state = shop.json("status", env=NO_WORKER)
    assert state["next_call"]["reason"] == "quiet" and state["worker"] in workers(machine)


def test_a_worker_steps_aside_after_its_call_even_under_steady_hooks(shop, machine, gate):
    second = machine.folder / "go on"
    machine.script_model({"until": str(gate)}, {"until": str(second)}, quiet_seconds=0)
    shop.hook(session := shop.claude().turn("Add the tax"))
    wait_for(machine.prompts)
    background = shop.worker()
    shop.hook(session.turn("Add the discount"))
    with steady_hooks(shop, shop.claude().user("Add the basket")):
        flush = shop.begin("flush")
        asks_for_the_lock(shop, flush)
        assert shop.json("status")["worker"] == background
        gate.touch()
        wait_for(lambda: shop.worker() == flush.pid and len(machine.prompts()) > 1)
        second.touch()
        outcome(flush)
    assert shop.job_states()[:2] == ["done", "done"]
    assert shop.sql("select state from run where id = 1") == [("done",)]


def test_two_flushes_make_one_call(shop, machine, gate):
    shop.queue(shop.claude().turn("Add the tax"))
    first = shop.begin("flush")
    wait_for(machine.prompts)
    second = shop.begin("flush")
    assert b"1 running" in second.stderr.readline() and shop.worker() == first.pid
    gate.touch()
    for flush in (first, second):
        code, out = outcome(flush)
        assert code == 0 and out.startswith("1 done, 0 failed")
    assert len(machine.prompts()) == 1 and machine.is_idle()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
@pytest.mark.parametrize("command", ["flush", "worker"])
def test_a_signal_ends_the_summarizers_tree_and_leaves_the_job_pending(shop, machine, command, stop):
    machine.script_model({"code": FORKS}, {}, quiet_seconds=0)
    shop.queue(session := shop.claude().turn("Add the tax"))
    # A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
    process = shop.begin(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: len(machine.named("sleep")) == 4)
    process.send_signal(stop)
    assert outcome(process)[0] == 130
    assert machine.is_idle() and shop.sql("select state, attempts from job") == [("pending", 0)]
    shop.hook(session, "UserPromptSubmit", prompt="go on")
    shop.wait_until_idle()
    assert shop.job_states() == ["done"]


def test_at_its_timeout_flush_leaves_the_rest_to_the_background(shop, machine, gate):
    shop.queue(shop.claude().turn("Add the tax"))
    out = shop.out("flush", "--timeout", 1, exit=1)
    assert "0 done, 0 failed, 1 waiting" in out and "goes on in the background" in out
    assert shop.worker() in workers(machine)
    gate.touch()
    shop.wait_until_idle()
    assert shop.job_states() == ["done"]


def test_a_flush_that_gives_up_waiting_leaves_the_worker_at_work(shop, machine, gate):
    shop.hook(session := shop.claude().turn("Add the tax"))
    wait_for(machine.prompts)
    background = shop.worker()
    shop.hook(session.turn("Add the discount"))
    assert len(shop.json("flush", "--timeout", 0.7, exit=1)["waiting"]) == 2 and shop.worker() == background
    gate.touch()
    shop.wait_until_idle()
    assert shop.job_states() == ["done", "done"] and len(machine.prompts()) == 2


def test_with_background_flush_reads_and_waits_for_no_call(shop, machine, gate):
    shop.queue(session := shop.claude().turn("Add the tax"))
    assert "goes on in the background" in shop.out("flush", "--background", exit=1)
    assert "Add the tax" in shop.note
    wait_for(machine.prompts)
    background = shop.worker()
    session.turn("Add the discount")
    assert len(shop.json("flush", "--background", exit=1)["waiting"]) == 2
    assert "Add the discount" in shop.note and shop.worker() == background in workers(machine)
    gate.touch()
    shop.wait_until_idle()
    assert shop.job_states() == ["done", "done"]


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_on_a_terminal_flush_shows_its_progress_and_takes_it_away_at_the_end(shop, machine, gate):
    shop.queue(shop.claude().turn("Add the tax"))
    terminal = Terminal(shop, [machine.python, "-m", "handover", "flush"])
    terminal.wait("Working: 1 running")
    assert terminal.screen().count("Working") == 1
    gate.touch()
    terminal.wait("EXITED 0")
    assert terminal.screen().startswith("1 done, 0 failed") and "Working" not in terminal.screen()
