"""The request arrives whole: with what it points at, and without what was asked aside or taken back."""

import json
import random
import uuid
from pathlib import Path

import pytest

from handover.agents import transcript
from support import CHECKOUT
from support.machine import section

SAMPLES = CHECKOUT / "tests/samples"
SPEC = "\n".join(
    f"{n}. The export of invoice kind {n} has a column for the net amount, one for the tax and one for the "
    "date, in that order, with two decimals each."
    for n in range(1, 41)
)
CUT = "The turn that was cut off"
QUIET = {"HANDOVER_NO_WORKER": "1"}


def pasted(text):
    return f'\n\n<pasted_content id="dbd4">\n{text}\n</pasted_content id="dbd4">\n\n'


def replayed(project, name, until=None):
    """A session with the records that a real client wrote, up to the first that has a text."""
    agent = name.partition("/")[0]
    session = getattr(project, agent)()
    lines = (SAMPLES / f"{name}.jsonl").read_text("utf-8").splitlines(keepends=True)
    end = next(index for index, line in enumerate(lines) if until in line) if until else None
    session.path.write_text("".join(lines[:end]).replace("/srv/shop", str(project.root)), "utf-8")
    return session


def rules(project):
    return project.out("rules", env=QUIET)


def full(project, *arguments):
    return project.out("show", *arguments, "--full", env=QUIET)


def topic(project):
    return project.json("show", env=QUIET)["topic"]


def queue(session, operation, text):
    return session.write({"type": "queue-operation", "operation": operation, "content": text})


@pytest.fixture(params=["claude", "codex"])
def session(request, shop):
    return getattr(shop, request.param)()


def test_all_forty_requirements_reach_the_next_agent(shop):
    shop.queue(shop.claude().user(f"Build this:{pasted(SPEC)}Thanks.").limit(), "StopFailure")
    brief = shop.brief(shop.codex())
    assert all(f"> {line}\n" in brief for line in SPEC.split("\n"))
    assert "pasted_content" not in brief and b"pasted_content" not in shop.stored_bytes()


def test_a_shortened_request_says_so_and_names_the_command_that_prints_it(shop, session):
    request = f"Build this:\n{SPEC}\n{SPEC.upper()}"
    note = shop.show(session.user(request).limit())
    id = topic(shop)["id"]
    assert f"shortened from {len(request):,} characters; `handover show {id} --full` prints all of it" in note
    assert request in full(shop, id)


def test_earlier_requests_and_words_added_during_a_turn_are_kept_whole_and_redacted(shop):
    first, second = (f"Do part {n}.\n{SPEC}\nVariant {n}.\n{SPEC}" for n in "AB")
    longest = (
        "Port these:\n" + "".join(f"def f{n}(x): return x + {n}\n" for n in range(7000)) + "All of them."
    )
    session = (
        shop.claude().turn("Start the export").turn(first).turn(second).user("Now the rest").say("Looking.")
    )
    queue(session, "enqueue", f"{longest} Use the key AKIAIOSFODNN7REALKEY").limit()
    note = shop.show(session)
    printed = full(shop)
    assert len(longest) > 200_000 and all(text in printed for text in (first, second, longest))
    assert "AKIAIOSFODNN7REALKEY" not in printed and "Long ones are shortened; `handover show" in note


def test_a_long_log_keeps_its_ends_in_the_brief_and_all_its_lines_in_full(shop):
    log = "\n".join(f"2026-03-01 10:00:00 INFO worker handled job {n} in good time" for n in range(900))
    shop.queue(shop.claude().user(f"Why does it die?{pasted(log + chr(10) + 'FATAL out of memory')}").limit())
    brief = shop.brief()
    assert "job 0 in" in brief and "FATAL out of memory" in brief and "lines of log" in brief
    assert log in full(shop)


def test_the_turn_of_a_nine_megabyte_prompt_is_kept_and_the_gap_is_named(shop, session):
    session.user("Import these rows:\n" + 'row, "né", 3\n' * 700_000 + "Skip the empty ones.")
    shop.queue(session.edit("importer.py").say("The parser is written.").limit())
    brief, printed = shop.brief(), full(shop)
    assert "Import these rows" in brief and "importer.py" in brief and "The parser is written." in brief
    assert "too long to store, so about 8,8" in brief
    assert printed.rstrip().endswith("Skip the empty ones.") and "characters skipped …]" in printed


def test_a_private_passage_that_begins_in_the_skipped_middle_stays_private(shop):
    filler = "some words here\n" * 300_000
    shop.show(shop.claude().user(f"Import these:\n{filler}<private>{filler}Zanzibar</private>").limit())
    assert b"Zanzibar" not in shop.stored_bytes() and "Import these" in full(shop)


@pytest.mark.parametrize("seed", range(4))
def test_a_long_line_keeps_its_shape_and_the_ends_of_its_strings(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices(['"', "\\", "\n", "é", "😀", "ab ", "\\n", "x" * 9], k=1000)) * 1200
    line = json.dumps({"a": [text, 1], "b": 'c"'}, ensure_ascii=bool(seed % 2)).encode()
    size = chance.randrange(50_000, 900_000)
    record = json.loads(transcript.abridged((line[n : n + size] for n in range(0, len(line), size)), 1 << 23))
    kept = record["a"][0]
    assert (record["b"], kept[:50_000], kept[-50_000:]) == ('c"', text[:50_000], text[-50_000:])
    assert "characters skipped" in kept


@pytest.mark.parametrize(
    ("sample", "until", "expected"),
    [
        ("claude/references", '"R1."', ["[Image #1] is the picture `~/shot.png`"]),
        ("claude/references", '"R2."', ["@~/shot.png", "> Issue seven body"]),
        (
            "claude/references",
            '"R4."',
            ["The text behind `/ship`:", "> Ship ticket ABC-1. Always run the linter"],
        ),
        ("claude/references", '"R5."', ["`/tidy` (`~/.claude/skills/tidy`)", "> Tidy the imports."]),
        ("claude/references", '"R6."', ["> Ticket 7: totals are wrong."]),
        (
            "claude/references",
            '"R7."',
            ["> sort that out", "had run `echo FAILED test_x;", "> FAILED test_x\n> boom"],
        ),
        ("claude/asides-background", '"R1."', ["> [Image #1] and like this", "the picture `~/shot.png`"]),
        (
            "codex/rollout-references",
            '"R4."',
            ["`$tidy` (`~/.codex/skills/tidy/SKILL.md`)", "> Tidy the imports."],
        ),
        ("codex/rollout-references", '"R5."', ["> sort that out", "had run `echo FAILED", "> FAILED test_x"]),
        ("codex/rollout-picture-limit-review", '"R1."', ["the picture `/tmp/codex-clipboard-"]),
    ],
)
def test_what_a_request_points_at_comes_along(shop, sample, until, expected):
    shop.queue(replayed(shop, sample, until).limit())
    cut = section(shop.brief(), CUT)
    assert [text for text in expected if text not in cut] == []


@pytest.mark.parametrize("sample", ["claude/references", "codex/rollout-references"])
def test_the_text_behind_a_command_gives_no_rule(shop, sample):
    shop.show(replayed(shop, sample))
    said = json.dumps(shop.json("rules", env=QUIET))
    assert not any(words in said for words in ("linter", "tabs", "round up"))


@pytest.mark.parametrize("sample", ["claude/references", "codex/rollout-picture-limit-review"])
def test_a_picture_whose_file_is_gone_is_written_out_again(shop, sample):
    shop.show(replayed(shop, sample, '"R1."').limit())
    (request,) = shop.json("show", "--full")["requests"]
    assert Path(request["references"][0]["context"]).read_bytes().startswith(b"\x89PNG")


def test_a_selection_in_the_editor_comes_along(shop, session):
    code, path = "total = net * 1.2  # Never round here", shop.root / "cart.py"
    if session.agent == "claude":
        selected = f"<ide_selection>The user selected the lines 3 to 3 from {path}:\n{code}\n\n"
        selected += "This may or may not be related to the current task.</ide_selection>"
        session.user([{"type": "text", "text": selected}, {"type": "text", "text": "Simplify this"}])
    else:
        context = (
            f"## Active file: cart.py\n\n## Active selection of the file:\n{code}\n## Open tabs:\n- a.py"
        )
        session.user(f"# Context from my IDE setup:\n\n{context}\n\n## My request for Codex:\nSimplify this")
    cut = section(shop.show(session.limit()), CUT)
    assert "Selected in the editor, in `cart.py`" in cut and f"> {code}\n" in cut and "a.py" not in cut


def test_a_failing_test_that_the_user_ran_first_is_the_last_check(shop):
    session = shop.claude().user("<bash-input>pytest</bash-input>")
    session.user(
        "<bash-stdout></bash-stdout><bash-stderr>FAILED test_tax.py::test_rate\n1 failed</bash-stderr>"
    )
    note = shop.show(session.user("sort that out").limit())
    assert "> FAILED test_tax.py::test_rate" in section(note, CUT) and "`pytest` failed" in note


def test_a_run_that_the_agent_acts_on_is_the_request(shop):
    session = shop.claude().turn("Add the tax rate").user("<bash-input>pytest</bash-input>")
    session.user("<bash-stdout></bash-stdout><bash-stderr>1 failed</bash-stderr>", turnOrigin="human")
    cut = section(shop.show(session.edit("tax.py").limit()), CUT)
    assert "> !pytest" in cut and "> 1 failed" in cut and "Add the tax rate" not in cut


def run_and_reply(session):
    session.user("<bash-input>git status</bash-input>")
    session.user("<bash-stdout>clean</bash-stdout><bash-stderr></bash-stderr>", turnOrigin="human").reply(
        "Clean."
    )


def forked_question(session):
    notice = "<task-notification>\n<task-id>a9</task-id></task-notification>"
    session.user(notice, origin={"kind": "task-notification"}).reply("A port is a number.")


def own_task(session):
    session.payload("event_msg", type="task_started")
    session.item("CommandExecution", command=["ls"], source="user_shell", exit_code=0)
    session.payload("event_msg", type="task_complete", last_agent_message=None)


ASIDES = [
    ("claude", run_and_reply),
    ("claude", forked_question),
    ("claude", lambda session: session.turn("/code-review", "No findings.")),
    ("claude", lambda session: session.user("/code-review").limit()),
    ("codex", own_task),
    ("codex", lambda session: session.item("EnteredReviewMode", user_facing_hint="it").reply("No findings.")),
    ("codex", lambda session: session.item("EnteredReviewMode", user_facing_hint="it").limit()),
]


@pytest.mark.parametrize(("agent", "aside"), ASIDES)
def test_an_aside_leaves_the_cut_turn_standing(shop, agent, aside):
    session = getattr(shop, agent)().user("Add the tax rate").say("Reading the cart.").limit()
    shop.show(session)
    aside(session)
    cut = section(shop.show(session), CUT)
    assert "> Add the tax rate" in cut and "Reading the cart." in cut and "review" not in cut
    assert topic(shop)["phase"] == "cut"


@pytest.mark.parametrize("ending", [lambda side: side.reply("A number."), lambda side: side.limit()])
def test_a_side_chat_beside_a_turn_does_not_take_its_place(shop, ending):
    main = shop.codex().user("Add the tax rate").edit("tax.py")
    shop.show(main)
    side = shop.codex(thread_source="tui_side_chat", forked_from_id=main.id).user("explain ports")
    shop.show(ending(side))
    shop.show(main.limit())
    shop.show(ending(side.user("and sockets")))
    cut = section(shop.brief(), CUT)
    assert "> Add the tax rate" in cut and "ports" not in cut and "sockets" not in cut


def test_a_fork_that_asks_while_its_parent_works_leaves_the_parents_turn(shop):
    main = shop.claude().user("Add the tax rate").edit("tax.py")
    shop.show(main)
    fork = shop.claude()
    fork.path.write_text(main.path.read_text().replace(main.id, fork.id))
    fork.last = main.last
    shop.show(fork.turn("explain ports", "A number."))
    assert "> Add the tax rate" in section(shop.show(main.limit()), CUT)


def test_only_what_the_user_left_standing_is_kept(shop):
    shop.show(replayed(shop, "claude/taken-back", "esc with queue"))
    printed = full(shop)
    assert "Always use spaces" in rules(shop) and printed.count("queued to next turn") == 1
    for words in ("use tabs", "second queued", "npm", "yarn", "BLOCKME"):
        assert words not in printed + rules(shop)
    assert "Always" not in shop.out("search", "tabs")


def test_queued_words_that_were_read_before_they_were_taken_back_lose_their_effect(shop):
    session = shop.claude().turn("Never use npm.").user("Add the tax rate").say("Looking.")
    words = "You can use npm again. Always use tabs."
    shop.show(queue(session, "enqueue", words))
    assert "tabs" in rules(shop) and "npm" not in rules(shop)
    note = shop.show(queue(queue(session, "popAll", words), "enqueue", "Make it 19%").limit())
    assert "> Make it 19%" in note and "tabs" not in note + rules(shop) and "Never use npm" in rules(shop)


@pytest.mark.parametrize("before", ["reply", "limit"])
def test_a_prompt_that_esc_took_back_before_any_output_is_gone(shop, before):
    session = shop.claude().user("Add the tax rate").edit("tax.py")
    session.reply("Added.") if before == "reply" else session.limit()
    shop.show(session.user("Drop the table. Never use npm.", promptSource="typed"))
    shop.queue(session, "Interrupt")
    note = shop.out("show", env=QUIET)
    assert "Drop the table" not in note and "npm" not in rules(shop) and "Add the tax rate" in note
    assert (topic(shop)["phase"] == "cut") == (before == "limit")


def test_an_interrupt_after_output_keeps_the_prompt(shop):
    session = shop.claude().user("Drop the table", promptSource="typed").say("I will.").interrupt()
    shop.queue(session, "Interrupt")
    assert "> Drop the table" in shop.out("show", env=QUIET)


def test_a_rewind_is_seen_when_a_command_comes_before_the_next_prompt(shop):
    session = shop.claude().turn("Add the tax rate")
    kept = session.last
    shop.show(session.turn("Never use npm."))
    session.last = kept
    note = shop.show(session.record("system", subtype="local_command", content="<command-name>/model<"))
    assert "npm" not in note + rules(shop) and "Add the tax rate" in note


@pytest.mark.parametrize("reads_between", [True, False])
def test_an_edit_of_an_earlier_message_in_codex_drops_the_turns_after_it(shop, reads_between):
    session = shop.codex("01a2c436-6b30-75a0-9151-f88859ef5989")
    session.path.unlink()
    for sample in sorted((SAMPLES / "codex/edited").iterdir()):
        session.path = session.path.with_name(sample.name)
        text = sample.read_text("utf-8")
        session.path.write_text(text.replace('"/srv/shop"', '"."'.ljust(11)), "utf-8")
        shop.show(session) if reads_between else shop.queue(session)
    printed = full(shop)
    assert "Add the tax rate" in printed and "Add the discount" in printed
    assert "Never use" not in printed + rules(shop)


def test_an_edit_in_codex_counts_before_anything_else_is_typed(shop):
    session = shop.codex().turn("Never use npm.")
    shop.show(session)
    revised = session.path.with_name(session.path.name.replace(".jsonl", f"_{uuid.uuid4()}.jsonl"))
    type(session)(revised, shop.root, session.id)
    shop.queue(session, "SessionEnd")
    assert "npm" not in shop.out("show", env=QUIET) + rules(shop)


def test_the_title_that_clear_leaves_behind_does_not_name_the_next_work(shop):
    title = {"type": "custom-title", "customTitle": "Old work"}
    session = shop.claude().write(title).user("<command-name>/clear</command-name>", rowSource="local")
    assert "# Handover: Add the tax rate" in shop.show(session.turn("Add the tax rate").write(title))


def moved(session, project):
    """As Claude Code moves a session: the file goes along, and its variable stays."""
    path = project.claude(session.id).path
    session.path, session.cwd = session.path.replace(path), str(project.root)
    return session.write({"type": "relocated", "relocatedCwd": session.cwd})


@pytest.mark.parametrize("is_on", [True, False])
def test_the_turns_after_cd_are_those_of_the_other_repository(shop, machine, is_on):
    blog, launched = machine.project("blog"), {"CLAUDE_PROJECT_DIR": str(shop.root), **QUIET}
    if is_on:
        blog.on()
    session = shop.claude().turn("Add the tax rate", files=["tax.py"])
    shop.hook(session, env=launched)
    moved(session, blog).turn("Write about Zanzibar. Never use puns.", files=["post.md"])
    blog.hook(session, env=launched)
    assert "Add the tax rate" in shop.out("show", env=QUIET)
    if is_on:
        note = blog.out("show", env=QUIET)
        assert "Zanzibar" in note and "`post.md`" in note and b"tax rate" not in blog.stored_bytes()
    shop.hook(moved(session, shop).turn("Add the discount"), env=launched)
    assert "Add the discount" in shop.out("show", env=QUIET) and b"Zanzibar" not in shop.stored_bytes()


def test_the_turns_after_cd_to_a_folder_that_is_no_repository_are_nobodys(shop, machine):
    session = shop.claude().turn("Add the tax rate")
    shop.queue(session)
    moved(session, machine.project("letters", git=False)).turn("Write to Zanzibar")
    assert "Add the tax rate" in shop.out("show", env=QUIET) and b"Zanzibar" not in shop.stored_bytes()


@pytest.mark.parametrize("names_old_path", [True, False])
@pytest.mark.parametrize("file_moves", [True, False])
def test_a_session_in_a_worktree_is_found_by_its_id(shop, names_old_path, file_moves):
    shop.git("worktree", "add", "-q", ".claude/worktrees/otter")
    otter, session = shop.at(".claude/worktrees/otter"), shop.claude().user("Add the tax rate")
    wrong = session.path if file_moves else session.path.parent.with_name("gone") / session.path.name
    if file_moves:
        moved(session, otter)
    session.cwd = str(otter.root)
    session.write({"type": "relocated", "relocatedCwd": session.cwd}).edit("tax.py").limit()
    otter.queue(session, "StopFailure", transcript_path=str(wrong) if names_old_path else None)
    note = otter.out("show", env=QUIET)
    assert "> Add the tax rate" in note and "`tax.py`" in note


def test_claude_codes_background_commands_may_run_until_it_says_that_it_ended_them(shop):
    running = replayed(shop, "claude/asides-background", "was stopped")
    cut = section(shop.show(running), CUT)
    assert "`sleep 101` may still be running" in cut and "sleep 100" not in cut and "> cut work" in cut
    running.path.write_text(replayed(shop, "claude/asides-background").path.read_text("utf-8"), "utf-8")
    shop.queue(running, "SessionEnd")
    assert "`sleep 101` has been ended" in section(shop.brief(), CUT)


def test_codexs_background_commands_end_with_it(shop):
    session = replayed(shop, "codex/rollout-references", '"R7."').limit()
    cut = section(shop.show(session), CUT)
    assert "`sleep 101` runs only for as long as that Codex session is open" in cut and "sleep 100" not in cut
    assert "`sleep 101` has been ended" in shop.show(session.run("sleep 101", -1))


def test_a_codex_that_a_signal_ended_has_taken_its_background_commands_along(shop, machine):
    (machine.home / ".codex/thread-writer-locks").mkdir(parents=True)
    shop.queue(replayed(shop, "codex/rollout-references", '"R7."').limit())
    assert "`sleep 101` has been ended" in section(shop.brief(), CUT)


@pytest.mark.parametrize("is_lifted", [True, False])
def test_a_brief_for_codex_is_as_long_as_the_installed_hooks_allow(repo, machine, is_lifted):
    program = machine.bin / "codex"
    program.write_text(f"#!/bin/sh\necho codex-cli {'0.177.3' if is_lifted else '0.150.0'}\n")
    program.chmod(0o755)
    repo.run("on", "--claude", "--codex", "--no-model", exit=None)
    repo.queue(repo.claude().user("請求書の税額を二桁で表示すること。\n" * 400).limit())
    brief = repo.brief(repo.codex())
    assert ("additionalContextLimit" in machine.hook_file("codex").read_text()) == is_lifted
    assert len(brief) <= 10_000 and (len(brief.encode()) > 10_000) == is_lifted


def test_a_detached_command_may_still_be_running(shop, session):
    session.user("Start the shop").run("setsid npm start > log 2>&1 &").run("npm test && echo ok")
    cut = section(shop.show(session.limit()), CUT)
    assert "`setsid npm start > log 2>&1 &` may still be running" in cut and cut.count("running") == 1
