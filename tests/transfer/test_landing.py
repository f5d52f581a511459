"""`pull` never loses a change."""

import pytest

from support.remotes import files_of, hand_over, state_of


def test_pulling_twice_changes_nothing(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.write("tax.py", "RATE = 21\n")
    before = state_of(devbox), devbox.show(), (devbox.state / "journal.jsonl").read_bytes()
    assert "Nothing new" in devbox.out("pull")
    assert (state_of(devbox), devbox.show(), (devbox.state / "journal.jsonl").read_bytes()) == before


def test_a_ref_that_was_rolled_back_rewinds_nothing(laptop, devbox, machine):
    laptop.write("tax.py", "first")
    laptop.run("push")
    old, ref = laptop.git("ls-remote", "origin", "refs/handover/*").split()
    laptop.write("tax.py", "second")
    hand_over(laptop, devbox)
    laptop.git("-C", machine.folder / "remote.git", "update-ref", ref, old)
    assert "Nothing new" in devbox.out("pull") and (devbox.root / "tax.py").read_text() == "second"


def test_a_second_push_replaces_the_first_in_place(laptop, devbox):
    laptop.write("draft.py")
    hand_over(laptop, devbox)
    (laptop.root / "draft.py").rename(laptop.root / "tax.py")
    assert not hand_over(laptop, devbox)["new_worktree"] and state_of(devbox) == state_of(laptop)


def test_changes_of_its_own_send_the_work_into_a_new_worktree(laptop, devbox, cut):
    devbox.write("cart.py", "mine")
    before = state_of(devbox)
    pulled = hand_over(laptop, devbox)
    assert state_of(devbox) == before and state_of(devbox.at(pulled["root"])) == state_of(laptop)
    assert "Add the tax" in devbox.at(pulled["root"]).brief()


def test_work_under_another_branch_name_goes_back_under_its_own(laptop, devbox):
    devbox.commit("mine.py")
    laptop.write("tax.py")
    pulled = hand_over(laptop, devbox)
    assert (pulled["branch"], devbox.git("log", "-1", "--format=%s", "main")) == ("main-pulled", "Change")
    there = devbox.at(pulled["root"])
    there.commit("tax.py", "done")
    assert hand_over(there, laptop)["branch"] == "main" and files_of(laptop.root) == files_of(there.root)
    laptop.write("more.py")
    assert hand_over(laptop, devbox)["root"] == pulled["root"] and (there.root / "more.py").exists()


@pytest.mark.parametrize(("mine", "theirs"), [("a.log", "a.log"), ("a.log", "a.log/b"), ("a/b.log", "a")])
def test_an_ignored_file_is_not_overwritten(laptop, devbox, mine, theirs):
    devbox.write(mine, "mine")
    laptop.write(theirs, "theirs")
    laptop.git("add", "-f", theirs)
    before, pulled = state_of(devbox), hand_over(laptop, devbox)
    assert f"{mine} is an ignored" in pulled["obstacle"] and state_of(devbox) == before
    assert files_of(pulled["root"]) == files_of(laptop.root)


def test_what_was_sent_later_is_not_replaced_by_an_answer_to_the_first(laptop, devbox):
    hand_over(laptop, devbox)
    laptop.write("later.py")
    laptop.run("push")
    devbox.write("answer.py")
    assert hand_over(devbox, laptop)["new_worktree"] and (laptop.root / "later.py").exists()


def test_commits_that_were_sent_may_come_back_amended(laptop, devbox):
    laptop.commit("tax.py")
    hand_over(laptop, devbox)
    devbox.git("commit", "-q", "--amend", "-m", "Add the tax")
    assert not hand_over(devbox, laptop)["new_worktree"] and state_of(laptop) == state_of(devbox)


def test_a_branch_that_has_gone_on_from_the_work_is_not_rewound(laptop, devbox):
    laptop.commit("tax.py")
    code = laptop.json("push")["code"]
    devbox.git("checkout", "-q", ".gitignore")
    devbox.git("pull", "-q", laptop.root, "main")
    devbox.commit("later.py")
    before = state_of(devbox)
    assert "No file had to change" in devbox.out("pull", code) and state_of(devbox) == before


def test_this_machines_ignore_lines_stay(laptop, devbox):
    laptop.run("on", "--no-file")
    laptop.git("checkout", "-q", ".gitignore")
    laptop.write("tax.py")
    assert not hand_over(laptop, devbox)["new_worktree"]
    assert "/HANDOVER.md" in (devbox.root / ".gitignore").read_text()


def test_a_worktree_in_which_an_agent_is_at_work_is_left_alone(laptop, devbox, cut):
    devbox.show(devbox.claude().user("Rename the module").limit())
    devbox.sql("update topic set taker = 'launch', handed_to = 'codex', handed_at = strftime('%s', 'now')")
    assert "Codex is at work in it" in hand_over(laptop, devbox)["obstacle"]


def test_where_no_worktree_can_be_made_pull_stops_and_says_why(laptop, devbox, cut):
    devbox.write("cart.py", "mine")
    devbox.write(".git/worktrees", "in the way")
    before = state_of(devbox)
    said = devbox.run("pull", laptop.json("push")["code"], exit=1).stderr
    assert "it has changes of its own" in said and "no worktree can be made" in said
    assert state_of(devbox) == before and "Add the tax" not in devbox.show()


def test_a_pull_is_undone_after_a_prune_and_can_be_had_again(laptop, devbox, cut):
    before = state_of(devbox)
    topic = hand_over(laptop, devbox)["topic"]["id"]
    devbox.git("gc", "-q", "--prune=now")
    assert f"pull --topic {topic}" in devbox.out("pull", "--undo")
    assert state_of(devbox) == before and devbox.git("branch", "--list", "feat/*") == ""
    devbox.run("pull", "--topic", topic)
    assert state_of(devbox) == state_of(laptop)


def test_an_undo_that_would_lose_a_later_edit_is_refused(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.write("tax.py", "RATE = 21\n")
    before = state_of(devbox)
    assert "tax.py has changes of its own" in devbox.run("pull", "--undo", exit=1).stderr
    assert state_of(devbox) == before


def test_of_two_topics_the_later_is_pulled_and_the_other_is_listed(laptop, devbox, cut):
    tax = laptop.json("push")["topic"]["id"]
    laptop.git("worktree", "add", "-qb", "fix/login", "../login", "main")
    login = laptop.at("../login")
    login.root = login.root.resolve()
    login.show(login.claude().turn("Mend the login", todos=["Test it"]))
    assert hand_over(login, devbox)["branch"] == "fix/login"
    said = devbox.out("pull")
    assert "Nothing new" in said and f"handover pull --topic {tax}" in said
    assert (
        devbox.json("pull", "--topic", tax)["branch"] == "feat/tax" and devbox.json("pull")["waiting"] == []
    )


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_a_file_that_the_other_side_ignores_is_not_deleted_on_the_way_back(laptop, devbox, rules):
    laptop.write("data.csv", "rows")
    laptop.write("draft.py")
    hand_over(laptop, devbox)
    devbox.write(rules, (devbox.root / rules).read_text() + "data.csv\n")
    (devbox.root / "draft.py").unlink()
    for text in ("first", "second"):
        devbox.write("tax.py", text)
        assert not hand_over(devbox, laptop)["new_worktree"]
        assert files_of(laptop.root) == files_of(devbox.root)
    assert (laptop.root / "data.csv").read_text() == "rows"


def test_work_with_no_topic_can_be_had_again_after_an_undo(laptop, devbox):
    laptop.write("tax.py")
    hand_over(laptop, devbox)
    devbox.run("pull", "--undo")
    devbox.run("pull", "--topic", devbox.json("pull")["waiting"][0]["topic"])
    assert state_of(devbox) == state_of(laptop)


def test_work_whose_new_worktree_was_removed_can_be_had_again(laptop, devbox, cut):
    devbox.write("cart.py", "mine")
    pulled = hand_over(laptop, devbox)
    devbox.git("worktree", "remove", "--force", pulled["root"])
    devbox.git("stash")
    assert "Nothing new" in devbox.out("pull")
    devbox.run("pull", "--topic", pulled["topic"]["id"])
    assert state_of(devbox) == state_of(laptop) and "> Add the tax" in devbox.brief()


def test_work_with_no_topic_does_not_replace_that_of_another_branch(laptop, devbox):
    for name in ("one", "two"):
        laptop.git("switch", "-qc", name, "main")
        laptop.commit(f"{name}.py")
        code = laptop.json("push")["code"]
    pulled = devbox.json("pull", code)
    assert (pulled["branch"], [each["branch"] for each in pulled["waiting"]]) == ("two", ["one"])


def test_a_purge_leaves_nothing_of_a_pull_in_the_git_folder(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.write("cart.py", "mine")
    assert hand_over(laptop, devbox)["new_worktree"]
    devbox.run("uninstall", "--purge")
    assert [path for path in (devbox.root / ".git").rglob("*") if "handover" in path.name.lower()] == []
