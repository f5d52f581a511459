"""The topic, the rules and what was forgotten, on both sides."""

import json
import time

import pytest

from handover import agents
from support.machine import section
from support.remotes import hand_over

pytestmark = pytest.mark.stories


def prompt(project, session, words="Where are we?"):
    return project.queue(session, "UserPromptSubmit", prompt=words)


def finish_on(devbox):
    session = devbox.codex()
    devbox.brief(session)
    prompt(devbox, session, "continue")
    devbox.write("tax.py", "RATE = 20  # rounded\n")
    session.user("continue").edit("tax.py").todos("x Round it").run("pytest", 0, "3 passed")
    devbox.show(session.reply("The tax is in."))
    return session


def topics(project):
    return project.sql("select count(*) from topic where joined = ''")[0][0]


def rules(project):
    return [rule["text"] for rule in project.json("rules")["rules"]]


def lose_the_database(project):
    for path in project.state.glob("handover.db*"):
        path.unlink()


def test_the_next_agent_gets_the_cut_turn_whole(laptop, devbox, cut):
    hand_over(laptop, devbox)
    brief = devbox.brief(devbox.codex())
    assert "Claude Code hit its usage limit" in brief and "pulled from another machine" in brief
    assert "> Add the tax" in brief and "Next comes the rounding" in brief and "[ ] Round it" in brief
    assert "Never use floats for money" in section(brief, "The user's rules, word for word")
    assert "Uncommitted: `cart.py`, `tax.py`" in brief and "`pytest` failed" in brief
    assert "Look at the cart" in devbox.out("search", "cart")


def test_pulled_files_are_not_said_to_have_changed_since_the_turn(laptop, devbox):
    session = laptop.claude()
    session.clock = time.time() - 3600
    laptop.write("tax.py")
    laptop.show(session.user("Add the tax").edit("tax.py").run("pytest", 1, "FAILED x").limit())
    hand_over(laptop, devbox)
    assert "changed again" not in (devbox.brief() + devbox.show()).lower()


def test_a_personal_rule_does_not_go(laptop, devbox, cut):
    laptop.run("pin", "--user", "Answer me in German")
    laptop.run("pin", "Answer me in German")
    hand_over(laptop, devbox)
    assert b"German" not in devbox.stored_bytes()


def test_the_senders_brief_and_its_open_session_say_where_the_work_went(laptop, cut):
    laptop.run("push")
    assert "was sent to another machine through `origin`" in laptop.brief()
    assert "was sent to another machine" in prompt(laptop, cut) and "News" not in prompt(laptop, cut)


def test_a_session_does_not_go_on_by_itself_with_work_that_was_sent(laptop, cut):
    laptop.run("push")
    assert (
        "was sent to another machine"
        in json.loads(prompt(laptop, cut, agents.goes_on_with("claude")))["reason"]
    )


def test_the_open_session_hears_once_what_was_done_on_the_other_machine(laptop, devbox, cut):
    hand_over(laptop, devbox)
    finish_on(devbox)
    devbox.run("push")
    prompt(laptop, cut)
    laptop.run("pull")
    news = prompt(laptop, cut)
    assert "took over the request that was cut off in this session, and answered it" in news
    assert "The tax is in" in news and "`tax.py`" in news and "News" not in prompt(laptop, cut)


def test_back_on_the_first_machine_the_topic_is_answered(laptop, devbox, cut):
    hand_over(laptop, devbox)
    finish_on(devbox)
    hand_over(devbox, laptop)
    note = laptop.show()
    assert "Codex answered" in note and "`pytest` passed" in note and topics(laptop) == 1
    assert not any(words in note for words in ("Cut off", "failed", "[ ] Round it", "Next comes", "was sent"))
    assert "cut off" not in laptop.show(cut.turn("Add the shipping"))


def test_if_both_sides_went_on_one_topic_has_both_sets_of_turns(laptop, devbox, cut):
    hand_over(laptop, devbox)
    laptop.write("ship.py")
    laptop.show(cut.turn("Add the shipping", "Shipping is in.", ["ship.py"]))
    devbox.show(finish_on(devbox).turn("Add the coupon", "Coupons are in.", ["coupon.py"]))
    pulled = hand_over(devbox, laptop)
    brief = laptop.brief()
    assert "Add the shipping" in brief and "Add the coupon" in brief and pulled["root"] in brief
    assert topics(laptop) == 1 and laptop.sql("select count(*) from turn") == [(5,)]
    assert laptop.sql("select text from item where current") == [("Add the coupon",)]


def test_a_topic_whose_id_is_taken_here_stays_apart(laptop, devbox, cut):
    devbox.show(devbox.claude().turn("Explain the cart", "It sums."))
    (id,) = laptop.sql("select id from topic")[0]
    devbox.sql("update topic set id = ?", id)
    assert hand_over(laptop, devbox)["topic"]["id"] != id and topics(devbox) == 2


def test_a_clock_that_is_ahead_does_not_put_old_turns_after_new_ones(laptop, devbox, cut, machine):
    (machine.folder / "ahead").mkdir()
    (machine.folder / "ahead/sitecustomize.py").write_text(
        "import time; now = time.time; time.time = lambda: now() + 9000"
    )
    for table, columns in (("item", ["at"]), ("turn", ["at"]), ("topic", ["started", "updated", "asked"])):
        laptop.sql(f"update {table} set {', '.join(f'{name} = {name} + 9000' for name in columns)}")
    devbox.run("pull", laptop.json("push", env={"PYTHONPATH": str(machine.folder / "ahead")})["code"])
    finish_on(devbox)
    assert "The tax is in" in section(devbox.show(), "Where it stands")


def test_done_goes_back_with_the_topic(laptop, devbox, cut):
    topic = hand_over(laptop, devbox)["topic"]["id"]
    devbox.run("done")
    assert hand_over(devbox, laptop, "--topic", topic)["topic"]["phase"] == "done"


def test_a_dropped_rule_does_not_come_back_and_ends_on_the_other_machine(laptop, devbox, cut):
    hand_over(laptop, devbox)
    laptop.run("rules", "drop", laptop.json("rules")["rules"][0]["id"])
    devbox.run("pin", "Ask before deploying")
    hand_over(devbox, laptop)
    assert rules(laptop) == ["Ask before deploying"]
    hand_over(laptop, devbox)
    assert rules(devbox) == ["Ask before deploying"]


def test_a_rule_that_is_pinned_again_after_its_drop_holds_on_both(laptop, devbox, cut):
    laptop.run("rules", "drop", laptop.json("rules")["rules"][0]["id"])
    hand_over(laptop, devbox)
    devbox.run("pin", "Never use floats for money")
    hand_over(devbox, laptop)
    assert rules(laptop) == ["Never use floats for money"]


def test_forgotten_words_do_not_come_back_and_go_on_the_other_machine(laptop, devbox, cut):
    hand_over(laptop, devbox)
    laptop.run("forget", "Acme Holdings", "--yes")
    finish_on(devbox)
    hand_over(devbox, laptop)
    assert (
        b"Acme" not in laptop.stored_bytes() and laptop.out("show", "--full").count("Look at the cart") == 1
    )
    hand_over(laptop, devbox)
    assert (
        b"Acme" not in devbox.stored_bytes() and devbox.out("show", "--full").count("Look at the cart") == 1
    )


def test_forget_reaches_pulled_work_and_leaves_the_keys_working(laptop, devbox, cut):
    hand_over(laptop, devbox)
    for words in ("Acme Holdings", "handover own", "feat tax"):
        devbox.run("forget", words, "--yes", exit=None)
    lose_the_database(devbox)
    assert "Look at the cart for [forgotten]" in devbox.show()
    assert b"Acme" not in devbox.stored_bytes() and b"feat/tax" not in devbox.stored_bytes()
    assert hand_over(devbox, laptop)["branch"] == "feat/tax"


def test_a_pulled_request_that_is_forgotten_by_its_id_leaves_the_journal_whole(laptop, devbox):
    laptop.show(
        laptop.claude().turn(
            "Add the tax. " + "It has many cases. " * 200 + "Zebras are exempt. " + "So. " * 400
        )
    )
    hand_over(laptop, devbox)
    devbox.run("forget", devbox.sql("select id from item where kind = 'request'")[0][0], "--yes")
    assert b"Zebras" not in devbox.stored_bytes()


@pytest.mark.parametrize("side", ["laptop", "devbox"])
def test_a_rebuild_keeps_pulled_work_and_the_turns_after_it(laptop, devbox, cut, side):
    hand_over(laptop, devbox)
    finish_on(devbox)
    devbox.run("rules", "drop", devbox.json("rules")["rules"][0]["id"])
    hand_over(devbox, laptop)
    laptop.show(cut.turn("Add the shipping", "Shipping is in."))
    project = {"laptop": laptop, "devbox": devbox}[side]
    before = project.show().partition("# Handover")[2]
    lose_the_database(project)
    assert (
        project.show().partition("# Handover")[2] == before and topics(project) == 1 and rules(project) == []
    )


def test_a_rebuild_keeps_one_topic_where_the_first_client_died_in_its_turn(laptop, devbox):
    laptop.show(laptop.claude().user("Add the tax").edit("tax.py"))
    hand_over(laptop, devbox)
    finish_on(devbox)
    hand_over(devbox, laptop)
    lose_the_database(laptop)
    assert "The tax is in" in laptop.show() and topics(laptop) == 1


def test_a_rebuild_keeps_where_the_work_went(laptop, cut):
    laptop.run("push")
    lose_the_database(laptop)
    assert "was sent to another machine" in laptop.show()


def test_work_in_the_middle_of_a_turn_goes_only_if_it_is_named(laptop, cut):
    laptop.sql("update topic set taker = 'launch', handed_to = 'codex', handed_at = strftime('%s', 'now')")
    said = laptop.run("push", exit=1).stderr
    assert "Codex is at work here" in said
    assert laptop.json("push", "--topic", said.split("--topic ")[1][:4])["turns"] == 2


@pytest.mark.parametrize("flags", [[], ["--share"]])
def test_a_plain_push_after_done_sends_the_topic_back_once(laptop, devbox, cut, flags):
    hand_over(laptop, devbox, *flags)
    finish_on(devbox)
    devbox.run("done")
    assert hand_over(devbox, laptop)["new_turns"] == 1 and "Cut off" not in laptop.brief()
    assert devbox.json("push", "--dry-run")["topic"] is None


def test_a_topic_that_went_on_here_stays_when_the_other_side_pushes_again(laptop, devbox, cut):
    hand_over(laptop, devbox)
    laptop.write("ship.py")
    laptop.show(cut.turn("Add the shipping", "Shipping is in.", ["ship.py"]))
    session = finish_on(devbox)
    beside = hand_over(devbox, laptop)["root"]
    devbox.write("coupon.py")
    devbox.show(session.turn("Add the coupon", "Coupons are in.", ["coupon.py"]))
    assert hand_over(devbox, laptop)["root"] == beside
    assert laptop.sql("select branch, root, pulled_into from topic") == [
        ("feat/tax", str(laptop.root), beside)
    ]


def test_a_tracked_note_in_the_pulled_commits_does_not_overrule_the_topic(laptop, devbox, cut):
    for project in (laptop, devbox):
        project.run("on", "--per-branch", "--no-model")
    laptop.run("save", "Tax")
    laptop.commit("cart.py")
    hand_over(laptop, devbox)
    session = devbox.codex()
    session.clock = time.time() - 1
    devbox.show(session.user("continue").edit("tax.py").reply("The tax is in."))
    devbox.run("save")
    devbox.commit("tax.py", "done")
    hand_over(devbox, laptop)
    assert "Codex answered" in laptop.show() and laptop.sql("select session from topic") == [(session.id,)]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_answer_that_was_committed_on_another_branch_is_named_and_can_go_back(
    laptop, devbox, cut, is_deleted
):
    topic = hand_over(laptop, devbox)["topic"]["id"]
    finish_on(devbox)
    devbox.git("switch", "-qc", "release")
    devbox.commit("tax.py", "done")
    if is_deleted:
        devbox.git("branch", "-D", "feat/tax")
    assert f"handover push --topic {topic}" in devbox.out("push")
    pulled = hand_over(devbox, laptop, "--topic", topic)
    assert "The tax is in" in laptop.at(pulled["root"]).show() and "Cut off" not in laptop.brief()
    assert (laptop.root / "tax.py").read_text() == "RATE = 20\n" and pulled["waiting"] == []


def test_after_an_undo_nobody_is_told_that_the_work_is_here(laptop, devbox, cut):
    hand_over(laptop, devbox)
    finish_on(devbox)
    hand_over(devbox, laptop)
    laptop.run("pull", "--undo")
    news = prompt(laptop, cut)
    assert "pull was undone" in news and "Do not do that work again" not in news
    assert "pull was undone" in laptop.brief() and "handover pull --topic" in laptop.out()
    lose_the_database(laptop)
    assert "pull was undone" in laptop.show()
    laptop.run("pull", "--topic", laptop.json("status")["topic"]["id"])
    assert "pull was undone" not in laptop.show()


def test_the_branch_of_an_undone_pull_is_not_pruned(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.run("pull", "--undo")
    assert "Nothing to prune" in devbox.out("prune", "--dry-run")


def test_the_sender_is_reminded_where_the_work_went(laptop, cut):
    laptop.run("push")
    assert "sent to another machine" in laptop.out() and "handover pull" in laptop.out()
    assert "Push again" in laptop.out("forget", "Acme Holdings", "--yes")
