import json

from support.machine import section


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


def test_what_was_said_in_two_topics_is_a_candidate_until_it_is_settled(shop):
    for work in ("Add the tax", "Add the bill"):
        shop.show(shop.claude().turn(f"{work}. Don't touch the vendor folder. Don't rename the tables."))
    offered = rules(shop, "candidates")
    assert len(offered) == 2 and "Candidates" in shop.out("rules")
    shop.run("rules", "keep", offered["Don't touch the vendor folder"][:6])
    shop.run("rules", "drop", offered["Don't rename the tables"])
    assert list(rules(shop)) == ["Don't touch the vendor folder"] and rules(shop, "candidates") == {}
    assert "vendor folder (pinned" in section(shop.show(shop.codex().turn("Fix a typo")), "Rules")
    assert "No rule or candidate" in shop.run("rules", "keep", "zzz", exit=1).stderr
