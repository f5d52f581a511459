import pytest

from support.machine import section


def work(project, request, **more):
    return project.show(project.claude().turn(request, **more))


def test_items_belong_to_the_branch_of_their_turn_and_rules_to_all(shop):
    shop.git("checkout", "-qb", "feat")
    shop.queue(shop.claude().turn("Add the feature. Never push to main.", todos=["Finish it"]))
    shop.git("checkout", "-q", "main")
    shop.run("pin", "--branch", "Only hotfixes here")
    assert "Finish it" not in shop.note and "Never push to main" in shop.note
    shop.git("checkout", "-q", "feat")
    assert "Finish it" in shop.brief() and "Finish it" in shop.note and "hotfixes" not in shop.note


def test_open_work_follows_a_session_onto_a_new_branch_but_not_onto_an_old_one(shop):
    session = shop.claude().turn("Add the tax", todos=["Write docs"], failing="pytest")
    shop.queue(session)
    shop.git("checkout", "-qb", "feat")
    assert "Write docs" in shop.show(session.turn("Go on with the tax"))
    assert shop.json("show", "--branch", "main")["items"] == []
    shop.git("checkout", "-q", "main")
    note = shop.show(session.turn("Fix a typo"))
    assert (
        "Fix a typo" in note
        and "Write docs" not in note
        and "Write docs" in shop.out("show", "--branch", "feat")
    )


def test_similar_names_and_a_detached_head_each_have_their_own_note(repo):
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


def test_a_renamed_branch_and_a_rebase_keep_their_note(shop):
    shop.commit("a", "base")
    shop.git("checkout", "-qb", "old")
    shop.commit("a", "mine")
    work(shop, "Add the tax", todos=["Write docs"])
    shop.git("branch", "-m", "new")
    assert "branch: new" in (note := shop.show()) and "Write docs" in note
    shop.git("checkout", "-q", "main")
    shop.commit("a", "theirs")
    shop.call(["git", "rebase", "main", "new"], exit=1)
    assert "branch: new" in (note := work(shop, "continue")) and "> Add the tax" in note


def test_one_on_covers_every_worktree_and_a_submodule_until_that_has_its_own(repo, machine):
    inner = machine.project("library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    repo.commit("src/a.py")
    repo.at("src").on()
    repo.run("pin", "Never push")
    for name, path in (("sibling", machine.home / "sibling"), ("nested", repo.root / "trees/nested")):
        repo.git("worktree", "add", "-qb", name, path)
        tree = repo.at(path)
        tree.at("src").hook(tree.at("src").claude().turn(f"Work in {name}", files=["a.py"]))
        note = tree.wait_for_note(f"Work in {name}")
        assert "Never push" in note and "`src/a.py`" in note and tree.git("status", "--porcelain") == ""
    assert "Work in" not in repo.show().partition("## Other work")[0]
    module = repo.at("lib")
    assert "Never push" in module.brief()
    assert (
        "Never push" not in work(module.on(), "Work in the module")
        and "Work in the module" not in repo.show()
    )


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


def test_block_leads_the_brief_and_resolve_can_be_undone(shop):
    work(shop, "Add the tax. Never push to main.", todos=["Write docs"])
    shop.run("block", "waiting for keys")
    assert shop.brief().split("\n")[3] == "**Blocked:** waiting for keys"
    shop.run("save", "tax work", "--pr", 4)
    assert shop.out("board").split("\n")[1].split() == [
        "*",
        "main",
        "blocked",
        "just",
        "now",
        "#4",
        "tax",
        "work",
    ]
    undo = shop.json("resolve")["undo"]
    assert (
        "Write docs" not in shop.note
        and "Never push to main" in shop.note
        and shop.json("board")["branches"] == []
    )
    shop.run("history", "--restore", undo)
    assert all(words in shop.note for words in ("Write docs", "status: blocked", "> Add the tax"))
    shop.run("block", "--clear")
    assert "status: active" in shop.note


def test_prune_clears_merged_squashed_and_deleted_branches_only(shop):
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

    wanted = {"merged": "merged", "squashed": "merged", "deleted": "deleted"}
    assert {row["branch"]: row["why"] for row in shop.json("prune", "--dry-run")["pruned"]} == wanted
    undo = {row["branch"]: row["undo"] for row in shop.json("prune")["pruned"]}
    assert {row["branch"] for row in shop.json("board")["branches"]} == {"remote-only", "open", "fresh"}
    assert "Never break deleted" in shop.note
    shop.run("history", "--restore", undo["deleted"])
    assert "Work on deleted" in shop.out("show", "--branch", "deleted")


def test_files_are_relative_even_when_the_agent_came_through_a_link(shop, machine):
    (link := machine.home / "link").symlink_to(shop.root)
    session = shop.claude()
    session.cwd = str(link)
    assert "`src/cart.py`" in shop.show(session.turn("Add the tax", files=["src/cart.py"]))
