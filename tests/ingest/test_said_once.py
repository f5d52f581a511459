"""A brief carries along what its branch knows, and says nothing twice."""

ADDRESS = "https://github.com/acme/shop/pull/53"


def test_a_later_topic_on_a_feature_branch_has_its_pull_request_and_first_request(shop):
    shop.git("checkout", "-qb", "feat/tax")
    first = shop.claude().user("Add a tax to each line").edit("a.py").run("gh pr create", 0, ADDRESS)
    shop.show(first.reply("It is up."))
    note = shop.show(shop.codex().turn("Translate the bill", files=["b.py"]))
    for text in (note, shop.brief()):
        assert f"The branch has pull request #53: {ADDRESS}" in text.partition("\n## ")[0]
        assert 'with: "Add a tax to each line"' in text and "Add a tax to each line, PR #53" in text


def test_a_pull_request_is_not_carried_along_on_the_trunk(shop):
    shop.show(shop.claude().user("Add a tax").edit("a.py").run("gh pr create", 0, ADDRESS).reply("It is up."))
    assert "has pull request" not in shop.show(shop.codex().turn("Translate the bill", files=["b.py"]))


def test_continue_brings_the_topic_without_the_rules_and_list_of_the_start(shop):
    shop.show(shop.claude().turn("Never use tabs. Mend the lint", files=["a.py"]))
    shop.show(shop.claude().turn("Translate the bill", "It is in German now.", files=["b.py"]))
    session = shop.claude()
    start = shop.brief(session)
    told = shop.hook(session, "UserPromptSubmit", prompt="continue")
    assert "Never use tabs" in start and "Other work" in start
    assert "in German now" in told and told.count("Translate the bill") == 1
    assert "Never use tabs" not in told and "Other work" not in told


def test_a_finished_topic_is_short_however_long_it_was(shop):
    session = shop.claude()
    for number in range(30):
        reply = f"Column {number} is there. " + "It is sorted by date and summed up by month. " * 60
        session.turn(f"Add column {number} to the report of the sales", reply, files=[f"c{number}.py"])
    shop.show(session)
    brief = shop.out("show", "--brief")
    assert "Column 29 is there" in brief and len(brief) < 2800


def test_the_list_does_not_clip_the_number_of_an_address(shop):
    shop.show(
        shop.claude().turn("Have a good look at https://github.com/acme/the-web-shop/pull/5312", files=["a"])
    )
    assert "…/pull/5312" in shop.brief()


def test_a_cut_turn_has_the_reply_before_it_and_its_failure_once(shop):
    session = shop.claude().turn("Add the tax", "The tax is on each line.").user("Now round it")
    shop.show(session.run("pytest", 1, "FAILED test_total - assert 3 == 2").limit())
    for text in (shop.note, shop.brief()):
        assert text.count("The tax is on each line.") == text.count("assert 3 == 2") == 1
