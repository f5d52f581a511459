"""Which work the next agent gets, however many sessions are about."""

import json
import os
import pty
import subprocess
import time

import pytest

from support.machine import section
from support.presence import Alive
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
TAX, EXPORT = "Add the sales tax", "Mend the CSV export"
# Stands in for a client: it prints where and how it was started.
CLIENT = """#!/usr/bin/env python3
import json, os, sys
ticket = {name: value for name, value in os.environ.items() if name == "HANDOVER_LAUNCH"}
if "--help" not in sys.argv:
    print(json.dumps({"folder": os.getcwd(), "arguments": sys.argv[1:], "env": ticket}))
"""


@pytest.fixture(autouse=True)
def clients(machine):
    for name in ("claude", "codex"):
        (machine.bin / name).write_text(CLIENT)
        (machine.bin / name).chmod(0o755)


def cut(project, request, agent="claude"):
    session = getattr(project, agent)().user(request).edit(f"{request.split()[-1]}.py").limit()
    project.queue(session, "StopFailure")
    return session


def phases(project):
    rows = project.json("board", env=NO_WORKER)["branches"]
    return {topic["title"]: topic["phase"] for row in rows for topic in row["topics"]}


def id_of(project, title):
    rows = project.json("board", env=NO_WORKER)["branches"]
    return next(topic["id"] for row in rows for topic in row["topics"] if topic["title"] == title)


def told(project, session, prompt):
    printed = project.queue(session, "UserPromptSubmit", prompt=prompt)
    return json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def title_in(text):
    return [line[2:] for line in text.split("\n") if line.startswith("# ")][-1]


def go_on(project, session=None):
    """Open a session and say "continue". Returns it, with the title of the work that it was last given."""
    session = session or project.codex()
    text = project.brief(session) + "\n" + told(project, session, "continue")
    return session.user("continue"), title_in(text)


def switch(project, *arguments):
    return json.loads(project.out("switch", *arguments, env=NO_WORKER))


def started(project, launch):
    session = project.codex()
    printed = project.hook(session, "SessionStart", NO_WORKER | launch["env"], source="startup")
    return session, json.loads(printed)["hookSpecificOutput"]["additionalContext"]


@scene
def two_cut(shop):
    cut(shop, TAX)
    cut(shop, EXPORT)


def test_two_handovers_before_either_agent_has_started_keep_their_own_tasks(shop, two_cut):
    launches = {title: switch(shop, "codex", "--topic", id_of(shop, title)) for title in (TAX, EXPORT)}
    for title, launch in launches.items():
        session, brief = started(shop, launch)
        assert title_in(brief) == title
        shop.queue(session.turn(launch["arguments"][-1], f"Finished: {title}"))
    assert all(f"Finished: {title}" in shop.out("show", id_of(shop, title)) for title in launches)
    assert len(phases(shop)) == 2


def test_a_client_that_lost_its_ticket_gets_its_task_with_the_first_prompt(shop, two_cut):
    prompt, session = switch(shop, "codex", "--topic", id_of(shop, TAX))["arguments"][-1], shop.codex()
    assert title_in(shop.brief(session) + told(shop, session, prompt)) == TAX
    shop.show(session.turn(prompt, "Finished."))
    assert phases(shop) == {TAX: "finished", EXPORT: "cut"}


def test_a_ticket_serves_one_session(shop, two_cut):
    launch = switch(shop, "codex", "--topic", id_of(shop, TAX))
    assert [title_in(started(shop, launch)[1]) for _ in range(2)] == [TAX, EXPORT]


@pytest.mark.parametrize("order", [(TAX, EXPORT), (EXPORT, TAX)])
def test_finishing_one_of_two_cut_topics_leaves_the_other_leading(shop, order):
    sessions = {title: cut(shop, title) for title in order}
    shop.queue(sessions[TAX].turn("continue", files=["tax.py"]))
    assert id_of(shop, EXPORT) in switch(shop, "codex")["arguments"][-1]
    assert go_on(shop)[1] == EXPORT


@pytest.mark.parametrize("command", [["switch", "codex"], ["done"], ["save", "A title"]])
def test_of_several_cut_a_script_gets_the_list(shop, two_cut, command):
    listed = shop.run(*command, exit=2, env=NO_WORKER).stderr
    assert all(title in listed and id_of(shop, title) in listed for title in (TAX, EXPORT))


def test_of_several_cut_a_brief_says_to_ask(shop, two_cut):
    brief = shop.brief()
    assert title_in(brief) == EXPORT and TAX in section(brief, "Other work")
    assert "which one is meant, ask" in brief


def test_a_terminal_asks_which_over_all_worktrees(shop):
    shop.git("worktree", "add", "-qb", "feat", "../other")
    other = shop.at(shop.machine.home / "other")
    cut(other, TAX), cut(shop, EXPORT)
    ours, theirs = pty.openpty()
    os.write(ours, b"2\n")
    asking = shop.begin("switch", "codex", stdin=theirs, stderr=theirs, env=NO_WORKER)
    launch = json.loads(asking.communicate(timeout=60)[0].decode().strip())
    assert TAX in os.read(ours, 9999).decode()
    assert launch["folder"] == str(other.root) and id_of(shop, TAX) in launch["arguments"][-1]


def test_once_a_session_has_taken_one_the_next_gets_another(shop, two_cut):
    first, second, third = shop.codex(), shop.codex(), shop.codex()
    for session in (first, second, third):
        assert title_in(shop.brief(session)) == EXPORT
    assert told(shop, first, "continue") == ""
    assert title_in(told(shop, second, "continue")) == TAX
    assert "Do not go on with it here" in told(shop, third, "continue")


@pytest.mark.parametrize("where", ["new session", "same session", "fork"])
def test_a_side_question_does_not_displace_the_cut_turn(shop, where):
    session = cut(shop, TAX)
    if where == "new session":
        session = shop.claude()
    elif where == "fork":
        parent, session = session, shop.claude()
        session.path.write_text(parent.path.read_text().replace(parent.id, session.id))
        session.last = parent.last
    shop.show(session.user("How do I list open ports?").run("lsof -i").reply("With `lsof -i`."))
    brief = shop.brief()
    assert title_in(brief) == TAX and "hit its usage limit" in brief
    assert f"> {TAX}" in section(brief, "The turn that was cut off")
    assert "open ports" not in section(brief, "The turn that was cut off")
    assert id_of(shop, TAX) in switch(shop, "codex")["arguments"][-1]


def test_continue_after_a_question_in_a_new_session_means_the_cut_work(shop):
    cut(shop, TAX)
    shop.brief(session := shop.codex())
    shop.queue(session.turn("How do I list open ports?", "With `lsof -i`."))
    told(shop, session, "continue")
    shop.show(session.turn("continue", "The tax is in.", ["tax.py"]))
    assert "The tax is in" in shop.out("show", id_of(shop, TAX)) and phases(shop)[TAX] == "finished"


def test_a_request_that_meets_the_same_limit_is_added_to_the_cut_one(shop):
    session = cut(shop, TAX)
    shop.queue(session.user("And round it to whole cents").limit(), "StopFailure")
    turn = section(shop.brief(), "The turn that was cut off")
    assert TAX in turn and "round it to whole cents" in turn


@pytest.mark.parametrize("request_text", ["Can you rename the cart instead?", "Rename the cart"])
def test_other_work_in_the_cut_session_takes_the_cut_turns_place(shop, request_text):
    shop.show(cut(shop, TAX).turn(request_text, "Renamed.", ["cart.py"]))
    assert phases(shop) == {TAX: "finished"}


def test_cut_work_stops_leading_once_other_work_is_begun_and_stays_in_the_list(shop):
    cut(shop, TAX)
    shop.queue(shop.codex().turn(EXPORT, files=["export.py"], todos=["Quote the commas"]))
    brief = shop.brief()
    assert title_in(brief) == EXPORT and f"cut off by a usage limit: {TAX}" in brief


def test_work_that_was_begun_before_the_cut_does_not_displace_it(shop):
    other = shop.codex().user(EXPORT).edit("export.py")
    cut(shop, TAX)
    shop.queue(other.reply("Done."))
    assert title_in(shop.brief()) == TAX


def test_a_cut_request_that_is_typed_again_is_one_topic(shop):
    cut(shop, TAX)
    shop.show(shop.codex().turn(f"{TAX.lower()}.", "It is in."))
    assert phases(shop) == {TAX: "finished"}


def test_a_session_can_be_told_which_by_the_id(shop, two_cut):
    prompt = f"continue {id_of(shop, TAX)}"
    shop.brief(session := shop.codex())
    assert title_in(told(shop, session, prompt)) == TAX
    shop.show(session.turn(prompt, "It is in."))
    assert phases(shop) == {TAX: "finished", EXPORT: "cut"}


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_session_in_a_turn_is_at_work_until_its_client_dies(shop, machine, agent):
    shop.brief(session := getattr(shop, agent)())
    client = Alive(machine, session.user(TAX).edit("tax.py"))
    brief = shop.brief()
    assert (
        "The turn that was cut off" not in brief
        and "at work now" in brief
        and phases(shop) == {TAX: "at work"}
    )
    assert "is at work on the topic" in shop.run("switch", "codex", exit=1, env=NO_WORKER).stderr
    assert shop.json("show")["topic"]["state"] == "cut" and "**At work.**" in shop.note
    client.kill()
    assert "ended in the middle of its work" in shop.brief() and phases(shop) == {TAX: "cut"}


def test_a_killed_turn_stays_cut_when_its_session_is_opened_again(shop, machine):
    shop.brief(session := shop.codex())
    session.user(TAX).edit("tax.py")
    Alive(machine, session)
    shop.brief(session, "resume")
    assert phases(shop) == {TAX: "cut"}


def test_a_stopped_turn_is_not_continued_unasked(shop):
    shop.queue(shop.claude().user("Tidy the history").say("I will force-push.").interrupt(), "Interrupt")
    launch = switch(shop, "codex")
    assert launch["arguments"] == [] and phases(shop) == {"Tidy the history": "stopped"}
    assert "Do not go on with that turn unless the user asks" in started(shop, launch)[1]


def test_answered_work_is_open_while_its_changes_are_uncommitted(shop):
    shop.write("tax.py")
    shop.queue(shop.claude().turn(TAX, files=["tax.py"]))
    assert phases(shop) == {TAX: "open"}
    shop.commit("tax.py")
    assert phases(shop) == {TAX: "finished"}


@pytest.mark.parametrize(("command", "phase"), [("done", "done"), ("save Tax, with rounding", "finished")])
def test_a_command_that_is_typed_in_a_session_is_about_its_own_topic(shop, command, phase):
    first = shop.claude().turn(TAX, files=["tax.py"])
    shop.show(first, shop.claude().turn(EXPORT, files=["export.py"]))
    shop.queue(first, "UserPromptSubmit", prompt=f"@handover {command}")
    assert phases(shop) == {TAX if command == "done" else "Tax, with rounding": phase, EXPORT: "finished"}


def test_a_command_that_an_agent_runs_is_about_its_own_topic(shop):
    first = shop.claude().turn(TAX, files=["tax.py"])
    shop.show(first, shop.claude().turn(EXPORT, files=["export.py"]))
    shop.run("done", env={"CLAUDE_CODE_SESSION_ID": first.id})
    assert phases(shop) == {TAX: "done", EXPORT: "finished"}


@pytest.mark.parametrize(("first", "second"), [(86400, 0), (0, -86400)])
def test_a_wrong_clock_decides_nothing(shop, first, second):
    for request, off in ((TAX, first), (EXPORT, second)):
        session = shop.claude()
        session.clock = time.time() + off
        shop.queue(session.turn(request, todos=["Write the docs"]))
    assert title_in(shop.brief()) == EXPORT


def test_switch_finds_a_topic_from_any_folder_and_starts_in_its_worktree(shop, machine):
    shop.git("worktree", "add", "-qb", "feat", "../other")
    cut(other := shop.at(machine.home / "other"), TAX)
    for folder in (shop, shop.at(machine.home)):
        assert switch(folder, "codex", "--topic", id_of(shop, TAX))["folder"] == str(other.root)


def test_switch_does_not_resume_a_session_that_is_open_in_another_terminal(shop, machine):
    session = cut(shop, TAX)
    assert session.id in switch(shop, "claude")["arguments"]
    Alive(machine, session, "idle")
    assert session.id not in switch(shop, "claude")["arguments"]


def test_of_two_switches_at_once_one_gets_the_cut_work(shop, machine):
    cut(shop, TAX)
    (machine.bin / "codex").write_text('#!/bin/sh\n[ "$1" = --help ] || { echo started; read line; }\n')
    first = shop.begin("switch", "codex", env=NO_WORKER, stderr=subprocess.DEVNULL)
    assert first.stdout.readline() == b"started\n"
    assert "is at work on the topic" in shop.run("switch", "codex", exit=1, env=NO_WORKER).stderr
    first.communicate(b"\n")
    assert phases(shop) == {TAX: "cut"}


@pytest.mark.parametrize(
    ("command", "news"),
    [
        (["pin", "Squash every merge"], 'New rule, in the user\'s words: "Squash every merge"'),
        (["pin", "--user", "Answer in German"], "Answer in German"),
        (["block", "The keys have not come"], "blocked: The keys have not come"),
        (["rules", "drop", "TABS"], 'No longer holds: "Never use tabs'),
    ],
)
def test_an_open_session_hears_once_of_a_rule_that_is_added_or_ended(shop, command, news):
    shop.brief(session := shop.claude())
    shop.show(session.turn(f"{TAX}. Never use tabs.", files=["tax.py"]))
    assert told(shop, session, "Now the receipt") == ""
    tabs = shop.json("rules")["rules"][0]["id"]
    shop.run(*(word.replace("TABS", tabs) for word in command), env=NO_WORKER)
    assert news in told(shop, session, "Now the refunds") and told(shop, session, "Now the docs") == ""


def test_a_rule_that_is_typed_on_another_branch_reaches_an_open_session(shop, machine):
    shop.git("worktree", "add", "-qb", "feat", "../other")
    other = shop.at(machine.home / "other")
    shop.brief(session := shop.claude())
    shop.show(session.turn(TAX, files=["tax.py"]))
    told(shop, session, "Now the receipt")
    other.queue(other.codex().turn(f"{EXPORT}. Never use tabs."))
    assert "Never use tabs" in told(shop, session, "Now the refunds")


def test_the_ignore_lines_that_on_wrote_are_no_work_of_a_turn(repo):
    session = repo.claude().user("Add the tax")
    repo.on()
    repo.write("tax.py")
    note = repo.show(session.run("python generate.py").limit())
    assert "`tax.py`" in note and ".gitignore" not in note
