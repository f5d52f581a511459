import time

import pytest

from support.machine import Project, wait_for
from support.scenes import scene


@scene
def home(machine):
    home = Project(machine, machine.home)
    home.run("on", "--everywhere", "--claude", "--codex", "--no-model")
    return home


def test_a_repository_is_recorded_at_its_first_turn_unseen_by_git(home, repo):
    repo.hook(repo.claude().turn("Add the tax"))
    repo.wait_for_note("Add the tax")
    assert repo.git("status", "--porcelain") == "" and "Add the tax" in repo.brief(repo.codex())


def test_purge_removes_what_everywhere_recorded(home, repo):
    repo.show(repo.claude().turn("Add the tax"))
    assert repo.state.exists()
    home.run("uninstall", "--purge")
    assert not repo.state.exists() and not (repo.machine.data / "everywhere").exists()


def assert_is_not_recorded(project):
    project.hook(project.claude().turn("Add the tax"))
    project.wait_until_idle()
    assert project.note == "" and not project.json("status")["enabled"]


def test_off_excludes_a_repository_even_before_its_first_turn(home, repo):
    repo.run("off")
    assert_is_not_recorded(repo)


def test_a_plain_folder_is_no_project(machine, home):
    assert_is_not_recorded(machine.project("plain", git=False))


@pytest.mark.parametrize("entry", ["~/clients", "clients/", "~/cli*", "$HOME/Clients/acme"])
def test_an_excluded_folder_is_left_untouched_until_the_setting_changes(machine, home, entry):
    acme = machine.project("clients/acme")
    home.run("config", "set", "--user", "everywhere.exclude", f'["{entry}"]')
    session = acme.claude().turn("Add the tax")
    acme.queue(session)
    assert not acme.state.exists()
    home.run("config", "set", "--user", "everywhere.exclude", "[]")
    assert "Add the tax" in acme.show(session)
    home.run("config", "set", "--user", "everywhere.exclude", f'["{entry}"]')
    assert "secret" not in acme.show(session.turn("Mend the secret door"))


@pytest.mark.parametrize(
    "text", ['[everywhere]\nexclude = "~/shop"', '[everywhere]\nexcludes = ["~/shop"]', "[everywhere"]
)
def test_a_list_that_cannot_be_read_excludes_everything(machine, home, repo, text):
    machine.configure(text)
    repo.queue(repo.claude().turn("Add the tax"))
    assert not repo.state.exists()


def test_off_everywhere_leaves_on_what_was_chosen_by_hand(machine, home, repo):
    site = machine.project("site").on()
    repo.queue(repo.claude().turn("Add the tax"))
    home.run("off", "--everywhere")
    assert site.json("status")["enabled"] and not repo.json("status")["enabled"]


def test_with_history_the_board_shows_what_was_left_unfinished_where(machine):
    home, shop, site = Project(machine, machine.home), machine.project("shop"), machine.project("site")
    now = time.time()
    for project, request, hours, cut in (
        (shop, "Export the orders", 9, True),
        (shop, "Add the tax", 5, False),
        (site, "Paint the footer", 7, True),
    ):
        session = project.codex()
        session.clock = now - hours * 3600
        session.user(request).limit(now + 3600) if cut else session.turn(request, files=["a.py"])
    assert "Imported 3 earlier sessions in 2 projects" in home.out(
        "on", "--everywhere", "--history", "--codex"
    )
    first, second = home.json("board")["projects"]
    assert [(topic["title"], topic["unfinished"]) for topic in first["topics"]] == [
        ("Paint the footer", True)
    ]
    assert first["topics"][0]["resets"] and not any(topic["unfinished"] for topic in second["topics"])
    assert "(resets " in home.out() and home.out("board") == shop.out("board", "--all")


def test_the_board_of_all_sees_a_limit_that_no_hook_reported(machine, shop):
    site, session = machine.project("site").on(), shop.codex().turn("Add the tax")
    shop.show(session)
    site.show(site.claude().turn("Paint the footer"))
    session.user("Round it").limit()
    first, _ = site.json("board", "--all")["projects"]
    assert (first["name"], first["topics"][0]["state"], first["topics"][0]["agent"]) == (
        "shop",
        "cut",
        "codex",
    )


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_session_from_a_folder_above_is_recorded_turn_by_turn_where_it_works(machine, agent):
    shop, site = machine.project("code/shop").on(), machine.project("code/site").on()
    above = shop.at("..")
    above.root = above.root.resolve()
    session = getattr(above, agent)().turn("Look at the checkout").turn("Add the tax", files=["shop/tax.py"])
    above.hook(session)
    assert "`tax.py`" in shop.wait_for_note("Add the tax") and "Look at the checkout" in shop.note
    above.hook(session.turn("Paint the footer", files=["site/footer.css"]))
    site.wait_for_note("Paint the footer")
    wait_for(machine.is_idle)
    above.hook(session.turn("Make it blue"))
    assert "tax" not in site.wait_for_note("Make it blue")
    assert "footer" not in shop.show() and "blue" not in shop.note
    assert "Make it blue" in above.brief(session, "compact")


def test_history_finds_sessions_from_a_folder_above(machine):
    shop = machine.project("code/shop").on()
    machine.project("code/site")
    above = Project(machine, shop.root.parent)
    above.claude().turn("Add the tax", files=["shop/tax.py"]).turn("Paint the footer", files=["site/a.css"])
    shop.run("import")
    assert shop.sql("select prompt from turn") == [("Add the tax",)]


@scene
def personal_rule(machine, shop):
    """Returns a second project, which shares its note, and the rule's id."""
    site = machine.project("site").on("--no-model", "--per-branch", "--track-handover")
    rule = Project(machine, machine.home).json("pin", "--user", "Answer me in Swedish")
    site.show(site.claude().turn("Paint the footer"))
    site.run("save")
    return site, rule["id"]


def test_a_personal_rule_reaches_every_brief(shop, personal_rule):
    site, _ = personal_rule
    assert "Answer me in Swedish" in shop.brief() and "Answer me in Swedish" in site.brief()


def test_a_personal_rule_reaches_a_subagent(personal_rule):
    site, _ = personal_rule
    assert "Answer me in Swedish" in site.queue(site.claude(), "SubagentStart", agent_id="a1")


def test_a_personal_rule_is_in_no_note(personal_rule):
    site, _ = personal_rule
    assert site.note and [path for path in site.root.rglob("*.md") if "Swedish" in path.read_text()] == []


def test_a_personal_rule_is_listed_as_holding_everywhere(shop, personal_rule):
    assert "in every project" in shop.out("rules")


def test_a_personal_rule_can_be_dropped_from_any_project(shop, personal_rule):
    site, id = personal_rule
    assert "Swedish" in site.brief()
    shop.run("rules", "drop", id[:6])
    assert "Swedish" not in site.brief()


def test_where_it_is_off_the_bare_command_says_how_to_start(repo):
    assert "`handover on` starts it" in repo.out()


@scene
def cut(shop):
    session = shop.claude().turn("Add the tax", todos=["Round it"], failing="pytest")
    shop.queue(session.user("Go further").limit())


def test_the_bare_command_says_where_the_work_stands(shop, cut):
    printed = shop.out()
    wanted = (
        "Add the tax",
        "cut off by a usage limit",
        "Round it",
        "pytest",
        "handover switch codex",
        "works;",
    )
    assert [words for words in wanted if words not in printed] == []


def test_status_begins_with_the_work(shop, cut):
    shop.show()
    topic, state, recording, *_ = shop.out("status").splitlines()
    assert "Add the tax" in topic and "cut off, Claude Code" in state and "works;" in recording


def test_a_lost_hook_is_named_where_the_user_looks(shop, machine, cut):
    machine.hook_file("codex").unlink()
    assert "does not work: Codex has no hook of handover's" in shop.out("status")
    assert "handover doctor" in shop.out()


def test_a_repository_with_no_turn_yet_is_said_to_wait_for_one(home, repo):
    assert "first turn" in repo.out("status")
    assert repo.json("doctor", exit=None)["findings"][0]["level"] == "ok" and not repo.state.exists()


def test_a_repository_with_no_turn_yet_takes_a_rule(home, repo):
    repo.run("pin", "Never push to main")
    assert "Never push to main" in repo.brief()


def test_an_excluded_repository_is_said_to_be_so(home, repo):
    home.run("config", "set", "everywhere.exclude", "~/shop")
    assert "is excluded" in repo.out("status")
    assert repo.json("doctor", exit=None)["findings"][0]["level"] == "error"


def test_an_excluded_repository_takes_no_rule(home, repo):
    home.run("config", "set", "everywhere.exclude", "~/shop")
    assert "is excluded" in repo.run("pin", "Never push", exit=1).stderr and not repo.state.exists()


def test_a_project_that_is_excluded_by_an_edit_is_not_read_by_the_next_command(machine, home, repo):
    session = repo.claude().turn("Add the tax")
    repo.show(session)
    machine.configure('[everywhere]\nexclude = ["~/shop"]')
    session.turn("Mend the secret door")
    assert home.json("board")["projects"] == [] and "secret" not in repo.show()


def test_a_file_of_the_users_own_with_the_notes_name_is_left_alone(home, repo):
    repo.write("HANDOVER.md", "My own words.\n")
    repo.show(repo.claude().turn("Add the tax"))
    assert repo.note == "My own words.\n" and repo.git("status", "--porcelain") == "?? HANDOVER.md"
    assert "Add the tax" in repo.brief()


@pytest.mark.parametrize("is_off", [False, True])
def test_a_submodule_goes_with_the_repository_around_it(machine, home, repo, is_off):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", machine.project("lib").root)
    if is_off:
        repo.run("off")
    inner = repo.at("lib")
    session = inner.claude().turn("Add the tax")
    inner.queue(session, "SessionStart", source="startup")
    inner.queue(session)
    assert ("Add the tax" in repo.show()) != is_off
    assert not list(repo.root.glob(".git/modules/*/handover"))


def scouted(above, session):
    above.hook(session)
    wait_for(above.machine.is_idle)


@scene
def two(machine):
    shop, site = machine.project("code/shop").on(), machine.project("code/site").on()
    return Project(machine, shop.root.parent), shop, site


def test_a_turn_from_above_goes_where_it_changes_files_or_else_where_it_runs_commands(two):
    above, shop, site = two
    session = above.claude().turn("Run the tests", failing="cd shop && pytest")
    session.turn("Paint the footer", files=["site/a.css"], failing="git -C shop log")
    scouted(above, session)
    assert shop.sql("select prompt from turn") == [("Run the tests",)]
    assert site.sql("select prompt from turn") == [("Paint the footer",)]


def test_a_turn_from_above_is_not_read_before_it_shows_where_it_works(two):
    above, shop, _ = two
    session = above.claude().turn("Add the tax", files=["shop/tax.py"])
    scouted(above, session)
    session.user("Paint the footer")
    assert "footer" not in shop.show()
    session.edit("site/a.css").reply("Done.")
    session.user("Round the tax")
    assert "footer" not in shop.show()
    session.edit("shop/tax.py").limit()
    assert "Round the tax" in shop.show() and "footer" not in shop.note


def test_a_personal_rule_that_an_agent_repeats_reaches_neither_the_note_nor_the_model(machine, repo):
    machine.script_model(quiet_seconds=0)
    shop = repo.on("--model", "--track-handover")
    shop.run("pin", "--user", "Answer me in Swedish, always.")
    reply = "Your brief says: **answer me in Swedish** - always."
    shop.queue(shop.claude().turn("Add the tax", reply, todos=["Answer me in Swedish, always"]))
    shop.run("flush")
    shop.run("save")
    assert shop.note and "Swedish" not in shop.note + str(shop.sql("select * from item"))
    assert "Your brief says" in (told := "".join(machine.prompts())) and "Swedish" not in told


def test_off_in_an_excluded_repository_outlasts_the_list(machine, home, repo):
    home.run("config", "set", "everywhere.exclude", "~/shop")
    repo.run("off")
    home.run("config", "set", "everywhere.exclude", "[]")
    repo.queue(repo.claude().turn("Add the tax"))
    home.run("on", "--everywhere", "--claude", "--history")
    assert not repo.state.exists() and "is off" in repo.out("status")


def test_a_relative_path_of_a_session_from_above_starts_at_its_folder(two):
    above, shop, _ = two
    session = above.codex().user("Add the tax")
    session.item("FileChange", status="completed", changes={"shop/tax.py": {"type": "add"}})
    scouted(above, session.reply("Done."))
    assert "`tax.py`" in shop.show() and "shop/tax.py" not in shop.note


def test_a_turn_from_above_whose_end_no_hook_reports_is_in_the_next_brief(two):
    above, shop, site = two
    session = above.codex().user("Add the tax")
    above.queue(session, "UserPromptSubmit", prompt="Add the tax")
    session.edit("shop/tax.py").limit()
    assert "Add the tax" in shop.brief() and site.brief() == ""


def test_the_home_folder_is_not_called_off(repo, machine):
    repo.on("--no-model", "--everywhere")
    home = repo.at(machine.home)
    assert "is in none" in home.out("doctor", exit=None) and "is off" not in home.out("doctor", exit=None)


def test_a_topic_is_marked_as_done_from_anywhere(shop, machine, cut):
    topic = shop.json("board")["branches"][0]["topics"][0]["id"]
    assert "Done: Add the tax" in shop.at(machine.home).out("done", topic)


def test_a_limited_agent_is_not_recommended(shop, cut):
    shop.show(shop.codex().user("continue").run("make").limit())
    assert "every agent is limited" in shop.out() and "handover switch" not in shop.out()


def test_a_mistyped_command_gets_a_suggestion(repo):
    assert "Did you mean 'search'?" in repo.run("serach", exit=2).stderr
