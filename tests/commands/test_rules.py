import json

from support.machine import section
from support.scenes import scene


def rules(project, key="rules"):
    return {item["text"]: item["id"] for item in project.json("rules")[key]}


def told(project, session):
    printed = project.queue(session, "UserPromptSubmit", prompt="go on")
    return json.loads(printed)["systemMessage"] if printed else ""


def test_a_new_rule_is_announced_once_with_how_to_drop_it(shop):
    shop.show(session := shop.claude().turn("Add the tax. Never push to main."))
    message = told(shop, session)
    assert '"Never push to main"' in message and told(shop, session) == ""
    shop.run(*message.split("`")[1].split()[1:])
    assert rules(shop) == {} and "## Rules" not in shop.note


def test_a_rule_from_a_sessions_last_turn_is_announced_in_the_next_session(shop):
    shop.show(session := shop.claude().turn("Add the tax. Never push to main."))
    other = shop.claude()
    shop.brief(other)
    assert "systemMessage" not in shop.queue(other)
    shop.queue(session, "SessionEnd")
    shop.show()
    assert "Never push to main" in json.loads(shop.queue(other))["systemMessage"]


def test_a_line_that_waits_is_not_shown_once_notices_are_off(shop):
    shop.show(session := shop.claude().turn("Add the tax. Never push to main."))
    shop.run("config", "set", "notices", "false")
    assert told(shop, session) == ""


def test_a_bug_report_is_no_rule(shop):
    shop.show(shop.claude().turn("The export is broken: it never closes the file."))
    assert rules(shop) == {}


def test_words_that_match_several_rules_end_none_and_say_so(shop):
    session = shop.claude().turn(
        "Always run the tests. Never skip slow tests. Never mock the database in tests."
    )
    shop.show(session)
    shop.show(session.turn("Forget what I said about tests"))
    assert len(rules(shop)) == 3 and "none was ended" in told(shop, session)


def test_a_pinned_rule_ends_only_by_hand(shop):
    shop.run("pin", "Never push to main")
    shop.show(session := shop.claude().turn("You can push to main now"))
    assert "still holds" in told(shop, session)
    shop.run("rules", "drop", rules(shop)["Never push to main"])
    assert rules(shop) == {}


def test_a_rewind_takes_a_withdrawal_back(shop):
    session = shop.claude().turn("Add the tax. Never push to main.")
    before = session.last
    shop.show(session.turn("You can push to main now"))
    assert rules(shop) == {}
    session.last = before
    assert "Never push to main" in section(shop.show(session.turn("Add the bill")), "Rules")


VENDOR, TABLES = "Don't touch the vendor folder", "Don't rename the tables"


@scene
def offered(shop):
    for work in ("Add the tax", "Add the bill"):
        shop.show(shop.claude().turn(f"{work}. {VENDOR}. {TABLES}."))
    return rules(shop, "candidates")


def test_what_was_said_in_two_topics_is_a_candidate(shop, offered):
    assert set(offered) == {VENDOR, TABLES} and "Candidates" in shop.out("rules")


def test_a_candidate_that_is_kept_is_a_pinned_rule(shop, offered):
    shop.run("rules", "keep", offered[VENDOR][:6])
    assert list(rules(shop)) == [VENDOR] and list(rules(shop, "candidates")) == [TABLES]
    assert "vendor folder (pinned" in section(shop.show(shop.codex().turn("Fix a typo")), "Rules")


def test_a_candidate_that_is_dropped_is_offered_no_more(shop, offered):
    shop.run("rules", "drop", offered[TABLES])
    assert rules(shop) == {} and list(rules(shop, "candidates")) == [VENDOR]


def test_keep_refuses_an_unknown_id(shop):
    assert "No rule or candidate" in shop.run("rules", "keep", "zzz", exit=1).stderr
