"""What a session's note says, read straight from its transcript."""

import pytest

from handover.install import templates
from handover.note import render, template
from handover.note.sheet import Sheet
from handover.privacy import Cleaner
from handover.project import whole_session
from support.machine import section
from support.transcripts import Claude, Codex

CUT = "The turn that was cut off"
PLAN = "# Plan: Add a tax\n\nWhy: the law.\n\n1. Add the rate\n2. Round the total\n3. Show it on the bill\n"


@pytest.fixture
def session(machine):
    return Claude(machine.folder / "session.jsonl", "/srv/shop")


@pytest.fixture(params=[Claude, Codex])
def either(machine, request):
    return request.param(machine.folder / "session.jsonl", "/srv/shop")


def note(session, layout=None, **options):
    layout = template.parse(layout or templates.packaged("notes/default.md").read_text())
    sheet = Sheet(whole_session.read(session.path, Cleaner()).items, "main", "shop", **options)
    return render.render(sheet, layout, keep_written="budget" not in options).text


def test_a_cut_turn_has_its_question_request_remarks_and_last_commands_in_order(either):
    either.turn("Store the tokens", "I can (1) reject the token, or (2) revoke its family. Which?")
    either.user("2, and test two tabs").say("Locking does not help. Reverting.")
    either.run("pytest t.py", 1, "FAILED t.py::tabs - assert 401 == 200").say("I will add a grace period.")
    text = note(either.edit("models.py").limit())
    parts = (
        "revoke its family",
        "> 2, and test two tabs",
        "Locking does not",
        "grace period",
        "`pytest t.py` exited 1",
        "`models.py`",
    )
    places = [section(text, CUT).index(part) for part in parts]
    assert places == sorted(places) and "**Cut off.**" in text and "usage limit" in text
    assert "One file changed since" in section(text, "Last check")


def test_a_cut_request_is_whole_with_what_was_pasted(session):
    log = "\n".join(f"12:00:{second:02} INFO step {second} is fine" for second in range(30))
    assert "step 17 is fine" in section(note(session.user(f"why does this hang?\n\n{log}").limit()), CUT)


def test_remarks_go_once_the_turn_is_answered(session):
    text = note(
        session.user("Add the tax").say("A wrong guess.").run("make").reply("It is in. Shall I push?")
    )
    assert "wrong guess" not in text and "Shall I push?" in section(text, "Where it stands")


def test_a_long_reply_keeps_its_end(session):
    assert "Shall I push?" in note(session.turn("Add the tax", "It is in. " * 500 + "Shall I push?"))


def test_a_reply_that_is_all_code_is_kept(session):
    code = "".join(f"line {number}\n" for number in range(41))
    assert "line 40" in note(session.turn("Print it", f"```\n{code}```"))


def test_an_approved_plan_gives_its_steps_and_the_title(either):
    text = note(either.user("Think about taxes").plan(PLAN).edit("rate.py").limit())
    assert all(step in section(text, "Plan") for step in ("Add the rate", "Round the total", "on the bill"))
    assert "# Handover: Add a tax" in text


def test_to_dos_are_the_last_list_in_its_order(either):
    either.user("Add the tax").todos("Zebra", "Old").todos("x Zebra", "> Mango", "Apple")
    listed = section(note(either.reply("Next I should rewrite everything.")), "To-dos")
    assert listed.strip() == "- [x] Zebra\n- [ ] Mango (in progress)\n- [ ] Apple"
    assert "As the list stood" in section(note(either.turn("Fix a typo")), "To-dos")


@pytest.mark.parametrize(
    ("runs", "failing"),
    [
        ([("pytest tests/a.py", 1), ("pytest tests/a.py", 0)], False),
        ([("uv run pytest tests/a.py::t -x", 1), ("python -m pytest", 0)], False),
        ([("go test ./pkg/a", 1), ("go test ./...", 0)], False),
        ([("grep -r foo .", 1)], False),
        ([("git push", 1)], False),
        ([("python -c 'import a'", 1)], False),
        ([("pytest tests/a.py", 1), ("pytest tests/b.py", 0)], True),
        ([("pytest", 1), ("pytest -k one", 0)], True),
        ([("npm run test", 1), ("npm run lint", 0)], True),
    ],
)
def test_which_checks_are_shown_as_failed(session, runs, failing):
    session.user("Add the tax")
    for command, exit in runs:
        session.run(command, exit)
    assert ("failed at" in section(note(session), "Last check")) == failing


@pytest.mark.parametrize("output", ["2 errors in 0.3s", "\x1b[31m2 failed\x1b[0m, 4 passed in 1s"])
def test_a_failure_that_a_pipe_hides_stays_one(session, output):
    session.user("Go").run("pytest", 1, "1 failed").run("pytest | tail -5", 0, output)
    assert "`pytest` failed" in (checks := section(note(session), "Last check")) and "`2 " in checks


def test_a_check_whose_end_is_not_known_is_shown_so_and_ends_no_failure(either):
    checks = section(
        note(either.user("Go").run("pytest", 1, "1 failed").start("pytest").limit()), "Last check"
    )
    assert "`pytest` failed" in checks and "its end is not known" in checks


def test_a_failure_that_the_work_has_long_moved_past_is_left_out(session):
    session.turn("Add the tax", failing="pytest")
    for number in range(4):
        session.turn(f"Add feature {number}", files=[f"f{number}.py"])
    assert "pytest" not in note(session)


def test_a_short_answer_comes_with_its_question(session):
    session.turn("Store the tokens", "Options:\n1. bcrypt\n2. SHA-256\n\nWhich do you prefer?")
    text = note(session.turn("2", "Shall I also drop the old table?").turn("yes"))
    assert "Which do you prefer? (2: SHA-256)" in section(text, "The user also said")
    assert 'Asked "Shall I also drop the old table?", the user said:\n\n> yes' in text


def test_a_shortened_request_keeps_its_binding_sentence_whole(session):
    request = (
        "Add the refund. "
        + "It is a long story. " * 20
        + "Do not change the public API of the cart. "
        + "More. " * 60
    )
    text = note(session.turn("Add the tax").turn(request).turn("Add the bill"), level=1)
    assert "Do not change the public API of the cart" in section(text, "The user also said")


def test_a_request_that_the_user_cancels_is_closed(session):
    session.turn("Add the tax").turn("Add GIFs to the page", todos=["Make GIFs"])
    text = note(session.turn("never mind, forget that"))
    assert "Add the tax" in text and "GIFs" not in text


def test_a_rule_that_the_user_withdraws_is_closed(session):
    rules = section(
        note(session.turn("Never push to main. Never use tabs.").turn("You can push to main now")), "Rules"
    )
    assert rules.count("Never") == 1 and "tabs" in rules


@pytest.fixture
def with_log(session):
    log = "12:00:01\n Never use this in production\n" + "12:00:02 INFO fine\n" * 40 + "error: disk is full"
    return note(session.turn("Start").turn(f"why does this happen?\n\n{log}").turn("Fix the bill"))


def test_a_pasted_log_gives_no_rule(with_log):
    assert "## Rules" not in with_log


def test_a_pasted_log_is_cut_to_its_telling_line(with_log):
    assert "[pasted: error: disk is full]" in with_log


def test_small_talk_is_no_work(session):
    assert whole_session.read(session.turn("hi", "Hello!").path, Cleaner()).items == []


def test_small_talk_leaves_a_cut_turn_as_it_was(session):
    before = note(session.user("Add the tax").say("Rates first.").run("make").limit())
    assert note(session.turn("thanks", "Sure.").turn("are you there?", "Yes.")) == before


def test_continue_is_no_new_request(session):
    session.user("Add the tax").say("Rates first.").run("make").limit().turn("thanks", "Sure.")
    after = note(session.turn("continue", "The tax is in."))
    assert "answered the latest request" in after and "> Add the tax" in after and "continue" not in after


def test_depth_follows_the_work_and_can_be_overridden(session):
    for number in range(30):
        session.turn(f"Add feature {number}. " + "Detail. " * 20, "It is in. " * 40, files=[f"f{number}.py"])
    lengths = [len(note(session, **options)) for options in ({"budget": 900}, {"level": 1}, {"level": 2}, {})]
    bounds = zip((0, 900, 2000, 4000), lengths, (900, 2000, 4000, 6000), strict=True)
    assert all(low < length <= high for low, length, high in bounds)


def test_the_pull_request_is_the_one_opened_last_by_any_means(session):
    session.user("Open it").run("gh pr create", 0, "https://github.com/a/b/pull/1").reply("Done.")
    session.turn("And the other", "Opened [#2](https://github.com/a/b/pull/2).")
    assert "\npr: 2\n" in note(session.turn("Compare", "See https://github.com/a/b/pull/3"))


def test_a_template_from_before_topics_still_gets_everything(session):
    slots = ("constraints", "todos", "failures", "commands", "files", "requests")
    layout = "# {{title}}\n{{state}}\n" + "".join(f"## My {slot}\n{{{{{slot}}}}}\n" for slot in slots)
    session.turn("Start").turn("Add the tax. Keep the old flag working.").user("Plan the rest").plan(PLAN)
    text = note(session.say("Rates first.").edit("a.py").run("pytest", 1, "1 failed").limit(), layout)
    assert "Rates first." in text.partition("## My")[0] and "Round the total" in section(text, "My todos")
    expected = {
        "constraints": "old flag",
        "failures": "pytest",
        "commands": "pytest",
        "files": "a.py",
        "requests": "Add the tax",
    }
    assert all(words in section(text, f"My {slot}") for slot, words in expected.items())


def test_a_repository_in_the_temporary_folder_has_checks_like_any(machine):
    session = Claude(machine.folder / "session.jsonl", "/tmp/shop").user("Go")
    assert "`pytest t.py` failed" in note(session.run("pytest /tmp/shop/t.py", 1, "1 failed"))


UNDEFINED = "vet: pkg/tax.go:9:2: undefined: rate"
UNKNOWN_NAME = "error[E0425]: cannot find value `rate` in this scope"


@pytest.mark.parametrize(
    ("failed", "output", "later", "is_shown"),
    [
        ("go vet ./pkg", UNDEFINED, "go test ./pkg", False),
        ("go vet ./...", UNDEFINED, "go test -run Tax ./pkg", False),
        ("cd pkg && go build", "./tax.go:9:2: missing return", "go test ./...", False),
        ("golangci-lint run", "pkg/tax.go:9:2: undefined: rate (typecheck)", "go vet ./...", False),
        ("go vet ./pkg", UNDEFINED, "make test", False),
        ("cargo clippy", UNKNOWN_NAME, "cargo test tax", False),
        ("mvn compile", "[ERROR] Tax.java:[9,2] cannot find symbol", "mvn clean test", False),
        ("dotnet build", "Tax.cs(9,2): error CS0103: no rate", "dotnet test", False),
        ("go vet ./pkg", UNDEFINED, "go test ./other", True),
        ("go vet ./...", UNDEFINED, "go test ./other", True),
        ("go vet -tags slow ./pkg", UNDEFINED, "go test ./pkg", True),
        ("go vet ./pkg", "pkg/tax.go:9:2: Sum passes lock by value", "go test ./pkg", True),
        ("go test ./pkg", "pkg/tax_test.go:9:2: undefined: rate", "go build ./pkg", True),
        ("cargo clippy", "error: this loop never actually loops", "cargo test", True),
        ("cargo check", UNKNOWN_NAME, "cargo test -p other", True),
        ("dotnet build", "Tax.cs(9,2): error CS0103: no rate", "dotnet test --no-build", True),
        ("tsc", "tax.ts(9,2): error TS2304: no rate", "vitest run", True),
    ],
)
def test_a_failure_to_compile_ends_once_another_tool_has_compiled_that_code(
    session, failed, output, later, is_shown
):
    session.user("Add the tax").run(failed, 1, output).edit("tax").run(later).reply("It is in.")
    assert (f"`{failed}` failed" in section(note(session), "Last check")) == is_shown


def test_a_run_whose_end_is_unknown_says_nothing_of_a_failure_to_compile(session):
    session.user("Add the tax").run("go vet ./pkg", 1, UNDEFINED).run("go test ./pkg > log; true").reply(
        "Done."
    )
    assert "`go vet ./pkg` failed" in note(session)
