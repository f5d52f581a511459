"""A partial clone fetches whatever git is asked about, unless it is told not to."""

import shutil

import pytest

from support.machine import Project


@pytest.fixture(params=["new git", "old git"])
def clone(machine, request):
    """A clone with no blobs but those of its tip, and a branch that is six commits behind."""
    origin = machine.project("origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    for number in range(7):
        origin.commit("cart.py", f"version {number}")
    origin.git("clone", "-q", "--filter=blob:none", origin.root.as_uri(), machine.home / "shop")
    shop = Project(machine, machine.home / "shop")
    shop.git("checkout", "-qb", "feat", "main~6")
    shop.commit("tax.py", "TAX = 20")
    if request.param == "old git":
        (machine.bin / "git").write_text(
            f'#!/bin/sh\nunset GIT_NO_LAZY_FETCH\nexec {shutil.which("git")} "$@"\n'
        )
        (machine.bin / "git").chmod(0o755)
    return shop


def packs(project):
    return sorted(project.root.glob(".git/objects/pack/*.pack"))


def test_nothing_is_fetched(clone):
    before = packs(clone)
    assert "Add the tax" in clone.on().show(clone.claude().turn("Add the tax", files=["cart.py"]))
    clone.git("checkout", "-q", "main")
    clone.show(clone.claude().turn("Fix the cart"))
    assert "Fix the cart" in clone.brief()
    for command in ("flush", "board", "status", "save"):
        clone.run(command)
    assert packs(clone) == before


def test_a_squashed_branch_is_still_seen_to_be_merged(clone):
    clone.on().show(clone.claude().turn("Add the tax", todos=["Write docs"]))
    clone.git("checkout", "-q", "main")
    clone.git("merge", "--squash", "feat")
    clone.git("commit", "-qm", "Tax")
    clone.run("board")
    assert clone.sql("select closed from topic") == [("merged",)]
