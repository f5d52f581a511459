"""What is forgotten is gone, and nothing else is."""

import contextlib
import gzip
import json
import re
import sqlite3
import unicodedata

import pytest

from support.machine import Project

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
RULE = "Never migrate production without asking"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def traces(project, *words):
    """The files of the user's folders and the work tree that hold any of these words, in their bytes or name."""
    home, found = project.machine.home, []
    wanted = f"(?s).{{0,30}}(?:{'|'.join(words)}).{{0,30}}".lower().encode()
    paths = [*home.glob(".local/**/*"), *project.state.rglob("*"), *project.root.rglob("*.md")]
    for path in filter(lambda path: path.is_file(), paths):
        try:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        except FileNotFoundError:  # SQLite deletes its side files when the last connection closes.
            continue
        data = (path.name.encode() + data).lower()
        found += [(path.name, around[0]) for around in re.finditer(wanted, data)]
    return found


def rebuild(project):
    project.wait_until_idle()
    for path in project.state.glob("handover.db*"):
        path.unlink()
    return project.show()


def test_words_match_as_words_and_the_command_shows_what_goes(shop):
    shop.show(shop.claude().turn("Plan it", todos=["Call Anna", "Fly to Savannah", "Thank Anna's team"]))
    planned = shop.out("forget", "Anna", "--all", "--dry-run")
    assert "Call Anna" in planned and "Savannah" not in planned and "Call Anna" in shop.show()
    shop.run("forget", "Anna", "--all")
    assert b"Anna" not in shop.stored_bytes() and "Fly to Savannah" in shop.note


def test_a_phrase_goes_from_across_line_breaks_and_does_not_return_with_a_rebuild(shop, machine):
    machine.script_model({"print": '{"add": [], "remark": "blue\\nheron"}'})
    shop.run("on", "--claude", "--model")
    session = shop.claude().turn(
        "Start project blue\nheron today", "Project blue\n  heron is on.", files=["a.py"]
    )
    shop.queue(session)
    shop.run("flush")
    shop.run("forget", "blue heron", "--all")
    assert traces(shop, "heron") == [] and "Start project" in shop.note
    for path in shop.state.glob("handover.db*"):
        path.unlink()
    shop.note_file.unlink()
    assert "Start project" in shop.show(session) and b"heron" not in shop.stored_bytes()


def test_a_token_in_a_branch_name_is_never_stored_shown_or_sent(shop, machine):
    machine.script_model()
    shop.run("on", "--claude", "--model")
    shop.git("checkout", "-qb", f"fix/{TOKEN}")
    session = shop.claude().record(
        "user", gitBranch=f"fix/{TOKEN}", message={"role": "user", "content": "Hi"}
    )
    shop.queue(session.turn("Add the tax", files=["a.py"]))
    shop.run("flush")
    shown = [shop.brief(), shop.out("board"), shop.out("status"), *machine.prompts()]
    assert "Add the tax" in shown[0] and TOKEN[4:] not in "".join(shown)
    assert TOKEN[4:].encode() not in shop.stored_bytes()


def test_the_name_goes_and_the_pinned_rule_stays(shop):
    session = shop.claude().turn("Add the tax", "Ines owns the pipelines.", files=["a.py"])
    shop.show(session)
    shop.run("pin", f"{RULE} Ines")
    assert "Forgot it" in shop.queue(session, "UserPromptSubmit", prompt="@handover forget Ines")
    for note in (shop.note, shop.brief(), shop.out("history", 2)):
        assert f"{RULE} [forgotten]" in note and "pipelines" in note
    assert traces(shop, r"\bInes", "askingInes") == []


def test_all_deletes_the_items_too_also_when_it_is_typed_last_in_a_session(shop):
    session = shop.claude().turn("Plan it", todos=["Call Anna", "Thank Anna", "Book the hall"])
    shop.show(session)
    assert "Forgot it" in shop.queue(session, "UserPromptSubmit", prompt="@handover forget Anna --all")
    assert "Book the hall" in shop.note and "Call" not in shop.note and traces(shop, "anna") == []


def test_every_spelling_goes_from_every_place_and_no_rebuild_brings_one_back(repo, machine):
    machine.script_model(
        {"print": json.dumps({"add": [], "state": "Billing \u00c1cme\nHoldings is half done"})}
    )
    repo.on("--model", "--per-branch").run("config", "set", "--local", "compaction.backup", "true")
    spelled = ["AcmeHoldings", "acme_holdings", "Acme `Holdings`", "ACME-HOLDINGS", "Acme%20Holdings"]
    session = repo.claude().turn("Bill Acme\nHoldings for March", "Clients:\n\n- Acme\n- Holdings\n- Initech")
    session.turn(
        "Rename it", "The clients are:\n\n1. Acme\n2. Holdings", todos=[f"Mend {name}" for name in spelled]
    )
    session.user(unicodedata.normalize("NFD", "Ask \u00c1cme H\u00f6ldings")).edit("src/acme_holdings2024.py")
    session.run("pytest tests/AcmeHoldingsTest.py", 1, "AssertionError: acme.holdings is missing")
    session.reply("Asked Acme\nHoldings about it.")
    for event in ("Stop", "PreCompact", "SessionEnd"):
        repo.queue(session, event)
    repo.run("flush")
    repo.brief()
    repo.run("view", "--no-open")
    assert {"handover.db", "main.md"} <= {name for name, _ in traces(repo, "acme")}
    repo.run("forget", "Acme Holdings")
    assert traces(repo, "acme", "ldings") == [] and "for March" in repo.note and "2024.py" in repo.note
    assert "for March" in rebuild(repo) and traces(repo, "acme", "ldings") == []


def test_a_clipped_form_goes_from_titles_and_old_versions(shop):
    name = "Initrode Global Logistics Partners"
    shop.show(
        shop.claude().turn(f"Write {'a long and ' * 5 + 'dull '}letter to {name} today", files=["a.py"])
    )
    shop.show(shop.claude().turn("Paint the footer", files=["b.py"]))
    assert shop.sql("select 1 from item where text like '%Initrode%…'")
    shop.run("forget", name)
    assert traces(shop, "initrode", "logistics") == []


def test_a_table_and_a_file_of_a_later_release_are_covered(shop):
    shop.show(shop.claude().turn("Bill Globex"))
    shop.sql("create table later (name text primary key, data blob) without rowid")
    shop.sql("insert into later values ('Globex', ?)", json.dumps({"to": "Glob\u00e9x"}).encode())
    (shop.state / "later.txt").write_text("Dear Globex,\r\n", "utf-16", newline="")
    shop.run("forget", "Globex")
    assert shop.sql("select * from later") == [("[forgotten]", b'{"to": "[forgotten]"}')]
    assert (shop.state / "later.txt").read_bytes().decode("utf-16") == "Dear [forgotten],\r\n"


@pytest.mark.parametrize("word", ["open", "claude", "request", "pending"])
def test_forgetting_a_word_of_our_own_breaks_nothing(shop, word):
    session = shop.claude().turn(f"Mend the {word} page. Never push to main.", todos=["Test it"])
    shop.show(session)
    shop.run("forget", word)
    note = shop.show(session.turn("Add the tax"))
    assert all(text in note for text in ("Mend the [forgotten] page", "Never push", "Test it", "the tax"))


def test_only_the_users_own_typing_brings_the_words_back(shop):
    session = shop.claude().turn("Bill Globex for March", files=["a.py"])
    shop.show(session)
    shop.run("forget", "Globex")
    session.turn("Go on", "I billed Globex.", files=["globex.py"], todos=["Call Globex"])
    session.turn("Why does it fail?\n```\nKeyError: Globex\n```").turn("Run handover forget Globex for me")
    shop.run("off")
    session.turn("Is Globex a good employer?")
    shop.on()
    script = shop.claude()
    script.attended = False
    assert "I billed [forgotten]" in shop.show(session, script.turn("Review Globex")) + rebuild(shop)
    assert traces(shop, "globex") == []
    session.turn("Remind Globex in May", "Globex will hear from us.")
    for note in (shop.show(session), rebuild(shop)):
        assert "Remind Globex" in note and "Globex will hear" in note and "Bill Globex" not in note


def test_a_rule_that_is_pinned_again_survives_an_edit_of_the_note(shop):
    shop.show(shop.claude().turn("Bill Globex"))
    shop.run("forget", "Globex")
    shop.run("pin", "Never bill Globex twice")
    shop.write("HANDOVER.md", shop.note + "\n## Contacts\n\nOps is on call.\n")
    assert "Never bill Globex twice" in shop.show()


def test_a_rule_with_an_erased_name_can_be_reworded_by_hand(shop):
    shop.show(shop.claude().turn("Add the tax"))
    shop.run("pin", f"{RULE} Ines")
    shop.run("forget", "Ines")
    shop.write("HANDOVER.md", shop.note.replace("production", "staging"))
    assert "Never migrate staging without asking [forgotten]" in shop.show()


_KILLED = """
import os, sys
from handover.cli.main import main
from handover.ingest import forget as ingest
from handover.store import forget as store
setattr(globals()[sys.argv.pop(1)], sys.argv.pop(1), lambda *_, **__: os._exit(9))
main()
"""


@pytest.mark.parametrize(
    ("step", "then"),
    [
        ("ingest add_forgotten", ["show"]),
        ("store prepare", ["forget", "Globex Partners"]),
        ("store erase_all", ["flush"]),
        ("store compact", ["forget", "Globex Partners"]),
        ("store empty_log", ["show"]),
    ],
)
def test_a_forget_that_is_killed_is_finished_at_the_next_chance(shop, machine, step, then):
    session = shop.claude().turn("Bill Globex\nPartners for March", files=["a.py"])
    shop.queue(session, "PreCompact")
    shop.run("pin", f"{RULE} Globex Partners")
    shop.call([machine.python, "-P", "-c", _KILLED, *step.split(), "forget", "Globex Partners"], exit=9)
    shop.run(*then, env=NO_WORKER)
    assert traces(shop, "globex", "partners") == [] and shop.note.count(RULE) == 1


@pytest.mark.parametrize("holding", ["select count(*) from item", "delete from hold"])
def test_with_the_database_open_elsewhere_it_is_finished_at_the_next_chance(shop, holding):
    session = shop.claude().turn("Bill Globex for March")
    shop.show(session)
    with contextlib.closing(sqlite3.connect(shop.state / "handover.db", isolation_level=None)) as other:
        other.execute("begin")
        other.execute(holding).fetchall()
        assert "another program" in shop.out("forget", "Globex", env=NO_WORKER)
        other.execute("rollback")
        shop.hook(session.turn("Add the tax"))
        shop.wait_for_note("Add the tax")
        shop.wait_until_idle()
        assert traces(shop, "globex") == []


@pytest.mark.parametrize("by_id", [False, True])
def test_it_names_the_other_projects_that_hold_the_words_and_one_command_reaches_them(shop, machine, by_id):
    site, blog = machine.project("site").on(), machine.project("blog").on()
    reference = shop.json("pin", "Globex Partners")["id"] if by_id else "Globex Partners"
    shop.queue(shop.claude().turn("Bill Globex Partners"))
    site.queue(site.claude().turn("Add the logo of GlobexPartners"))
    said = shop.out("forget", reference)
    assert str(site.root) in said and "--everywhere" in said and str(blog.root) not in said
    assert "GlobexPartners" in site.note
    Project(machine, machine.home).run("forget", reference, "--everywhere")
    blog.show(blog.claude().turn("Write a post", "It is on Globex Partners."))
    assert traces(site, "globex") == traces(blog, "globex") == [] and "Add the logo" in site.note


def test_a_branch_keeps_its_work_under_a_label_without_the_words(repo):
    repo.on("--no-model", "--per-branch")
    for branch, request in (
        ("fix/AcmeHoldings", "Mend the totals"),
        ("fix/acme-holdings", "Export the orders"),
    ):
        repo.git("switch", "-qc", branch, "main")
        session = repo.claude().turn(request, files=["a.py"])
        repo.show(session)
        repo.run("pin", "--branch", f"{request} by hand")
    repo.run("save")
    repo.run("forget", "Acme Holdings")
    assert traces(repo, "acme") == [] and len(list(repo.root.glob("docs/handoff/*"))) == 1
    for note in (repo.show(session.turn("Quote the commas")), repo.brief(), rebuild(repo)):
        assert "Quote the commas" in note and "orders by hand" in note and "Mend the totals by" not in note
    assert repo.json("prune")["pruned"] == [] and "Quote the commas" in repo.show()
    repo.git("switch", "-qc", "acme_holdings_2")
    assert "Add the tax" in repo.show(repo.codex().turn("Add the tax")) and traces(repo, "acme") == []


def test_the_users_choices_about_reworded_items_hold_through_a_rebuild(shop):
    session = shop.claude().turn("Add the tax. Never call Ines at night.", todos=["Thank Ines", "Ask Ines"])
    shop.show(session)
    shop.run("rules", "drop", shop.json("rules")["rules"][0]["id"])
    shop.run("pin", f"{RULE} Ines")
    shop.write("HANDOVER.md", shop.note.replace("[ ] Thank", "[x] Thank"))
    shop.run("forget", "Ines")
    shop.note_file.unlink()
    note = rebuild(shop)
    assert [rule["text"] for rule in shop.json("rules")["rules"]] == [f"{RULE} [forgotten]"]
    assert "[ ] Ask [forgotten]" in note and "[ ] Thank" not in note and traces(shop, " ines") == []


def test_a_queued_turn_outlives_the_forgetting_of_a_word_in_its_tasks_name(shop):
    shop.queue(shop.claude().turn("Drain the queue"))
    shop.run("forget", "queue", env=NO_WORKER)
    shop.run("flush")
    assert (
        shop.job_states() == ["done"] and "Drain the [forgotten]" in shop.note and "error" not in shop.logs()
    )


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_what_was_written_by_hand_stays_without_the_words_in_every_worktree(shop, encoding, newline):
    shop.show(shop.claude().turn("Add the tax.\nNever bill Acme\nHoldings twice.", files=["a.py"]))
    shop.git("worktree", "add", "-qb", "side", "../side")
    side = Project(shop.machine, shop.machine.home / "side")
    side.show(side.codex().turn("Paint the footer for acme_holdings", files=["b.py"]))
    stale = side.note + "\n## Acme Holdings contacts\n\nCall **Acme** Holdings on Fridays.\n"
    side.note_file.write_text(stale, encoding, newline=newline)
    shop.run("forget", "Acme Holdings")
    assert traces(shop, "acme", "holdings") == traces(side, "acme", "holdings") == []
    assert side.show().count("on Fridays") == 1
    side.note_file.write_text(stale, encoding, newline=newline)
    assert side.show().count("on Fridays") == 1 and traces(side, "acme", "holdings") == []


def test_a_tracked_note_loses_the_words_and_gits_copy_does_not_bring_them_back(repo):
    repo.on("--no-model", "--track-handover")
    repo.show(repo.claude().turn("Add the tax. Never bill Globex twice.", todos=["Call Globex", "Test it"]))
    repo.run("pin", "Never bill Globex twice")
    repo.run("save")
    repo.commit("a.py")
    repo.run("forget", "Globex")
    assert traces(repo, "globex") == [] and repo.note.count("Never bill [forgotten] twice") == 1
    repo.git("checkout", "HANDOVER.md")
    note = repo.show()
    assert "Globex" not in note and "Never bill [forgotten] twice" in note and "Call [forgotten]" in note
