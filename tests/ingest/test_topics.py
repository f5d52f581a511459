"""Which turns make one topic, and what the note shows of each."""

import time

import pytest

from support.machine import section
from support.scenes import scene

UNATTENDED = {
    "HANDOVER_NO_WORKER": "1",
    "CLAUDE_CODE_SESSION_ATTENDED": "0",
    "CLAUDE_CODE_ENTRYPOINT": "sdk-cli",
}


def topics(project):
    return [
        (topic["title"], topic["state"])
        for row in project.json("board")["branches"]
        for topic in row["topics"]
    ]


@scene
def earlier(shop):
    """The id of the first of two sessions' topics."""
    shop.show(shop.claude().turn("Add the tax. No GIFs please.", todos=["Round it"], failing="pytest"))
    shop.show(shop.codex().turn("Rename the cart", files=["cart.py"]))
    (other,) = shop.json("show")["others"]
    return other["id"]


def test_a_new_session_is_a_new_topic(shop, earlier):
    assert "# Handover: Rename the cart" in shop.note
    assert [words for words in ("Round it", "pytest") if words in shop.note] == []


def test_an_earlier_topic_gets_a_line(shop, earlier):
    assert f"open: Add the tax (`handover show {earlier}`)" in section(shop.note, "Other work")


def test_an_earlier_topic_is_shown_by_its_id(shop, earlier):
    shown = shop.out("show", earlier)
    assert [words for words in ("Round it", "pytest", "No GIFs") if words not in shown] == []


def test_an_unknown_topic_is_refused(shop):
    assert "There is no topic zzzz" in shop.run("show", "zzzz", exit=1).stderr


@pytest.mark.parametrize(
    "request_text", ["continue", "fix CI on PR 12", "now round the total to whole cents"]
)
def test_a_session_that_plainly_goes_on_stays_in_the_topic(shop, request_text):
    first = shop.claude().user("Add the tax").todos("Round the total to whole cents")
    shop.queue(first.run("gh pr create", 0, "https://github.com/a/b/pull/12").limit())
    note = shop.show(shop.codex().turn(request_text, "It is finished."))
    assert topics(shop) == [("Add the tax", "open")] and "Codex answered" in note
    assert "[ ] Round" not in note  # That list was the first session's, and nobody kept it up.


def test_sessions_that_change_the_same_files_join(shop):
    shop.show(shop.claude().turn("Add the tax", files=["a.py", "b.py", "c.py"]))
    note = shop.show(shop.codex().turn("Polish it", files=["a.py", "b.py", "c.py"]))
    assert topics(shop) == [("Add the tax", "open")] and "> Polish it" in section(note, "Where it stands")


def test_sessions_that_share_only_some_files_do_not_join(shop):
    shop.show(shop.claude().turn("Add the tax", files=["a.py", "b.py", "c.py"]))
    shop.show(shop.codex().turn("Add logging", files=["a.py", "b.py", "c.py", "d.py", "e.py"]))
    assert topics(shop) == [("Add logging", "open"), ("Add the tax", "open")]


def test_a_second_cut_keeps_what_both_agents_said(shop):
    shop.queue(shop.claude().user("Add the tax").say("Rates are in.").run("make").limit())
    note = shop.show(shop.codex().user("continue").say("Rounding is next.").run("make").limit())
    assert all(
        words in note
        for words in ("Codex hit its usage limit", "> Add the tax", "Rates are in.", "Rounding is next.")
    )


def test_a_cut_topic_is_never_crowded_out_and_the_rest_are_counted(shop):
    shop.queue(shop.claude().user("Mend the old export").limit())
    for number in range(8):
        shop.queue(shop.claude().turn(f"Add feature {number}", files=[f"{number}.py"]))
    others = section(shop.show(), "Other work").strip().split("\n")
    assert "cut off by a usage limit: Mend the old export" in others[4] and "feature 6" in others[0]
    assert others[5] == "- And 3 more: `handover board`"


def test_two_sessions_side_by_side_keep_their_own_lists(shop):
    one, two = (
        shop.claude().turn("Add the tax", todos=["Write docs"]),
        shop.codex().turn("Add the bill", todos=["Write docs"]),
    )
    shop.show(one, two)
    shop.show(two.turn("Finish the bill", todos=["x Write docs"]))
    assert "- [ ] Write docs" in shop.show(one.turn("Look at the rate")) and "Add the bill" in shop.note


@scene
def done(shop):
    """Returns the session whose topic was called done, and what the command printed."""
    shop.show(shop.claude().turn("Mend the export", todos=["Stale step"]))
    shop.show(session := shop.claude().turn("Add the tax", todos=["Write docs"]))
    return session, shop.json("done")


def test_done_takes_a_topic_out_of_the_note(shop, done):
    _, printed = done
    assert "Write docs" not in shop.note and "Stale step" in shop.note and "done: Add the tax" in shop.note
    assert "**Done.**" in shop.out("show", printed["topic"]["id"])


def test_done_can_be_undone(shop, done):
    _, printed = done
    shop.run("history", "--restore", printed["undo"])
    assert "- [ ] Write docs" in shop.note


def test_a_turn_after_done_begins_a_new_topic(shop, done):
    session, _ = done
    shop.show(session.turn("Add the bill"))
    assert topics(shop) == [("Add the bill", "open"), ("Add the tax", "done"), ("Mend the export", "open")]


def test_a_merge_makes_a_topic_done_but_not_the_work_after_it(shop):
    shop.git("checkout", "-qb", "feat")
    shop.commit("a.py")
    session = shop.claude()
    session.clock = time.time() - 60
    shop.show(session.turn("Add the tax", todos=["Write docs"]))
    shop.git("branch", "-f", "main", "feat")
    assert "Write docs" not in shop.brief() and topics(shop) == [("Add the tax", "done")]
    session.clock = time.time() + 60
    assert "> Add the bill" in shop.show(session.turn("Add the bill"))


def test_a_follow_up_on_a_feature_branch_says_what_the_branch_began_with(shop):
    shop.git("checkout", "-qb", "feat")
    shop.show(shop.claude().turn("Add the tax"))
    assert (
        "began on" in (goal := section(shop.show(shop.codex().turn("Mend the lint")), "Goal"))
        and "Add the tax" in goal
    )


def test_another_branchs_brief_lists_the_work_here(shop):
    shop.git("checkout", "-qb", "feat")
    shop.show(shop.codex().turn("Mend the lint"))
    shop.git("checkout", "-q", "main")
    shop.show(shop.claude().turn("Fix a typo"))
    brief = shop.out("show", "--branch", "feat", "--brief")
    assert "# Mend the lint" in brief and "on `main`: Fix a typo" in brief


def test_a_compacted_session_is_briefed_on_its_own_topic(shop):
    shop.queue(mine := shop.claude().turn("Add the tax"))
    shop.queue(shop.codex().turn("Add the bill"))
    assert "\n# Add the tax\n" in shop.brief(mine, "compact")


def unattended(shop, agent):
    script = shop.codex(attended=False) if agent == "codex" else shop.claude()
    script.attended = False
    return script


@scene
def note(shop):
    return shop.show(shop.claude().turn("Add the tax"))


@pytest.mark.parametrize(("agent", "env"), [("claude", UNATTENDED), ("codex", {"HANDOVER_NO_WORKER": "1"})])
def test_a_run_that_nobody_attends_gets_no_brief(shop, note, agent, env):
    assert shop.hook(unattended(shop, agent), "SessionStart", env, source="startup") == ""


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_run_that_nobody_attends_is_only_stored(shop, note, agent):
    script = unattended(shop, agent).turn("Write a commit message. Never use more than 50 characters.")
    assert shop.show(script) == note and shop.json("rules") == {"rules": [], "candidates": []}
    assert "Write a commit message" in shop.out("search", "commit message")


@pytest.mark.parametrize(
    ("choice", "alone", "beside"), [("auto", True, False), ("record", True, True), ("ignore", False, False)]
)
def test_the_setting_says_when_such_runs_count(shop, choice, alone, beside):
    shop.run("config", "set", "sessions.unattended", choice)
    script = shop.claude()
    script.attended = False
    assert ("Mend the export" in shop.show(script.turn("Mend the export. Never use tabs."))) == alone
    assert ("Mend the export" in shop.show(shop.claude().turn("Add the tax"))) == beside
    assert ("Never use tabs" in section(shop.note, "Rules")) == beside


@pytest.mark.parametrize(
    ("later", "said"), [(40, "40 more requests came later"), (90, "at least 61 more requests came later")]
)
def test_a_count_of_requests_is_exact_or_says_that_it_is_not(shop, later, said):
    session = shop.claude()
    for number in range(later + 1):
        session.clock = time.time() - 1000 + number * 10
        session.turn(f"Add column {number} to the bill")
    assert f"({said}, " in section(shop.show(session), "Goal")
