"""What each release left on a machine, opened with the current code. scripts/freeze_release.py tells the story."""

import json
import time

import pytest

from handover.store import inbox, tables
from released import stored
from support.machine import Project, wait_for

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
BY_HAND = ("Amounts are whole cents", "Ask before deploying", "Ops is on call on Fridays")
format_1 = pytest.mark.parametrize("projects", ["format-1"], indirect=True)
# The earlier release offered fewer choices.
format_3 = pytest.mark.parametrize("projects", ["format-3"], indirect=True)


@pytest.fixture(params=["format-1", "format-3"])
def projects(left_by, request):
    return left_by(request.param)


@pytest.fixture
def shop(projects):
    return projects["shop"]


@pytest.fixture
def site(projects):
    return projects["site"]


def job_states(project):
    return {job["id"]: job["state"] for job in project.json("jobs", env=NO_WORKER)["jobs"]}


def test_no_item_turn_or_version_is_lost(shop):
    queries = (
        "select id, kind, text, branch, origin from item",
        "select session, number, prompt from turn",
        "select id, branch, cause, text from revision",
        "select id, prompt, answer from run",
    )
    before = [set(stored.sql(shop, query)) for query in queries]
    shop.run("flush", exit=None)
    assert all(before)
    assert [rows - set(shop.sql(query)) for query, rows in zip(queries, before, strict=True)] == [set()] * 4
    assert shop.sql("pragma integrity_check") == [("ok",)]
    assert not list(shop.state.glob("*.corrupt-*"))


def test_items_are_found_with_their_sources(shop):
    decision = shop.json("why", "Store rates in a table", env=NO_WORKER)
    assert (decision["kind"], decision["origin"]) == ("decision", "model")
    assert shop.json("why", "Always use tabs", env=NO_WORKER)["state"] == "closed"
    assert shop.json("why", "Fix the rounding", env=NO_WORKER)["prompt"].startswith("Add sales tax")
    found = shop.json("search", "test_tax", env=NO_WORKER)["items"]
    assert "failure" in [item["kind"] for item in found]
    assert "Export the orders as CSV" in shop.out("search", "orders", env=NO_WORKER)


def test_the_note_keeps_rules_pins_and_hand_edits(shop):
    for text in (shop.show(), shop.note, shop.brief(shop.codex())):
        assert [words for words in (*BY_HAND, "Never push to main") if words not in text] == []
        assert "Move the images to the new bucket" in text
        assert "Keep the column order" not in text


def test_an_edit_to_the_old_note_is_taken_in_as_that_edit_alone(shop):
    rules = "select text from item where kind = 'rule' and state = 'open'"
    before = set(stored.sql(shop, rules))
    shop.write("HANDOVER.md", shop.note.replace("- Ask before deploying.", "- Tag every release."))
    note = shop.show()
    assert "Tag every release" in note and "Ask before deploying" not in note
    assert set(shop.sql(rules)) ^ before == {("Tag every release.",), ("Ask before deploying.",)}


def test_another_branch_keeps_its_work_and_its_marks(shop):
    rows = {row["branch"]: row for row in shop.json("board", env=NO_WORKER)["branches"]}
    export = rows["feature/export"]
    assert (export["status"], str(export["issue"]), str(export["pr"])) == ("blocked", "7", "12")
    note = shop.out("show", "--branch", "feature/export", env=NO_WORKER)
    expected = ("Export the orders as CSV", "Quote the commas", "Keep the column order", "finance team")
    assert [words for words in expected if words not in note] == []


def test_history_prints_and_restores_old_versions(shop):
    before = dict(stored.sql(shop, "select id, text from revision"))
    versions = shop.json("history", "--limit", 100, env=NO_WORKER)["versions"]
    assert before.items() <= {version["number"]: version["text"] for version in versions}.items()
    restored = shop.json("history", "--restore", 1, env=NO_WORKER)["restored"]
    assert "Always use tabs" in [item["text"] for item in restored]


def test_jobs_keep_their_states(shop):
    assert job_states(shop) == {**dict.fromkeys(range(1, 7), "done"), 7: "failed", 8: "pending"}


def test_the_failed_job_can_be_retried(shop):
    assert shop.json("retry", "--all", env=NO_WORKER)["retried"] == [7]
    shop.run("flush")
    assert set(job_states(shop).values()) == {"done"}


def test_the_worker_runs_the_queued_task(shop):
    (ticket,) = stored.sql(shop, "select data from task")
    shop.start([shop.machine.python, "-P", "-m", "handover.tasks", str(shop.root)])
    shop.wait_for_note("Move the images to the new bucket")
    wait_for(lambda: ticket not in shop.sql("select data from task"), "the task to be taken")


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_old_hook_entry_and_launcher_record_a_turn(site, agent):
    site.hook(getattr(site, agent)().turn("Add a search box"))
    wait_for(lambda: site.sql("select 1 from turn where prompt = 'Add a search box'"), site.logs)


def test_an_old_session_goes_on_where_it_was_left(shop):
    id = "11111111-1111-1111-1111-111111111111"
    session = shop.claude(id)
    session.last = json.loads(session.path.read_text().splitlines()[-1])["uuid"]
    shop.show(session.turn("Round half up", files=["tax.py"]))
    ((topic,),) = shop.sql("select distinct topic from turn where session = ?", id)
    assert "Round half up" in shop.out("show", topic, env=NO_WORKER)
    assert shop.sql("select number from turn where session = ? order by 1", id) == [(1,), (2,), (3,)]


def test_what_was_forgotten_stays_forgotten(shop):
    earlier = shop.claude()
    earlier.clock = time.time() - 3600
    earlier.turn("Add a footer. The staging password hint is zebra")
    note = shop.out("make", "--transcript", earlier.path)
    assert "Add a footer" in note and "zebra" not in note


def test_settings_of_every_level_hold(shop):
    listed = shop.json("config")
    keys = ("summarizer.attempts", "share.min_changed_files", "summarizer.daily_calls")
    found = [(listed["settings"][key]["level"], listed["settings"][key]["value"]) for key in keys]
    assert found == [("user", 1), ("project", 5), ("local", 77)] and listed["problems"] == []


def test_old_snapshots_are_audited_and_restored(shop):
    shop.write("CLAUDE.md", "Nothing.\n")
    for flags in ((), ("--snapshot", shop.machine.home / "snapshot.json")):
        assert "CLAUDE.md" in json.dumps(shop.json("audit", *flags)["problems"])
    shop.run("audit", "--restore", "CLAUDE.md")
    assert (shop.root / "CLAUDE.md").read_text() == "Run the linter before a commit.\n"


@pytest.mark.parametrize(
    ("name", "branch", "flag", "expected"),
    [
        ("site", "main", "--track-handover", ("Never edit the generated pages", "Submit the sitemap")),
        ("shop", "feature/export", "--per-branch", ("Keep the column order", "Quote the commas")),
    ],
)
def test_a_tracked_note_briefs_a_new_clone(shop, machine, name, branch, flag, expected):
    shop.git("clone", "-qb", branch, shop.machine.home / name, machine.home / "clone")
    brief = Project(machine, machine.home / "clone").on("--no-model", flag).brief()
    assert [words for words in expected if words not in brief] == []


def test_uninstall_takes_the_old_entries_out(shop):
    shop.run("uninstall")
    assert json.loads(shop.machine.hook_file("claude").read_text()) == {"theme": "dark"}


def test_its_turns_are_grouped_into_topics(shop):
    board = shop.json("board", env=NO_WORKER)["branches"]
    sessions = shop.sql("select count(distinct session) from turn")[0][0]
    topics = [topic for row in board for topic in row["topics"]]
    assert 2 < len(topics) < sessions and all(topic["title"] for topic in topics)
    assert shop.sql("select count(*) from turn where topic = ''") == [(0,)]


def test_a_migration_that_succeeds_leaves_no_copy_of_the_old_file(shop):
    shop.run("status", env=NO_WORKER)
    assert shop.sql("pragma user_version") == [(inbox.SCHEMA_VERSION,)]
    assert list(shop.state.glob("*.format-*")) == []


@format_1
def test_a_migration_that_fails_leaves_the_old_file_and_its_copy(shop):
    stored.sql(shop, "create table item_1 (in_the_way)")
    items = stored.sql(shop, "select * from item")
    shop.run("show", exit=1, env=NO_WORKER)
    assert shop.sql("pragma user_version") == [(1,)] and shop.sql("select * from item") == items
    assert (shop.state / "handover.db.format-1").stat().st_size
    shop.sql("drop table item_1")
    assert "Ask before deploying" in shop.out("show", env=NO_WORKER)


def test_a_migrated_table_has_its_columns_in_the_order_of_a_new_one(shop):
    shop.run("status", env=NO_WORKER)
    for table in tables.TABLES:
        columns = shop.sql("select name from pragma_table_info(?)", table._meta.table_name)
        assert columns == [(name,) for name in table._meta.sorted_field_names]


def missing(text, *expected):
    return [words for words in expected if words not in text]


def present(text, *unwanted):
    return [words for words in unwanted if words in text]


def assert_the_choices_hold(depot):
    listed = depot.json("rules", env=NO_WORKER)
    rules = json.dumps(listed["rules"])
    assert missing(rules, "Never delete a pallet", "Always round weights up", "in short sentences") == []
    assert present(json.dumps(listed), "log each move", "rename a bin", "ship on Sundays") == []
    rows = {row["branch"]: row for row in depot.json("board", env=NO_WORKER)["branches"]}
    titles = [topic["title"] for topic in rows["main"]["topics"] if topic["state"] != "done"]
    assert rows["fix/scales"]["status"] == "blocked" and present(str(titles), "Send the invoice") == []
    assert "Weigh twice" in depot.out("show", "--branch", "fix/scales", env=NO_WORKER)
    todos = dict(depot.sql("select text, state from item where kind = 'todo'"))
    assert [text for text, state in todos.items() if state == "open"] == ["Print the labels"]
    prompts = str(depot.sql("select prompt from turn"))
    assert missing(prompts, "barcode library", "floor plan", "Mark the exits", "Oil the forklift") == []
    assert present(depot.stored_bytes().decode(errors="replace"), "dentist", "Globex") == []


@format_3
def test_every_choice_holds(projects):
    projects["depot"].run("flush")
    assert_the_choices_hold(projects["depot"])


@format_3
def test_a_waiting_notice_is_shown_once(projects):
    depot = projects["depot"]
    session = depot.claude("eeeeeeee-eeee-eeee-eeee-eeeeeeeeeeee")
    assert "Never block the gate" in depot.queue(session) and depot.queue(session) == ""


@format_3
def test_a_linked_worktree_shares_the_project(projects):
    brief = projects["scales"].brief()
    assert missing(brief, "Calibrate the scales", "test weights are missing", "Never delete a pallet") == []


@format_3
def test_everywhere_goes_on_recording(projects):
    blog = projects["blog"]
    assert "Add comments" in blog.show(blog.claude().turn("Add comments"))
    assert missing(blog.out("search", "launch", env=NO_WORKER), "Write the launch post") == []


@format_3
def test_everywhere_leaves_out_what_it_left_out(projects):
    for excluded in (projects["diary"], projects["client"]):
        excluded.queue(excluded.claude().turn("Add the tax"))
        assert not excluded.json("status", env=NO_WORKER)["enabled"]


@format_3
def test_a_folder_with_no_git_keeps_its_work(projects):
    assert missing(projects["letters"].brief(), "Draft the cover letter", "Sign with the full name") == []


@format_3
def test_a_rebuild_that_was_left_halfway_is_finished(projects):
    assert missing(projects["attic"].show(), "Sort the boxes", "Label every box") == []


@format_3
def test_purge_gives_back_the_users_own_note(projects):
    projects["depot"].run("uninstall", "--purge")
    assert projects["depot"].note == "# My own notes\n\nThe key is under the mat.\n"


@format_3
def test_what_the_release_forgot_stays_so_when_an_agent_says_it(projects):
    depot = projects["depot"]
    assert "Sent it to [forgotten]" in depot.show(
        depot.claude().turn("Send it", "Sent it to Globex Partners.", files=["sent.txt"])
    )
    assert b"Globex" not in depot.stored_bytes()


@format_3
def test_more_can_be_forgotten(projects):
    depot = projects["depot"]
    depot.run("forget", "floor plan", env=NO_WORKER)
    assert present(depot.stored_bytes().decode(errors="replace"), "Globex", "floor plan") == []
    assert "Draw the [forgotten]" in depot.out("board", env=NO_WORKER) + depot.out("search", "Draw")


@format_3
def test_the_hooks_own_log_is_taken_into_the_one_log(projects):
    depot = projects["depot"]
    depot.run("flush", exit=None)
    assert "2026-12-29T23:12:03Z hook_spooled detail=Stop: database is locked" in depot.out(
        "logs", "-n", "999"
    )
    assert not (depot.state / "hooks.log").exists()
