"""The public Python interface."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import handover
from support import CHECKOUT


def test_the_examples_in_the_docs_run(shop, monkeypatch, capsys):
    shop.queue(session := shop.claude().turn("Add the tax"))
    monkeypatch.chdir(shop.root)
    examples = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    for example in examples:
        exec(example, {"transcript": session.path})
    printed = capsys.readouterr().out
    assert len(examples) >= 3 and shop.job_states() == ["done"]
    assert all(
        text in printed for text in ("request Add the tax claude", session.id, "missing.jsonl does not exist")
    )


def test_two_projects_in_one_process_do_not_mix_in_threads_either(machine, monkeypatch):
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    machine.script_model()
    projects = {name: machine.project(name).on("--model") for name in ("apples", "pears")}
    for name, project in projects.items():
        project.queue(project.claude().turn(f"Count the {name}"))
    handles = {name: handover.open(project.root) for name, project in projects.items()}
    for name, handle in handles.items():
        handle.pin(f"Weigh the {name} first")

    def use(name, number):
        handles[name].pin(f"Keep {number} {name}")
        return handles[name].flush() if number == 0 else handles[name].note()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(use, [*handles] * 3, [0, 0, 1, 1, 2, 2]))
    for name, other in (("apples", "pears"), ("pears", "apples")):
        assert len(handles[name].search(f"Keep {name}")) == 3 and f"Weigh the {name}" in projects[name].note
        assert other.encode() not in projects[name].stored_bytes() and projects[name].job_states() == ["done"]
    assert sorted(("apples" in prompt, "pears" in prompt) for prompt in machine.prompts()) == [
        (False, True),
        (True, False),
    ]


@pytest.mark.parametrize(("path", "cause"), [(".", "handover on"), ("missing", "not a folder")])
def test_what_cannot_be_opened_says_why(repo, path, cause):
    with pytest.raises(handover.HandoverError, match=cause):
        handover.open(repo.root / path)


def test_importing_the_package_loads_nothing_else(repo, machine):
    script = "import sys; before = set(sys.modules); import handover; print(*set(sys.modules) - before)"
    assert repo.call([machine.python, "-P", "-c", script]).stdout.split() == ["handover"]


def test_at_most_eight_modules_lie_loose():
    assert len(list((CHECKOUT / "handover").glob("*.py"))) <= 8
