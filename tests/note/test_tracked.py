"""A tracked note is true in every clone."""

import os
import pty
import time

import pytest

from support.machine import section
from support.remotes import add_origin, clone, other_home
from support.scenes import scene

NOTE = "docs/handoff/feat-tax.md"


@scene
def ann(repo):
    """Her clone is on feat/tax with a tracked note, and so is another home's."""
    repo.machine.env["HANDOVER_NO_WORKER"] = "1"
    repo.git("switch", "-qc", "feat/tax")
    repo.on("--no-model", "--per-branch").commit("cart.py")
    add_origin(repo)
    repo.git("branch", "-qu", "origin/feat/tax")
    clone(repo, "bob").on("--no-model", "--per-branch")
    return repo


@pytest.fixture
def bob(ann):
    return other_home(ann, "bob")


def commit(project, *words):
    project.run("save", *words)
    project.git("add", "-A")
    project.git("commit", "-qm", "Save the note")


def send(sender, receiver, *words):
    commit(sender, *words)
    sender.git("push", "-q")
    receiver.git("pull", "-q")


def tracked(project):
    return (project.root / NOTE).read_text()


def rules(project):
    return [rule["text"] for rule in project.json("rules")["rules"]]


def started(project):
    session = project.codex()
    project.brief(session)
    return session


def cut_turn(project):
    session = project.claude()
    session.clock = time.time() - 600
    session.user("Add my confidential tax").edit("cart.py").todos("Round it", "Write docs")
    project.show(session.say("The rate is next.").run("pytest", 1, "FAILED test_total").limit())
    return session


def test_the_other_clone_learns_that_the_turn_was_cut_and_what_comes_next(ann, bob):
    cut_turn(ann)
    send(ann, bob, "Tax")
    for text in (tracked(bob), bob.show(), bob.brief()):
        assert (
            "**Cut off.** Claude Code stopped" in text
            and "[ ] Round it" in text
            and "confidential" not in text
        )
    bob.run("save")
    assert bob.git("status", "--porcelain") == ""


def test_a_turn_that_the_user_stopped_is_not_passed_on_as_cut(ann, bob):
    ann.show(ann.claude().user("Add the tax").edit("cart.py").interrupt())
    send(ann, bob, "Tax")
    assert "Do not go on with that turn" in bob.brief() and "Cut off" not in bob.show()


def test_save_says_that_a_title_is_missing_until_it_has_one(ann):
    cut_turn(ann)
    assert "handover save TITLE" in ann.run("save").stderr
    assert ann.run("save", "Tax").stderr == ann.run("save").stderr == ""


def test_on_a_terminal_save_asks_for_the_title(ann):
    cut_turn(ann)
    ours, theirs = pty.openpty()
    os.write(ours, b"Sales tax\n")
    with ann.begin("save", stdin=theirs, stderr=theirs) as save:
        save.communicate()
    assert b"Title" in os.read(ours, 4096) and "# Handoff: Sales tax" in tracked(ann)
    for descriptor in (ours, theirs):
        os.close(descriptor)


@pytest.mark.parametrize(
    "flags", [(), ("--no-per-branch", "--track-handover")], ids=["per branch", "HANDOVER.md"]
)
def test_with_share_prompts_the_quoted_request_reaches_the_agent(ann, bob, flags):
    for project in (ann, bob) if flags else ():
        project.on("--no-model", *flags)
    bob.git("checkout", "-q", ".")
    ann.run("config", "set", "--local", "share.prompts", "true")
    session = (
        ann.claude()
        .turn("Look at the cart", "It sums cents.")
        .user("Add the tax:\n\n1. in cents\n2. rounded")
    )
    ann.show(session.edit("cart.py").say("The rate is next.").limit())
    send(ann, bob)
    brief = bob.brief()
    cut = section(brief, "The turn that was cut off")
    assert "> Add the tax:\n>\n> 1. in cents\n> 2. rounded" in cut and "The rate is next." in cut
    assert "Look at the cart" in brief and "## Other notes" not in brief


def test_a_failure_that_the_other_clone_mended_does_not_come_back(ann, bob):
    cut_turn(ann)
    send(ann, bob, "Tax")
    bob.show(started(bob).user("continue").edit("cart.py").run("pytest", 0, "3 passed").reply("It passes."))
    send(bob, ann)
    brief = ann.brief()
    ann.run("save")
    for text in (brief, tracked(ann)):
        assert "`pytest` passed" in text and "Codex finished" in text
        assert "failed" not in text and "Cut off" not in text


def test_a_pass_in_a_new_topic_of_the_other_clone_ends_the_failure_too(ann, bob):
    cut_turn(ann)
    send(ann, bob, "Tax")
    bob.show(
        started(bob).user("Mend the rounding").edit("round.py").run("pytest", 0, "3 passed").reply("Mended.")
    )
    send(bob, ann, "Rounding")
    assert "`pytest` passed" in ann.brief()
    assert ann.sql("select 1 from item where kind = 'failure' and state = 'open'") == []


def test_a_later_pass_here_outlasts_a_note_that_still_has_the_failure(ann, bob):
    session = cut_turn(ann)
    send(ann, bob, "Tax")
    session.clock += 60
    ann.show(session.user("continue").run("pytest", 0, "3 passed").reply("It passes."))
    bob.run("pin", "Ask before deploying")
    send(bob, ann)
    note = ann.show()
    assert "`pytest` passed" in note and "failed" not in note and "Cut off" not in note


def test_to_dos_that_the_other_clone_finished_do_not_come_back(ann, bob):
    cut_turn(ann)
    send(ann, bob, "Tax")
    bob.show(started(bob).turn("continue", todos=["x Round it", "x Write docs"]))
    send(bob, ann)
    ann.run("save")
    assert "[ ]" not in tracked(ann) + ann.show()


@pytest.mark.parametrize(("style", "has_common_note"), [("diff3", True), ("merge", False)])
def test_save_resolves_a_conflict_and_keeps_both_sides(ann, bob, style, has_common_note):
    if has_common_note:
        ann.run("pin", "Use tabs")
        cut_turn(ann)
        send(ann, bob, "Tax")
        ann.run("rules", "drop", ann.json("rules")["rules"][0]["id"])
    for project, name in ((ann, "Ann"), (bob, "Bob")):
        project.run("pin", f"Ask {name} first")
        project.show(
            project.claude().turn(f"Do the part of {name}", files=[f"{name}.py"], todos=[f"Call {name}"])
        )
        commit(
            project,
            "--topic",
            project.sql("select id from topic order by received desc")[0][0],
            f"{name}'s part",
        )
    ann.git("push", "-q")
    bob.call(["git", "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase"], exit=1)
    assert "`handover save`" in bob.run("show").stderr
    assert f"git add {NOTE}" in bob.out("save")
    text = tracked(bob)
    for words in ("Ask Ann first", "Ask Bob first", "Call Ann", "Call Bob", "Ann's part", "Bob's part"):
        assert text.count(words) == 1, (words, text)
    assert "<<<<" not in text and "====" not in text and "Use tabs" not in text


@pytest.mark.parametrize("deleter", ["who pinned it", "the other"])
def test_a_rule_that_is_deleted_in_one_clone_ends_in_the_others(ann, bob, deleter):
    cut_turn(ann)
    send(ann, bob, "Tax")
    ann.run("pin", "Use tabs")
    send(ann, bob)
    first, second = (ann, bob) if deleter == "who pinned it" else (bob, ann)
    assert rules(second) == ["Use tabs"]
    first.run("rules", "drop", first.json("rules")["rules"][0]["id"])
    send(first, second)
    second.run("save")
    assert rules(second) == [] and "Use tabs" not in tracked(second)


def test_a_rule_that_is_pinned_again_holds_again(ann, bob):
    ann.run("pin", "Use tabs")
    send(ann, bob)
    ann.run("rules", "drop", bob.json("rules")["rules"][0]["id"])
    send(ann, bob)
    assert rules(bob) == []
    ann.run("pin", "Use tabs")
    send(ann, bob)
    assert rules(bob) == ["Use tabs"]


def test_an_older_checkout_of_the_note_ends_no_rule(ann):
    cut_turn(ann)
    commit(ann, "Tax")
    ann.run("pin", "Use tabs")
    commit(ann)
    ann.git("reset", "-q", "--hard", "HEAD~")
    assert rules(ann) == ["Use tabs"]


def test_only_pinned_rules_are_written(ann):
    ann.show(
        ann.claude().turn(
            "Add the tax. Always answer me in German. Keep the old flag working.", files=["a.py"]
        )
    )
    ann.run("pin", "Use tabs")
    ann.run("save", "Tax")
    assert len(rules(ann)) == 2 and section(tracked(ann), "Rules").strip() == "- Use tabs"
    assert "German" not in tracked(ann) and "old flag" not in tracked(ann)


def test_typing_a_shared_rule_does_not_delete_it_from_the_note(ann, bob):
    ann.run("pin", "Never push to main")
    send(ann, bob)
    bob.show()
    bob.show(bob.claude().turn("Add the tax. Never push to main.", files=["a.py"]))
    bob.run("save", "Tax")
    assert "Never push to main" in section(tracked(bob), "Rules")


def test_a_cut_session_hears_that_another_clone_finished_its_request(ann, bob):
    session = ann.claude()
    ann.brief(session)
    ann.show(session.user("Add the tax").edit("tax.py").todos("Round it").limit())
    send(ann, bob, "The tax")
    bob.brief(other := bob.codex())
    bob.show(other.user("continue").edit("tax.py").todos("x Round it").reply("It is in."))
    send(bob, ann)
    assert "Do not do that work again" in ann.queue(session, "UserPromptSubmit", prompt="What is left?")
    assert "Do not do that work again" not in ann.queue(session, "UserPromptSubmit", prompt="And now?")


def test_the_other_clones_brief_has_a_finished_step_among_the_to_dos(ann, bob):
    ann.show(ann.claude().user("Add the tax").edit("tax.py").todos("x Add the rate", "Round it").limit())
    send(ann, bob, "The tax")
    assert "[x] Add the rate" in section(bob.brief(), "To-dos")
