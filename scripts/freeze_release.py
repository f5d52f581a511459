"""Store what a release writes in tests/released/format-N, where the tests hold later code to it.

Run it with a Python that has the release installed. The release runs on a throwaway machine.
"""

import contextlib
import json
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from handover.host import folders
from handover.store import inbox
from released import stored
from support.machine import Project

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}

# The summarizer's answer, from a program that is at the same path on every machine.
SUMMARIZER = r"""
test -e "$HOME/broken" && exit 1
turn=$(sed -n 's/^\[turn \([0-9]*\)\]$/\1/p' | tail -n 1)
echo '{"add": [{"kind": "decision", "text": "Store rates in a table, because they change by region", "turn": '$turn'}]}'
"""


def session_id(digit):
    return "-".join(str(digit) * length for length in (8, 4, 4, 4, 12))


def finish(project, session, exit=0):
    project.queue(session)
    project.run("flush", exit=exit)


def add_tax(shop):
    """Done jobs, with a model's decision, a withdrawn rule, a compaction, and a snapshot."""
    session = shop.claude(session_id(1))
    session.turn(
        "Add sales tax to the cart. Never push to main. Always use tabs. Don't change the price format.",
        "The tax is in, and one test fails.",
        files=["cart.py", "tax.py"],
        failing="pytest tests/test_tax.py",
        todos=["x Add the rates", "Fix the rounding", "Write the docs"],
    )
    finish(shop, session)
    shop.queue(session, "PreCompact")
    session.compact("The user wants sales tax in the cart. Never push to main.")
    finish(
        shop, session.turn("Forget the rule about tabs. Show the tax on the receipt.", files=["receipt.py"])
    )
    shop.queue(session, "SessionEnd")
    finish(shop, shop.codex(session_id(2)).turn("continue", "The receipt shows it.", files=["receipt.py"]))


def work_on_branches(shop):
    shop.git("switch", "-qc", "feature/export")
    session = shop.codex(session_id(3))
    finish(shop, session.turn("Export the orders as CSV", files=["export.py"], todos=["Quote the commas"]))
    shop.commit("export.py")
    shop.run("pin", "--branch", "Keep the column order")
    shop.run("save", "--issue", 7, "--pr", 12)
    shop.run("block", "The finance team has not sent a sample")
    shop.git("add", "-A")
    shop.git("commit", "-qm", "Add the note")
    shop.git("switch", "-qc", "spike", "main")
    finish(shop, shop.claude(session_id(4)).turn("Try a faster template engine", files=["views.py"]))
    shop.git("clean", "-qfd", "docs")
    shop.git("switch", "-q", "main")


def edit_by_hand(shop):
    shop.run("pin", "Amounts are whole cents")
    shop.run("pin", "The staging password hint is zebra")
    shop.run("forget", "The staging password hint is zebra")
    note = shop.note.replace("## Rules\n", "## Rules\n- Ask before deploying.\n")
    shop.write("HANDOVER.md", note + "\n## Contacts\n\nOps is on call on Fridays.\n")
    shop.show()


def fail_and_leave_pending(shop):
    """A failed job on unrelated work, then a turn that a limit cut and no worker has read."""
    (broken := shop.machine.home / "broken").touch()
    finish(shop, shop.claude(session_id(5)).turn("Fix the typo on the login page", files=["login.html"]), 1)
    broken.unlink()
    session = shop.claude(session_id(6)).user("Move the images to the new bucket").edit("images.py")
    shop.wait_until_idle()
    shop.queue(session.limit(), "StopFailure")


def track_the_note(site):
    site.on("--no-model", "--track-handover")
    session = site.claude(session_id(7))
    finish(site, session.turn("Add a sitemap. Never edit the generated pages.", todos=["Submit the sitemap"]))
    site.commit("sitemap.xml")
    site.wait_until_idle()


def settle_rules(depot):
    """One rule dropped, one candidate kept and one dropped, and a personal rule."""
    session = depot.claude(session_id("a"))
    depot.queue(session, "SessionStart", source="startup")
    steps = "1. Count the shelves\n2. Always round weights up\n3. Never ship on Sundays"
    session.turn("Add a stock count. Never delete a pallet. Always log each move. Never rename a bin.")
    todos = ["Count the returns", "Print the labels", "Order the scanners"]
    finish(depot, session.turn(f"Go on like this:\n{steps}", files=["stock.py"], todos=todos))
    listed = depot.json("rules")
    ids = {item["text"].rstrip("."): item["id"] for item in (*listed["rules"], *listed["candidates"])}
    depot.run("rules", "drop", ids["Always log each move"])
    depot.run("rules", "keep", ids["Always round weights up"])
    depot.run("rules", "drop", ids["Never ship on Sundays"])
    depot.run("pin", "--user", "Answer in short sentences")


def tick_and_delete(depot):
    lines = depot.note.replace("[ ] Count the returns", "[x] Count the returns").splitlines(keepends=True)
    deleted = ('- "Never rename a bin', "- [ ] Order the scanners")
    depot.write("HANDOVER.md", "".join(line for line in lines if not line.startswith(deleted)))
    depot.show()


def forget_a_name(depot):
    session = depot.claude(session_id("b")).turn("Send the invoice to Globex Partners", files=["invoice.py"])
    finish(depot, session)
    depot.queue(session, "PreCompact")
    depot.queue(session, "SessionEnd")
    depot.run("flush")
    depot.run("forget", "Globex Partners")
    depot.run("done")


def work_in_a_worktree(depot):
    depot.git("worktree", "add", "-qb", "fix/scales", "../scales")
    scales = Project(depot.machine, depot.machine.home / "scales")
    session = scales.codex(session_id("c")).user("Calibrate the scales").edit("scales.py")
    finish(scales, session.quota(40, 1_900_000_000).reply("They are calibrated."))
    scales.run("pin", "--branch", "Weigh twice")
    scales.run("block", "The test weights are missing")


def switch_off_for_a_turn(depot):
    """Returns when the turn began and ended."""
    session = depot.claude(session_id("d"))
    finish(depot, session.turn("Draw the floor plan", files=["plan.svg"]))
    depot.run("off")
    began = time.time()
    depot.queue(session.turn("Look up my dentist appointment"))
    ended = time.time()
    depot.run("on", "--claude", "--codex")
    finish(depot, session.turn("Mark the exits on the plan", files=["plan.svg"]))
    return [began, ended]


def leave_a_notice_and_a_spooled_job(depot):
    session = depot.claude(session_id("e"))
    inbox.begin_run(folders.locate(depot.root), "claude-1")  # As a `run` that is killed leaves it.
    depot.hook(session, "SessionStart", {**NO_WORKER, "HANDOVER_RUN": "claude-1"}, source="startup")
    finish(depot, session.turn("Sweep the yard. Never block the gate."))
    depot.queue(depot.claude(session_id("d")), "UserPromptSubmit", prompt="And the stairs?")
    depot.run("view", "--no-open")
    depot.wait_until_idle()
    with contextlib.closing(sqlite3.connect(stored.state_of(depot) / "handover.db")) as busy:
        busy.execute("begin immediate")
        depot.queue(depot.codex(session_id("f")).turn("Oil the forklift", files=["forklift.py"]))


def make_every_choice(depot):
    depot.write("HANDOVER.md", "# My own notes\n\nThe key is under the mat.\n")
    yesterday = depot.claude(session_id(8))
    yesterday.clock = time.time() - 86400
    yesterday.turn("Replace the barcode library", files=["barcode.py"])
    depot.on("--no-model", "--monitor", "--quota")
    depot.run("config", "set", "--local", "compaction.backup", "true")
    depot.run("import")
    for step in (settle_rules, tick_and_delete, forget_a_name, work_in_a_worktree):
        step(depot)
    return switch_off_for_a_turn(depot)


def use_a_folder_with_no_git(machine):
    """It comes from another tool, and its database was destroyed once."""
    letters = machine.project("letters", git=False)
    letters.write(".pbhandover/config.json", "{}")
    letters.write("docs/handoff/HANDOFF.md", "# Handoff\n\n## Next steps\n- Buy stamps\n")
    letters.run("migrate")
    letters.on()
    finish(letters, letters.claude(session_id(9)).turn("Draft the cover letter", files=["cover.txt"]))
    letters.run("pin", "Sign with the full name")
    letters.wait_until_idle()
    (stored.state_of(letters) / "handover.db").write_text("Not a database.\n" * 10)
    letters.run("doctor", "--fix", exit=None)
    letters.wait_until_idle()


def leave_a_rebuild_halfway(machine):
    attic = machine.project("attic").on()
    finish(attic, attic.claude(session_id("j")).turn("Sort the boxes", files=["boxes.txt"]))
    attic.run("pin", "Label every box")
    attic.wait_until_idle()
    (stored.state_of(attic) / "handover.db").unlink()
    attic.run("jobs", env=NO_WORKER)
    (stored.state_of(attic) / "wake-at").write_text("0")  # As a worker that is killed leaves it.


def record_everywhere(machine):
    """`blog` is taken, `diary` is excluded with `off`, and `client` by the setting too."""
    home = Project(machine, machine.home)
    blog, diary, client = map(machine.project, ("blog", "diary", "client"))
    home.run("config", "set", "--user", "everywhere.exclude", '["~/client"]')
    home.run("on", "--everywhere", "--claude", "--codex", env=NO_WORKER)
    home.run("hook-install", "sessionend")
    diary.run("off")
    client.run("off")
    client.queue(client.claude(session_id("g")).turn("Read the contract"))
    finish(blog, blog.claude(session_id("h")).turn("Write the launch post", files=["launch.md"]))
    above = home.claude(session_id("i")).turn("Add a feed to the blog", files=["blog/feed.xml"])
    home.queue(above)
    blog.wait_until_idle()
    blog.run("flush")
    home.queue(above, "UserPromptSubmit", prompt="Go on")
    home.queue(home.claude(session_id("k")).turn("What time is it in Lima?"), "SessionEnd")
    blog.wait_until_idle()


def use(machine):
    command = json.dumps(["/bin/sh", "-c", SUMMARIZER])
    machine.configure(f"[summarizer]\ncommand = {command}\nattempts = 1\n")
    machine.hook_file("claude").parent.mkdir()
    machine.hook_file("claude").write_text('{"theme": "dark"}\n')
    shop, site = machine.project("shop"), machine.project("site")
    shop.write(".claude/skills/release/SKILL.md", "Tag, then publish.\n")
    shop.commit("CLAUDE.md", "Run the linter before a commit.\n")
    shop.on("--model", "--per-branch")
    shop.run("config", "set", "--local", "summarizer.daily_calls", 77)
    shop.run("config", "set", "--project", "share.min_changed_files", 5)
    shop.commit("README.md")
    shop.run("snapshot", "-o", machine.home / "snapshot.json")
    track_the_note(site)
    record_everywhere(machine)
    depot = machine.project("depot")
    off_period = make_every_choice(depot)
    use_a_folder_with_no_git(machine)
    for step in (add_tax, work_on_branches, edit_by_hand):
        step(shop)
    shop.run("view", "--all", "--no-open", env=NO_WORKER)
    leave_a_notice_and_a_spooled_job(depot)
    leave_a_rebuild_halfway(machine)
    fail_and_leave_pending(shop)
    return shop, off_period


def main():
    began = time.time()
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(stored.machine_in(folder)) as machine:
        shop, off_period = use(machine)
        ((format,),) = stored.sql(shop, "pragma user_version")
        target = stored.FOLDER / f"format-{format}"
        target.mkdir(exist_ok=True)
        stored.store(machine, target, began, off_period)


if __name__ == "__main__":
    main()
