"""No line of a note is false, and what came of the work goes before the talk around it."""

import pytest

from handover.extract import prose, shell
from handover.extract.checks import checks_in
from handover.extract.rules import find_instructions
from handover.install import templates
from handover.model.events import Command
from handover.note import render, template
from handover.note.sheet import Sheet
from handover.privacy import Cleaner
from handover.project import whole_session
from support.machine import section
from support.transcripts import Claude, Codex

STANDS, ALSO = "Where it stands", "The user also said"
PLAN = """# Plan: Add a tax

## Context

Invoices to Austria are void without it.

## Changes

### 1. `cart.py`

Add the rate to each line.

### 2. `bill.py`

- Round the total once

## Risks

## Verification

1. Run the tests
2. Print a bill
"""


@pytest.fixture
def session(machine):
    return Claude(machine.folder / "session.jsonl", "/srv/shop")


@pytest.fixture(params=[Claude, Codex])
def either(machine, request):
    return request.param(machine.folder / "session.jsonl", "/srv/shop")


def note(session):
    sheet = Sheet(whole_session.read(session.path, Cleaner()).items, "main", "shop")
    return render.render(sheet, template.parse(templates.packaged("notes/default.md").read_text())).text


def commit(session, subject, hash="3f9c2ab"):
    return session.run(f"git commit -m '{subject}'", 0, f"[main {hash}] {subject}\n 1 file changed")


@pytest.mark.parametrize("output", ["> shop@1.0.0 typecheck\n> tsc --noEmit", ""])
def test_a_later_run_with_an_unknown_result_claims_neither(either, output):
    line = "npm run typecheck 2>&1 | tail -5"
    either.user("Mend the types").run(line, 0, "a.ts(1,1): error TS2304: Cannot find name 'x'.")
    assert "failed" in section(note(either), "Last check")
    checks = section(note(either.run(line, 0, output).reply("Mended.")), "Last check")
    assert "not known" in checks and "failed" not in checks and "passed" not in checks


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("bun run lint", 'error: Script not found "lint"'),
        ("bun lint", 'Script not found "lint"'),
        ("yarn lint", 'error Command "lint" not found.'),
        ("yarn lint", 'Usage Error: Couldn\'t find a script named "lint".'),
        ("pnpm test", " ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND  No package.json was found in /srv"),
        ("pnpm lint", "sh: 1: eslint: not found\n ELIFECYCLE  Command failed."),
        ("npm test", "npm ERR! enoent ENOENT: no such file or directory, open '/srv/package.json'"),
        ("tsc -p .", "error TS5057: Cannot find a tsconfig.json file at the specified directory: '.'."),
        (
            "mvn test",
            "[INFO] BUILD FAILURE\n[ERROR] The goal needs a project but there is no POM in this directory",
        ),
        ("dotnet build", "MSBUILD : error MSB1003: Specify a project or solution file."),
        ("rake test", "rake aborted!\nNo Rakefile found (looking for: rakefile)"),
        ("just test", "error: No justfile found"),
        ("bundle exec rspec", "Could not locate Gemfile or .bundle/ directory"),
    ],
)
def test_a_command_that_never_reached_the_code_is_no_check(line, output):
    assert checks_in(Command(0, line, 1, output, "/srv/shop")) == []


def test_a_test_that_fails_on_a_missing_program_is_a_failure():
    output = "sh: 1: convert: not found\nTests:  1 failed, 3 passed\n ELIFECYCLE  Test failed."
    assert [check.outcome for check in checks_in(Command(0, "pnpm test", 1, output, ""))] == ["failed"]


@pytest.mark.parametrize("mark", ["`", ""])
@pytest.mark.parametrize(
    "typed",
    ["**/x/**/*.md", "f(**a, **b)", "f(**a,**b)", 'grep "a  b" x', "2**3 + 4**5", "src/** and lib/**"],
)
def test_code_is_quoted_as_it_was_typed(session, typed, mark):
    said = f"Use {mark}{typed}{mark} here."
    session.turn("Begin", files=["a.py"]).turn(f"Then: {said}", f"**Done:** {said}", files=["a.py"])
    text = note(session.user("Go further").say(f"**Now** {said}").edit("a.py").limit())
    assert f'"Then: {said}"' in text and f"Done: {said}" in text and f"- Now {said}" in text


def test_a_code_block_keeps_its_commands_apart_and_its_marks():
    assert (
        prose.plain("Run:\n```sh\n# **all**\ncd  a\nmake \\\n  b\n```")
        == "Run:\n`# **all**`\n`cd  a`\n`make b`"
    )


def test_a_long_command_keeps_its_globs_unquoted():
    assert shell.headline(f"cd {'a/' * 50} && rm build/*.o | tail") == "rm build/*.o"


@pytest.mark.parametrize(
    "rule", ["Never edit dist/**", ".env must never be committed", "../api must not change"]
)
def test_an_instruction_keeps_the_edges_of_its_paths(rule):
    assert [found.text for found in find_instructions(rule + ".")] == [rule]


@pytest.mark.parametrize(
    ("content", "remark"),
    [("ok", "Tool loaded."), ([{"type": "tool_reference", "tool_name": "Read"}], "Found one tool.")],
)
def test_the_clients_remark_beside_a_result_is_not_the_users(session, content, remark):
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": content}
    session.user("Add a tax").user([result, {"type": "text", "text": remark}])
    assert remark not in note(session.limit())


@pytest.mark.parametrize(
    "prompt",
    [
        "(no stdout)",
        "It printed\n(no stderr)\nwhy?",
        "Command failed (no stdout)",
        "I get this\nreact-dom.development.js:86 Warning: Never call setState in render.\nAlways use effects.",
        "chunk-AB12.js?v=3f:21 Do not call Hooks in loops. You must never use them there.",
        "(index):64 cdn.example.com should not be used in production. Always use the CLI.",
        "Uncaught (in promise) TypeError: never pass null",
        "Never use synchronous requests on the main thread. vendor.js:12:40",
    ],
)
def test_pasted_output_is_no_instruction(prompt):
    assert find_instructions(prompt) == []


def test_the_users_words_after_a_pasted_warning_still_bind():
    found = find_instructions("index.js:1 Warning: Never mutate props.\n\nNever silence warnings.")
    assert [instruction.text for instruction in found] == ["Never silence warnings"]


def test_a_complaint_with_no_change_after_it_comes_first_and_once(either):
    either.turn("Add a tax", files=["a.py"]).turn("the total is still wrong", "It may be the rounding.")
    text = note(either.turn("What is the rate in Austria?", "It is 20%."))
    assert section(text, STANDS).strip().startswith("**Unresolved.**")
    assert text.count("the total is still wrong") == 1 and "It is 20%" in section(text, STANDS)


@pytest.mark.parametrize(("words", "files"), [("Round it once", ["a.py"]), ("my bad, it works now", [])])
def test_a_change_or_the_users_word_ends_a_complaint(either, words, files):
    either.turn("Add a tax", files=["a.py"]).turn("the total is still wrong", "It may be the rounding.")
    assert "Unresolved" not in note(either.turn(words, files=files))


def test_a_commits_receipt_is_not_the_state(either):
    either.turn("Add a tax", "Each line has its tax now.", files=["a.py"])
    commit(either.user("commit it"), "Add the tax").reply("Committed as `3f9c2ab`.")
    stands = section(note(either), STANDS)
    assert "> Each line has its tax now." in stands and 'said "commit it" → Committed as `3f9c2ab`' in stands
    either.user("push").run("git push").reply("Pushed to origin.")
    assert "> Each line has its tax now." in section(note(either), STANDS)


@pytest.mark.parametrize(
    ("reply", "files"), [("Committed, but the hook was skipped.", []), ("Committed the new rate.", ["b.py"])]
)
def test_a_receipt_with_a_reservation_or_new_work_is_the_state(either, reply, files):
    either.turn("Add a tax", "Each line has its tax now.", files=["a.py"]).user("Finish the rate and commit")
    for name in files:
        either.edit(name)
    stands = section(note(commit(either, "Add the tax").reply(reply)), STANDS)
    assert f"> {reply}" in stands and "Each line" not in stands


@pytest.mark.parametrize("end", ["limit", "interrupt"])
def test_the_goal_of_a_plan_is_its_reason_said_once(session, end):
    text = note(getattr(session.user(f"Implement the following plan:\n\n{PLAN}").edit("a.py"), end)())
    assert "void without it" in section(text, "Goal") and text.count("void without it") == 1


def test_a_plan_with_no_title_is_named_for_its_reason(session):
    plan = PLAN.replace("Plan: Add a tax", "Plan")
    text = note(session.turn(f"Implement the following plan:\n\n{plan}", files=["a.py"]))
    assert "# Handover: Invoices to Austria are void without it\n" in text and "Implement the" not in text


def test_a_plan_has_its_reason_and_steps_and_no_bare_heading(session):
    plan = section(note(session.user("Add a tax").plan(PLAN).edit("a.py").reply("Done.")), "Plan")
    told = ("void without it", "`cart.py`: Add the rate", "`bill.py`: Round the total", "2. Print a bill")
    assert all(words in plan for words in told)
    assert not any(heading in plan for heading in ("Context", "Changes", "Risks"))


def long_session(session, *subjects):
    for number in range(7):
        session.turn(f"Look at part {number}")
    for number, subject in enumerate(subjects):
        commit(session.user(f"Do step {number}"), subject, f"3f9c2a{number}").reply("Done.")
    return note(session)


def test_a_long_session_that_has_moved_on_takes_its_title_from_its_commits(either):
    text = long_session(either.turn("Upgrade Django"), "Fix lint", "Export invoices as CSV", "Quote commas")
    assert "# Handover: Export invoices as CSV\n" in text and "Upgrade Django" in section(text, "Goal")


def test_a_long_session_that_kept_to_its_goal_keeps_its_title(either):
    assert "# Handover: Upgrade Django\n" in long_session(either.turn("Upgrade Django"), "Pin Django 6")


def test_a_name_that_the_user_gave_outlasts_the_commits(session):
    session.turn("Upgrade Django").write({"type": "custom-title", "customTitle": "Friday"})
    assert "# Handover: Friday\n" in long_session(session, "Export invoices as CSV")


@pytest.fixture
def also_said(either):
    either.turn("Add a tax").turn("Where is the rate kept?", "In the config.").turn("ok, commit and push")
    for words in ("Round half up", "Show it on the bill", "Mail the bill", "Log each mail"):
        either.turn(words, files=["a.py"])
    return section(note(either), ALSO)


def test_an_errand_is_left_out(also_said):
    assert "Round half up" in also_said and "commit and push" not in also_said


def test_a_question_comes_with_its_answer(also_said):
    assert "→ In the config" in also_said
