"""The released names at work, and the finder that serves them. Each needs an interpreter of its own."""

import textwrap
from pathlib import Path

import pytest


def python(project, script):
    return project.call([project.machine.python, "-P", "-c", textwrap.dedent(script)]).stdout


def test_a_program_written_against_the_release_runs(repo, machine):
    machine.script_model()
    repo.on("--model").queue(repo.claude().turn("Add the tax", files=["tax.py"]))
    repo.call([machine.python, "-P", str(Path(__file__).with_name("program.py"))])
    assert "Never push to main" in repo.note and len(machine.prompts()) == 1


SCRIPTS = {
    "a module that only moved is the same object": """
        import handover.git, handover.host.git
        from handover import git
        from handover.git import head
        assert handover.git is git is handover.host.git and head is git.head
        assert git.__name__ == git.__spec__.name == "handover.host.git"
    """,
    "import * takes lost names too": """
        from handover.store.jobs import *
        from handover.inbox import *
        from handover.places import *
        assert callable(unread) and callable(submit) and READ_TICKET and callable(locate)
    """,
    "reloading keeps one finder and the names": """
        import importlib, sys, handover, handover.sync, handover.store.jobs
        finders = len(sys.meta_path)
        for module in (handover, handover, handover.sync, handover.store.jobs):
            assert importlib.reload(module) is module
        from handover.memory import RECORDS, find
        assert len(sys.meta_path) == finders and handover.store.jobs.unread and handover.sync.catch_up
    """,
    "pickles name the old modules and the new": r"""
        import pickle
        from handover import agents
        from handover.store.models import Job
        from handover.tasks.schedule import Due
        from handover.transcript import Cursor
        assert pickle.loads(b"chandover.transcript\nCursor\n.") is Cursor
        for value in (Due(1.0, "claude", (1,), "quiet"), Cursor(7), Job(id=3)):
            assert pickle.loads(pickle.dumps(value)) == value
        assert pickle.loads(pickle.dumps(agents.get("codex"))).hook_events
    """,
    "what never existed is still missing": """
        import importlib.util, handover.store.jobs
        assert not hasattr(handover.store.jobs, "nothing") and not hasattr(handover, "nothing")
        assert not any(importlib.util.find_spec(f"handover.{name}") for name in ("nothing", "table", "store.nothing"))
    """,
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_the_finder(repo, script):
    assert python(repo, script) == ""


def test_a_moved_module_can_still_be_run(repo, machine):
    assert repo.call([machine.python, "-P", "-m", "handover.places"]).stderr == ""


def test_the_product_runs_without_the_wrappers(shop):
    shop.queue(shop.claude().turn("Add the tax"))
    script = """
        import sys, handover
        project = handover.open()
        project.flush(), project.note(), project.status()
        print(*(name for name in sys.modules if name.startswith("handover._released.")))
    """
    assert set(python(shop, script).split()) <= {"handover._released.table"}
