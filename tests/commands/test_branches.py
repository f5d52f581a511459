import pytest

from support.machine import section
from support.scenes import scene


def work(project, request, **more):
    return project.show(project.claude().turn(request, **more))


@scene
def two_branches(shop):
    shop.git("checkout", "-qb", "feat")
    shop.queue(shop.claude().turn("Add the feature. Never push to main.", todos=["Finish it"]))
    shop.git("checkout", "-q", "main")
    shop.run("pin", "--branch", "Only hotfixes here")


def test_an_item_belongs_to_the_branch_of_its_turn(shop, two_branches):
    assert "Finish it" not in shop.note
    shop.git("checkout", "-q", "feat")
    assert "Finish it" in shop.brief() and "Finish it" in shop.note


def test_a_rule_holds_on_every_branch(shop, two_branches):
    assert "Never push to main" in section(shop.note, "Rules")


def test_a_rule_that_is_pinned_to_a_branch_stays_there(shop, two_branches):
    assert "Only hotfixes here" in shop.note
    shop.git("checkout", "-q", "feat")
    assert "hotfixes" not in shop.show()


@scene
def branched_off(shop):
    session = shop.claude().turn("Add the tax", todos=["Write docs"], failing="pytest")
    shop.queue(session)
    shop.git("checkout", "-qb", "feat")
    shop.show(session.turn("Go on with the tax"))
    return session


def test_open_work_follows_a_session_onto_a_new_branch(shop, branched_off):
    assert "Write docs" in shop.note and shop.json("show", "--branch", "main")["items"] == []


def test_open_work_does_not_follow_a_session_onto_an_old_branch(shop, branched_off):
    shop.git("checkout", "-q", "main")
    note = shop.show(branched_off.turn("Fix a typo"))
    assert "Fix a typo" in note and "Write docs" not in note
    assert "Write docs" in shop.out("show", "--branch", "feat")


def test_every_branch_has_a_note_of_its_own_whatever_its_name(repo):
    repo.on("--no-model", "--per-branch")
    names = ["feat/login", "feat-login", "修正/認証", "機能/認証", "HANDOFF", "--detach"]
    for number, name in enumerate(names):
        repo.git("checkout", "-q", *([name] if name == "--detach" else ["-b", name]))
        note = work(repo, "Do the work", todos=[f"Step {number}"])
        assert section(note, "To-dos").strip() == f"- [ ] Step {number}"
        repo.run("save")
    assert (
        sorted(path.read_text().count("[ ] Step") for path in repo.root.glob("docs/handoff/*.md")) == [1] * 6
    )
    assert (repo.root / "docs/handoff/feat-login.md").exists() and not (
        repo.root / "docs/handoff/HANDOFF.md"
    ).exists()


@scene
def on_a_branch(shop):
    shop.commit("a", "base")
    shop.git("checkout", "-qb", "old")
    shop.commit("a", "mine")
    work(shop, "Add the tax", todos=["Write docs"])


def test_a_renamed_branch_keeps_its_note(shop, on_a_branch):
    shop.git("branch", "-m", "new")
    assert "branch: new" in (note := shop.show()) and "Write docs" in note


def test_a_branch_keeps_its_note_in_the_middle_of_a_rebase(shop, on_a_branch):
    shop.git("checkout", "-q", "main")
    shop.commit("a", "theirs")
    shop.call(["git", "rebase", "main", "old"], exit=1)
    assert "branch: old" in (note := work(shop, "continue")) and "> Add the tax" in note


@scene
def on_from_a_subfolder(repo, machine):
    inner = machine.project("library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    repo.commit("src/a.py")
    repo.at("src").on()
    repo.run("pin", "Never push")


@pytest.mark.parametrize("path", ["sibling", "shop/trees/nested"])
def test_one_on_covers_every_worktree(repo, machine, on_from_a_subfolder, path):
    repo.git("worktree", "add", "-qb", "side", machine.home / path)
    tree = repo.at(machine.home / path)
    tree.at("src").hook(tree.at("src").claude().turn("Work on the side", files=["a.py"]))
    note = tree.wait_for_note("Work on the side")
    assert "Never push" in note and "`src/a.py`" in note and tree.git("status", "--porcelain") == ""
    assert "Work on the side" not in repo.show().partition("## Other work")[0]


def test_one_on_covers_a_submodule(repo, on_from_a_subfolder):
    assert "Never push" in repo.at("lib").brief()


def test_a_submodule_that_is_switched_on_is_a_project_of_its_own(repo, on_from_a_subfolder):
    assert "Never push" not in work(repo.at("lib").on(), "Work in the module")
    assert "Work in the module" not in repo.show()


@pytest.mark.parametrize("git", [True, False], ids=["no commit", "no git"])
def test_a_bare_start_works_and_keeps_its_note_after_the_first_commit(machine, git):
    project = machine.project(git=git, commit=False).on()
    project.write("src/a.py")
    project.at("src").hook(project.claude().turn("Add the tax", todos=["Write docs"]))
    project.wait_for_note("Write docs")
    project.wait_until_idle()
    assert project.json("prune")["pruned"] == []
    project.git("init", "-q")
    project.on()
    project.commit("b")
    assert (
        "branch: main" in (note := project.show())
        and "Write docs" in note
        and "HANDOVER" not in project.git("ls-files")
    )


@scene
def blocked(shop):
    work(shop, "Add the tax. Never push to main.", todos=["Write docs"])
    shop.run("block", "waiting for keys")


def test_a_block_leads_the_brief(shop, blocked):
    assert shop.brief().split("\n")[3] == "**Blocked:** waiting for keys"


def test_a_block_can_be_cleared(shop, blocked):
    shop.run("block", "--clear")
    assert "status: active" in shop.note


def test_the_board_has_a_line_for_a_saved_branch(shop, blocked):
    shop.run("save", "tax work", "--pr", 4)
    _, branch, topic = (" ".join(line.split()) for line in shop.out("board").splitlines())
    assert branch == "* main blocked just now #4" and topic.endswith("just now tax work")


def test_resolve_leaves_only_the_rules(shop, blocked):
    shop.run("resolve")
    assert "Write docs" not in shop.note and "Never push to main" in shop.note
    assert shop.json("board")["branches"] == []


def test_resolve_can_be_undone(shop, blocked):
    shop.run("history", "--restore", shop.json("resolve")["undo"])
    assert all(words in shop.note for words in ("Write docs", "status: blocked", "> Add the tax"))


@scene
def six_branches(shop):
    for name in ("merged", "squashed", "deleted", "remote-only", "open", "fresh"):
        shop.git("checkout", "-qb", name, "main")
        for number in range(2 * (name != "fresh")):
            shop.commit(name, str(number))
        work(shop, f"Work on {name}. Never break {name}.")
    shop.git("checkout", "-q", "main")
    shop.git("merge", "-q", "merged")
    shop.git("merge", "-q", "--squash", "squashed")
    shop.git("commit", "-qm", "Squash")
    shop.commit("later")
    shop.git("update-ref", "refs/remotes/origin/remote-only", "remote-only")
    shop.git("branch", "-qD", "deleted", "remote-only")


def test_a_dry_run_of_prune_says_why_each_branch_would_go(shop, six_branches):
    wanted = {"merged": "merged", "squashed": "merged", "deleted": "deleted"}
    assert {row["branch"]: row["why"] for row in shop.json("prune", "--dry-run")["pruned"]} == wanted
    assert len(shop.json("board")["branches"]) == 6


def test_prune_clears_only_work_that_was_merged_or_deleted(shop, six_branches):
    shop.run("prune")
    assert {row["branch"] for row in shop.json("board")["branches"]} == {"remote-only", "open", "fresh"}
    assert "Never break deleted" in shop.note


def test_prune_can_be_undone(shop, six_branches):
    undo = {row["branch"]: row["undo"] for row in shop.json("prune")["pruned"]}
    shop.run("history", "--restore", undo["deleted"])
    assert "Work on deleted" in shop.out("show", "--branch", "deleted")


def test_files_are_relative_even_when_the_agent_came_through_a_link(shop, machine):
    (link := machine.home / "link").symlink_to(shop.root)
    session = shop.claude()
    session.cwd = str(link)
    assert "`src/cart.py`" in shop.show(session.turn("Add the tax", files=["src/cart.py"]))
