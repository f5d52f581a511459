import re

import pytest

from support.machine import Machine, Project, section


@pytest.mark.parametrize(
    ("flag", "name"), [("--per-branch", "docs/handoff/main.md"), ("--track-handover", "HANDOVER.md")]
)
def test_work_that_travels_between_clones_is_never_doubled(repo, machine, flag, name):
    remote = machine.folder / "remote.git"
    repo.git("clone", "-q", "--bare", ".", remote)
    repo.git("remote", "add", "origin", remote)
    repo.on("--no-model", flag)
    first = repo.claude().user("Add my confidential tax. Never push to main. Keep the old flag working.")
    first.edit("cart.py").todos("Write docs", f"Check {machine.home}/x.log").run(
        f"pytest {repo.root}/t.py", 1, "FAILED raw output"
    )
    repo.show(first.reply("A chatty reply."))
    assert not (repo.root / name).exists()
    repo.run("pin", "Never push to main")
    repo.run("save", "--issue", 7)
    text = (repo.root / name).read_text()
    assert (
        not any(words in text for words in ("confidential", "raw output", "chatty", str(machine.folder)))
        and "issue: 7" in text
    )
    repo.commit("cart.py")
    repo.git("push", "-q", "origin", "main")
    repo.run("flush")
    assert repo.git("status", "--porcelain") == ""

    second = Machine(machine.folder / "second")
    repo.git("clone", "-q", remote, second.home / "copy")
    clone = Project(second, second.home / "copy").on("--no-model", flag)
    brief = clone.brief()
    assert all(words in brief for words in ("Never push to main", "Write docs", "came through git"))
    work = clone.codex().turn("Always squash before merging.", todos=["Write docs", "Tag the release"])
    clone.show(work.turn("Finish the docs", todos=["x Write docs", "Tag the release"]))
    clone.run("pin", "Always squash before merging")
    assert clone.git("status", "--porcelain") == ""
    clone.run("save")
    clone.git("commit", "-qam", "Hand back")
    clone.git("push", "-q")

    repo.git("pull", "-q", "origin", "main")
    repo.run("save")
    for note in (repo.show(), (repo.root / name).read_text()):
        for words in (
            "Never push to main",
            "Always squash before merging",
            "Tag the release",
            "Write docs",
            "pytest",
            "x.log",
            "cart.py",
        ):
            lines = [
                line
                for line in note.split("\n")
                if words in line
                and line.startswith("- ")
                and not re.search("confidential|Changed again", line)
            ]
            assert len(lines) == 1, (words, note)
        assert "[ ] Write docs" not in note


def test_a_tracked_note_is_not_rewritten_without_the_flag(repo):
    repo.commit("HANDOVER.md", "# Team note\n\n## Next\n- [ ] Renew the certificate\n")
    assert "not rewritten" in repo.out("on", "--claude", "--no-model")
    assert "Renew the certificate" in repo.show(repo.claude().turn("Add the tax"))
    repo.run("flush")
    assert repo.git("status", "--porcelain") == ""


def test_cc_handoffs_files_are_read_as_they_are(repo):
    repo.git("checkout", "-qb", "feat/login")
    theirs = "\ufeff---\r\nBranch: feat/login\r\nStatus: Blocked\r\nissue: 12\r\n---\r\n## Restore in 30s\r\nWaiting for keys.\r\n## Next steps\r\n- [ ] Wire the form\r\n"
    repo.commit("docs/handoff/feat-login.md", theirs)
    repo.commit("docs/handoff/HANDOFF.md", "## Decisions\n- Use cookies\n")
    repo.on("--no-model", "--per-branch")
    brief = repo.brief()
    assert brief.split("\n")[3].startswith("**Blocked:**") and all(
        words in brief for words in ("Waiting for keys.", "Wire the form", "Use cookies")
    )
    assert (
        repo.git("status", "--porcelain") == "?? .gitignore"
        and repo.json("board")["branches"][0]["issue"] == "12"
    )


def test_conflict_markers_are_reported_and_left_alone_until_save(repo):
    repo.on("--no-model", "--per-branch").show(repo.claude().turn("Add the tax", todos=["Write docs"]))
    repo.run("save")
    path = repo.root / "docs/handoff/main.md"
    path.write_text(
        conflict := path.read_text().replace(
            "- [ ] Write docs", "<<<<<<< HEAD\n- [ ] Ours\n=======\n- [ ] Theirs\n>>>>>>> x"
        )
    )
    assert "conflict markers" in repo.run("flush", exit=1).stdout
    assert path.read_text() == conflict and section(repo.show(), "To-dos").strip() == "- [ ] Write docs"


def test_a_linked_folder_leads_no_note_out_of_the_repository(repo, machine):
    (machine.home / "elsewhere").mkdir()
    (repo.root / "docs").symlink_to(machine.home / "elsewhere")
    repo.on("--no-model", "--per-branch").show(repo.claude().turn("Add the tax"))
    assert (
        "is a link" in repo.run("save", exit=1).stderr and list((machine.home / "elsewhere").iterdir()) == []
    )


def test_two_clones_that_each_save_the_note_merge_without_a_conflict(repo, machine):
    repo.on("--no-model", "--per-branch").show(
        repo.claude().turn("Add it. Never use tabs.", files=["a.py"], todos=["One", "Two"])
    )
    repo.run("save")
    repo.commit("a.py")
    second = Machine(machine.folder / "second")
    repo.git("clone", "-q", repo.root, second.home / "copy")
    clone = Project(second, second.home / "copy").on("--no-model", "--per-branch")
    for project, words in ((repo, ["pin", "Never push"]), (clone, ["block", "waiting for keys"])):
        project.run(*words)
        project.run("save")
        project.commit(words[0])
    front = (repo.root / "docs/handoff/main.md").read_text().split("---")[1]
    assert front.split() == ["branch:", "main", "status:", "active", "revision:", "shared"]
    repo.git("pull", "-q", "--no-rebase", "--no-edit", clone.root, "main")
    assert all(words in repo.show() for words in ("Never push", "waiting for keys", "- [ ] Two"))


def test_a_tracked_note_says_what_the_work_is_and_takes_edits(repo):
    repo.on("--no-model", "--per-branch").show(
        repo.claude().turn("Add my confidential tax", files=["cart.py"])
    )
    repo.run("save")
    text = (repo.root / "docs/handoff/main.md").read_text()
    assert "# Handoff: Work on cart.py" in text and "confidential" not in text
    repo.commit("docs/handoff/main.md", text)
    repo.write("docs/handoff/main.md", text + "\n## Rules\n\n- Ask before deploying\n")
    assert "- Ask before deploying (pinned)" in repo.show()
