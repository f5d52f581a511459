"""A turn stays where it happened, and a topic is done only when its own work was merged."""

import pytest

from support.machine import Project
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
TAX, LOGIN = "Add the sales tax", "Mend the login"


def board(project):
    rows = project.json("board", env=NO_WORKER)["branches"]
    return {topic["title"]: (row["branch"], topic["phase"]) for row in rows for topic in row["topics"]}


def work(project, session, request, name, commit=False):
    project.write(name, f"{request}\n" * 3)
    session.user(request).edit(name)
    if commit:
        project.git("add", name)
        project.git("commit", "-qm", request)
    project.queue(session.reply("Done."))
    return session


@scene
def shop(repo):
    repo.commit("README.md")
    repo.on("--no-model", "--no-file").git("checkout", "-qb", "feat/a")
    return repo


@pytest.mark.parametrize("commit", [True, False])
@pytest.mark.parametrize("way", [["checkout -qb hotfix main"], ["checkout -q main", "checkout -qb hotfix"]])
def test_a_hotfix_leaves_the_features_topic_where_it_is(shop, commit, way):
    session = work(shop, shop.claude(), TAX, "tax.py", commit)
    for command in way:
        shop.git(*command.split())
    work(shop, session, LOGIN, "login.py", commit=True)
    shop.git("checkout", "-q", "feat/a")
    shop.queue(session.turn("Round it"))
    assert {title: branch for title, (branch, _) in board(shop).items()} == {TAX: "feat/a", LOGIN: "hotfix"}
    assert f"# {TAX}" in shop.brief() and "Round it" in shop.brief()


def test_a_question_on_a_colleagues_branch_does_not_take_the_topic_there(shop):
    shop.git("branch", "theirs")
    session = work(shop, shop.claude(), TAX, "tax.py", commit=True)
    shop.git("checkout", "-q", "theirs")
    shop.queue(session.turn("What does this branch do?"))
    assert board(shop)[TAX][0] == "feat/a"


def test_a_topic_goes_along_with_its_changes_to_a_branch_made_where_it_stood(shop):
    shop.git("checkout", "-q", "main")
    session = work(shop, shop.claude(), TAX, "tax.py")
    shop.git("checkout", "-qb", "tax")
    shop.queue(session.turn("Round it"))
    assert board(shop) == {TAX: ("tax", "open")}


def test_a_topic_whose_changes_were_stashed_stays(shop):
    session = work(shop, shop.claude(), TAX, "tax.py")
    shop.git("stash", "-qu")
    shop.git("checkout", "-qb", "hotfix")
    work(shop, session, LOGIN, "login.py")
    assert board(shop)[TAX][0] == "feat/a" and board(shop)[LOGIN][0] == "hotfix"


@pytest.mark.parametrize("away", ["checkout -q --detach HEAD~1", "bisect start HEAD HEAD~2"])
def test_turns_on_a_detached_head_are_part_of_the_branchs_topic(shop, away):
    shop.commit("one.py")
    session = work(shop, shop.claude(), TAX, "tax.py", commit=True)
    shop.git(*away.split())
    shop.show(session.turn("Does it fail here too?"))
    shop.git(*(["bisect", "reset"] if "bisect" in away else ["checkout", "-q", "feat/a"]))
    shop.show(session.turn("Now round it"))
    assert list(board(shop)) == [TAX] and board(shop)[TAX][0] == "feat/a"


def test_a_cut_turn_that_no_hook_reported_stays_on_its_branch(shop):
    shop.brief(session := shop.codex())
    session.user(TAX).edit("tax.py").limit()
    shop.git("checkout", "-q", "main")
    shop.queue(session, "SessionEnd")
    assert board(shop) == {TAX: ("feat/a", "cut")}


@pytest.mark.parametrize("is_read", [True, False])
def test_a_new_branch_inherits_no_cut_turn_from_one_of_the_same_name(shop, is_read):
    shop.queue(shop.claude().user(TAX).edit("tax.py").limit(), "StopFailure")
    if is_read:
        shop.show()
    for command in ("checkout -q main", "branch -qD feat/a", "checkout -qb feat/a"):
        shop.git(*command.split())
    assert "The turn that was cut off" not in shop.brief()
    assert board(shop) == {TAX: ("feat/a (deleted)", "cut")}


@pytest.fixture
def server(shop, machine):
    shop.git("clone", "-qb", "main", ".", machine.home / "server")
    shop.git("remote", "add", "origin", machine.home / "server")
    return Project(machine, machine.home / "server")


@pytest.mark.parametrize("ending", ["cut", "open"])
def test_a_fetch_does_not_close_new_work_on_a_branch_that_was_merged_before(shop, server, ending):
    work(shop, shop.claude(), TAX, "tax.py", commit=True)
    server.git("pull", "-q", "--no-rebase", "--no-ff", "--no-edit", "origin", "feat/a")
    shop.write("login.py")
    session = shop.claude().user(LOGIN).edit("login.py")
    shop.queue(session.limit() if ending == "cut" else session.reply("Done."))
    server.commit("other.py")
    shop.git("fetch", "-q")
    assert board(shop) == {TAX: ("feat/a", "done"), LOGIN: ("feat/a", ending)}
    assert f"# {LOGIN}" in shop.brief()


MERGES = {
    "merge": ["merge -q --no-ff --no-edit feat/a"],
    "fast-forward": ["merge -q --ff-only feat/a"],
    "squash": ["merge -q --squash feat/a", "commit -qm Squashed"],
}


@pytest.mark.parametrize("how", MERGES)
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_merged_branchs_topic_is_done_and_mains_list_names_it(shop, how, is_deleted):
    shop.git("config", "diff.noprefix", "true")
    shop.git("config", "diff.context", "1")
    shop.commit("README.md", "".join(f"line {number}\n" for number in range(9)))
    work(shop, shop.claude(), TAX, "tax.py")
    shop.commit("README.md", "".join(f"line {number}\n" for number in range(10)))
    for command in ("checkout -q main", *MERGES[how], *(["branch -qD feat/a"] if is_deleted else [])):
        shop.git(*command.split())
    assert f"done, on `feat/a`: {TAX}" in shop.brief()


def test_a_branch_that_was_deleted_unmerged_is_not_done(shop):
    work(shop, shop.claude(), TAX, "tax.py", commit=True)
    shop.git("checkout", "-q", "main")
    shop.git("branch", "-qD", "feat/a")
    assert board(shop) == {TAX: ("feat/a", "finished")}


def test_prune_leaves_a_merged_branch_whose_new_work_is_cut(shop):
    session = work(shop, shop.claude(), TAX, "tax.py", commit=True)
    shop.queue(session.user("Round it").limit(), "StopFailure")
    shop.git("checkout", "-q", "main")
    shop.git("merge", "-q", "feat/a")
    assert shop.json("prune")["pruned"] == [] and board(shop) == {TAX: ("feat/a", "cut")}
