"""A session's start: its size, its one path, and that the library is loaded only for unread input."""

import json
import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover import agents, config
from handover.commands import pin
from handover.extract import cues
from handover.extract.requests import is_continuation
from handover.hooks import session_start
from handover.hooks.late_brief import at_start
from handover.hooks.prompt import may_go_on
from handover.host import folders
from handover.ingest import catch_up as ingest_catch_up
from handover.project import Project
from handover.store import inbox
from handover.store.store import Store
from support.machine import section
from support.presence import Alive
from support.scenes import scene

SLOW_IMPORTS = {
    "re",
    "json",
    "pathlib",
    "subprocess",
    "peewee",
    "dataclasses",
    "hashlib",
    "site",
    "collections",
}


def catch_up(shop):
    with Store.open(Project.at(shop.root)) as store:
        ingest_catch_up.catch_up(store, "turn")
    slowly(shop, shop.claude())


def enter(shop, session):
    worktree = folders.locate(str(shop.root))
    job = inbox.job_for(worktree, session.agent, session.id, "SessionStart", str(session.path))
    inbox.register(worktree, job)
    return worktree, job


def context(printed):
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def quickly(shop, session):
    worktree, job = enter(shop, session)
    with inbox.Inbox(worktree) as box:
        return context(session_start.answer(box, job, "startup"))


def slowly(shop, session):
    enter(shop, session)
    return at_start(Project.at(shop.root), agents.get(session.agent), session.id, "startup").text


def commit_all(shop):
    shop.git("add", "-A")
    shop.git("commit", "-qm", "Change", "--allow-empty")


NOTHING_TO_READ = {
    "nothing": lambda shop, session, n: None,
    "an edit": lambda shop, session, n: shop.write("a.py", str(n)),
    "a later edit": lambda shop, session, n: (
        shop.write("a.py"),
        os.utime(shop.root / "a.py", (0, time.time() + 60)),
    ),
    "an ignore line": lambda shop, session, n: shop.write(".gitignore", "a.py"),
    "a deletion": lambda shop, session, n: (shop.root / "a.py").unlink(missing_ok=True),
    "a commit": lambda shop, session, n: commit_all(shop),
    "a fetch": lambda shop, session, n: shop.git("update-ref", f"refs/remotes/origin/other-{n}", "HEAD"),
    "a pin": lambda shop, session, n: pin.pin(Project.at(shop.root), f"Keep {n}"),
}
UNREAD = {
    "a turn": lambda shop, session, n: session.turn(
        f"Add feature {n}. Never use lib{n}.", files=[f"f{n}.py", "a.py"]
    ),
    "a limit": lambda shop, session, n: session.user(f"Round it {n}").limit(),
    "a branch": lambda shop, session, n: shop.git("checkout", "-qb", f"side-{n}"),
    "a new name": lambda shop, session, n: shop.git("branch", "-m", f"named-{n}"),
    "a merge": lambda shop, session, n: (commit_all(shop), shop.git("update-ref", "refs/heads/main", "HEAD")),
    "another session": lambda shop, session, n: enter(shop, shop.codex().turn(f"Paint {n}", files=["b.py"])),
    "the note": lambda shop, session, n: shop.note_file.write_text(f"{shop.note}\n## Mine\n\n- Line {n}\n"),
    "a personal rule": lambda shop, session, n: pin.pin_for_user(Project.at(shop.root), f"Use {n} words"),
    "a setting": lambda shop, session, n: shop.write(".handover/config.toml", f'[note]\nfile = "N{n}.md"'),
}
CHANGES = NOTHING_TO_READ | UNREAD


@scene
def worked(shop):
    shop.git("checkout", "-qb", "work")
    shop.write("a.py")
    shop.show(session := shop.claude().turn("Add the tax. Never push to main.", files=["a.py"]))
    shop.run("flush")
    return session


@pytest.fixture
def session(worked, monkeypatch):
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    # Two briefs are made one after the other, and a minute could pass between them.
    monkeypatch.setattr("handover.ingest.brief.ago", lambda moment: f"at {moment:.0f}")
    return worked


@pytest.mark.parametrize("name", NOTHING_TO_READ)
def test_a_change_that_leaves_nothing_to_read_is_told_without_the_library(shop, session, name):
    catch_up(shop)
    CHANGES[name](shop, session, 0)
    assert quickly(shop, shop.claude()) == slowly(shop, shop.claude()) != ""


@pytest.mark.parametrize("name", UNREAD)
def test_with_unread_input_there_is_no_brief_until_the_library_has_read_it(shop, session, name):
    catch_up(shop)
    CHANGES[name](shop, session, 0)
    assert quickly(shop, shop.claude()) is None
    catch_up(shop)
    assert quickly(shop, shop.claude()) == slowly(shop, shop.claude()) != ""


def test_the_text_is_the_same_with_and_without_the_library_whatever_has_happened(shop, session):
    numbers = iter(range(10**6))
    catch_up(shop)

    @settings(max_examples=15)
    @given(st.lists(st.sampled_from(list(CHANGES)), min_size=1, max_size=3))
    def check(names):
        for name in names:
            CHANGES[name](shop, session, next(numbers))
        early = quickly(shop, shop.claude())
        if early is not None or set(names) <= set(NOTHING_TO_READ):
            assert early == slowly(shop, shop.claude())
        catch_up(shop)
        assert quickly(shop, shop.claude()) == slowly(shop, shop.claude()) != ""

    check()


def traced(shop, session, event="SessionStart", **fields):
    """What a hook prints, and the slow modules that it imports."""
    command = shop.machine.hook_command("claude").removesuffix(" 2>/dev/null || true")
    command = command.replace(" -I ", " -I -X importtime ").replace(" claude", f" {session.agent}")
    done = shop.call(command, shop.payload(session, event, **fields), {"HANDOVER_NO_WORKER": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "os" in imported
    return context(done.stdout), imported & SLOW_IMPORTS


def test_a_cut_turn_an_edit_and_a_commit_are_told_with_the_standard_library_alone(shop):
    shop.write("a.py")
    shop.show(shop.claude().user("Add the tax").edit("a.py").limit())
    shop.run("flush")
    shop.commit("b.py")
    shop.write("a.py", "more")
    for session in (shop.claude(), shop.codex()):
        text, slow = traced(shop, session, source="startup")
        assert "> Add the tax" in text and "1 commit" in text and "Uncommitted: `a.py`" in text
        assert not slow
    assert traced(shop, session, "UserPromptSubmit", prompt="Paint the shed in a new color") == ("", set())


def test_a_script_is_told_nothing(shop, worked):
    script = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli", "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    assert shop.hook(shop.claude(), "SessionStart", script, source="startup") == ""
    assert shop.hook(shop.codex(attended=False), "SessionStart", source="startup") == ""


def test_a_changed_variable_counts_at_once(shop, worked):
    assert "systemMessage" in shop.hook(shop.claude(), "SessionStart", source="startup")
    quiet = shop.hook(shop.claude(), "SessionStart", {"HANDOVER_NOTICES": "0"}, source="startup")
    assert "Add the tax" in quiet and "systemMessage" not in quiet


def say(shop, session, prompt):
    return context(shop.queue(session, "UserPromptSubmit", prompt=prompt))


@scene
def on_the_trunk(shop):
    """Returns a session that began after finished work, and its brief."""
    shop.git("checkout", "-qb", "paint")
    shop.show(shop.codex().turn("Paint the shed", files=["shed.py"]))
    shop.git("checkout", "-q", "main")
    earlier = shop.claude().turn("Add the tax. Never push to main.", files=["a.py"])
    earlier.turn("Round it half up", files=["a.py"])
    shop.show(earlier)
    session = shop.claude()
    return session, shop.brief(session)


def test_finished_work_on_the_trunk_is_only_listed(on_the_trunk):
    _, short = on_the_trunk
    assert "Never push to main" in short and "Round it" not in short and len(short) < 1300
    assert "Add the tax" in section(short, "Other work") and "Paint the shed" in section(short, "Other work")


def test_continue_brings_the_rest_of_finished_work_once(shop, on_the_trunk):
    session, _ = on_the_trunk
    rest = say(shop, session, "continue")
    assert "Round it" in rest and "Paint the shed" not in rest and "word for word" not in rest
    assert say(shop, session, "continue") == ""


def test_finished_work_on_a_feature_branch_is_given_in_full(shop):
    shop.git("checkout", "-qb", "tax")
    shop.show(shop.claude().turn("Add the tax", files=["a.py"], todos=["Round it"]))
    session = shop.claude()
    assert "Round it" in shop.brief(session)
    assert say(shop, session, "continue") == ""


def test_continue_with_an_id_brings_that_topic_into_a_session_with_work_of_its_own(shop):
    shop.show(shop.codex().turn("Paint the shed", "It needs a second coat.", files=["shed.py"]))
    ((id,),) = shop.sql("select id from topic")
    session = shop.claude()
    shop.brief(session)
    shop.show(session.turn("Add the tax", files=["a.py"]))
    shop.run("flush")
    say(shop, session, "Is it rounded?")
    assert "second coat" in say(shop, session, f"continue {id}")


def long_request():
    return "\n".join(f"Step {number}: rename the column that is called c{number}x." for number in range(310))


def test_a_request_that_is_longer_than_the_cap_arrives_whole_by_the_first_prompt(shop):
    shop.show(shop.codex().user(long_request()).limit())
    session = shop.claude()
    first, second = shop.brief(session), say(shop, session, "continue")
    assert max(len(first), len(second)) <= 10_000 < 15_000 < len(long_request())
    assert "more characters" in first
    assert [line for line in long_request().splitlines() if line not in first + second] == []


def test_what_is_forgotten_is_not_in_the_rest_of_a_request(shop):
    shop.show(shop.codex().user(long_request() + "\nAsk Quillfeather about it.").limit())
    session = shop.claude()
    shop.brief(session)
    shop.run("forget", "Quillfeather", "--yes")
    assert b"Quillfeather" not in shop.stored_bytes()
    assert "Step 1:" in say(shop, session, "continue")


@pytest.mark.parametrize(
    ("command", "told"), [(("stash",), "only in a stash"), (("checkout", "a.py"), "reverted")]
)
def test_work_that_was_taken_out_of_the_tree_is_not_called_committed(shop, command, told):
    shop.write("a.py", "old")
    shop.git("add", "a.py")
    shop.call(["git", "commit", "-qm", "Old"], env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00"})
    shop.write("a.py", "new")
    shop.show(shop.claude().user("Add the tax").edit("a.py").limit())
    shop.git(*command)
    files = section(shop.brief(), "Files and commits")
    assert told in files and "Committed" not in files


def test_a_limit_that_fires_no_hook_is_in_the_note_without_one(shop):
    session = shop.codex()
    alive = Alive(shop.machine, session)
    shop.hook(session, "SessionStart", source="startup")
    shop.hook(session, "UserPromptSubmit", prompt="Add the tax")
    session.user("Add the tax").edit("a.py").limit()
    assert "Add the tax" in shop.wait_for_note("usage limit")
    shop.wait_until_idle()
    text, slow = traced(shop, shop.claude(), source="startup")
    assert "> Add the tax" in text and not slow
    alive.kill()


def test_the_quick_look_lets_every_way_of_saying_to_go_on_through_and_no_request():
    known = {"go_on_words": cues.go_on_words(), "words_around_go_on": " ".join(cues.words_around_go_on())}
    listed = (
        config.load(f"cues/{language}")["phrases"]
        for language in ["en", "de", "es", "fr", "pt", "ja", "zh", "ko"]
    )
    prompts = [
        f"{more} {phrase.capitalize()}."
        for phrases in listed
        for phrase in phrases["continuation"].split(",")
        for more in ("", *phrases["padding"].split(",")[:5], *phrases["earlier_work"].split(",")[:10])
    ]
    meant = [*filter(is_continuation, prompts), "OK, let’s pick up where we left off"]
    assert len(meant) > 1000 and [prompt for prompt in meant if not may_go_on(prompt, known)] == []
    assert not any(may_go_on(prompt, known) for prompt in ("Work on the tax next", "yes", "次の画面を直して"))
