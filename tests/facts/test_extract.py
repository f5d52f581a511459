import pytest

from handover.note import render, template
from handover.privacy import Cleaner
from handover.store import sessions
from support.machine import section
from support.transcripts import Claude


@pytest.fixture
def session(machine):
    return Claude(machine.folder / "session.jsonl", "/srv/shop")


def note(session, **options):
    layout = template.parse(template.packaged("notes/default.md").read_text())
    sheet = render.Sheet(sessions.read(session.path, Cleaner()).items, "main", "shop", **options)
    return render.render(sheet, layout, keep_written="budget" not in options).text


@pytest.mark.parametrize(
    ("runs", "failing"),
    [
        ([("pytest tests/a.py", 1), ("pytest tests/a.py", 0)], False),
        ([("uv run pytest tests/a.py::t -x", 1), ("python -m pytest", 0)], False),
        ([("cd x && cargo test", 1), ("cd x; cargo +1.96 test 2>&1 | tail", 0)], False),
        ([("go test ./pkg/a", 1), ("go test ./...", 0)], False),
        ([("git push", 1), ("git push -u origin x", 0)], False),
        ([("grep -r foo .", 1)], False),
        ([("cat a | rg foo", 1)], False),
        ([("git diff --exit-code", 1)], False),
        ([("cat missing", 1), ("make", 0)], False),
        ([("pytest tests/a.py", 1), ("pytest tests/b.py", 0)], True),
        ([("pytest", 1), ("pytest -k one", 0)], True),
        ([("npm run test", 1), ("npm run lint", 0)], True),
        ([("python -c 'import a'", 1), ("python -c 'print(2)'", 0)], True),
        ([("./deploy.sh", 2), ("ls", 0)], True),
        ([("grep -r foo /missing", 2)], True),
    ],
)
def test_what_is_still_failing(session, runs, failing):
    session.user("Add the tax")
    for command, exit in runs:
        session.run(command, exit)
    assert bool(section(note(session), "Still failing")) == failing


def test_a_failure_hidden_by_a_pipe_is_seen_and_a_pass_is_not_assumed(session):
    session.user("Go").run("pytest | tail -3", 0, "FAILED t.py::a - assert 1 == 2\n1 failed").run(
        "ruff check | head", 0, ""
    )
    assert "assert 1 == 2" in section(text := note(session), "Still failing") and "passes" not in text


def test_a_short_answer_comes_with_its_question(session):
    session.turn("Store the tokens", "Options:\n1. bcrypt\n2. SHA-256\n\nWhich do you prefer?").turn(
        "2", "Shall I also drop the old table?"
    )
    text = note(session.turn("yes"))
    assert "Which do you prefer? (2: SHA-256)" in section(text, "Earlier requests")
    assert "> yes\n\nIn answer to: Shall I also drop the old table?" in text


def test_what_the_user_withdraws_is_closed(session):
    session.turn("Never push to main. Never use tabs.").turn("Add GIFs to the page", todos=["Make GIFs"])
    text = note(session.turn("never mind, forget that").turn("You can push to main now"))
    assert (
        "GIFs" not in text and section(text, "Rules").count("Never") == 1 and "tabs" in section(text, "Rules")
    )


def test_a_pasted_log_gives_no_rule_and_is_cut_to_its_telling_line(session):
    log = "12:00:01\n Never use this in production\n" + "12:00:02 INFO fine\n" * 40 + "error: disk is full"
    text = note(session.turn(f"why does this happen?\n\n{log}"))
    assert (
        "## Rules" not in text and "## For this task" not in text and "[pasted: error: disk is full]" in text
    )


def test_small_talk_is_no_work_and_continue_is_no_new_request(session):
    assert sessions.read(session.turn("hi", "Hello!").path, Cleaner()).items == []
    before = note(session.user("Add the tax").limit())
    assert note(session.turn("thanks", "Sure.")) == before
    after = note(session.turn("continue", "The tax is in."))
    assert "answered the latest request:\n\n> Add the tax" in after and "continue" not in after


def test_depth_follows_the_work_and_can_be_overridden(session):
    for number in range(30):
        session.turn(f"Add feature {number}. " + "Detail. " * 20, "It is in. " * 40, files=[f"f{number}.py"])
    lengths = [len(note(session, **options)) for options in ({"budget": 900}, {"level": 1}, {"level": 2}, {})]
    assert all(
        low < length <= high
        for low, length, high in zip((0, 900, 2000, 4000), lengths, (900, 2000, 4000, 6000), strict=True)
    )


def test_the_pull_request_is_the_one_opened_last_by_any_means(session):
    session.user("Open it").run("gh pr create", 0, "https://github.com/a/b/pull/1").reply("Done.")
    session.turn("And the other", "Opened [#2](https://github.com/a/b/pull/2).").turn(
        "Compare", "See https://github.com/a/b/pull/3"
    )
    assert "\npr: 2\n" in note(session)


def test_a_throwaway_script_that_failed_is_not_held_against_later_work(session):
    session.user("Look").run("python -c 'import a\nprint(a)'", 1).run(f"pytest {session.cwd}/t.py", 1)
    assert "python" in section(note(session), "Still failing")
    assert section(note(session.run("make")), "Still failing").strip() == "- `pytest t.py` exits 1 (turn 1)"
