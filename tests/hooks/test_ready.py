"""The ready brief is the one that the long way would give, or is not given."""

import json
import os
import pydoc
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover import agents
from handover.host import places
from handover.pipeline import preparing, sync
from handover.project import Project
from handover.service import briefs, rules
from handover.store import inbox, ready
from handover.store.handle import Store


def prepare(shop):
    with Store.open(Project.at(shop.root)) as store:
        sync.catch_up(store, "turn")
        preparing.prepare(store)


def enter(shop, session):
    place = places.locate(str(shop.root))
    job = inbox.job_for(place, session.agent, session.id, "SessionStart", str(session.path))
    inbox.register(place, job)
    return place, job


def quickly(shop, session):
    place, job = enter(shop, session)
    with inbox.Inbox(place) as box:
        taken = ready.take(box, job, "startup")
    return taken and taken[0]


def slowly(shop, session):
    enter(shop, session)
    return briefs.at_start(Project.at(shop.root), agents.get(session.agent), session.id, "startup").text


def commit_all(shop):
    shop.git("add", "-A")
    shop.git("commit", "-qm", "Change", "--allow-empty")


def edit_note(shop, number):
    shop.note_file.write_text(f"{shop.note}\n## Mine\n\n- Line {number}\n")


def another_session(shop, number):
    session = shop.codex().turn(f"Paint wall {number}", files=["b.py"])
    enter(shop, session)


def merge(shop):
    shop.git("update-ref", "refs/heads/main", "HEAD")


CHANGES = {
    "nothing": lambda shop, session, n: None,
    "a turn": lambda shop, session, n: session.turn(
        f"Add feature {n}. Never use lib{n}.", files=[f"f{n}.py", "a.py"]
    ),
    "a limit": lambda shop, session, n: session.user(f"Round it {n}").limit(),
    "an edit": lambda shop, session, n: shop.write("a.py", str(n)),
    "a later edit": lambda shop, session, n: (
        shop.write("a.py"),
        os.utime(shop.root / "a.py", (0, time.time() + 60)),
    ),
    "an ignore line": lambda shop, session, n: shop.write(".gitignore", "a.py"),
    "a deletion": lambda shop, session, n: (shop.root / "a.py").unlink(missing_ok=True),
    "a commit": lambda shop, session, n: commit_all(shop),
    "a branch": lambda shop, session, n: shop.git("checkout", "-qb", f"side-{n}"),
    "a new name": lambda shop, session, n: shop.git("branch", "-m", f"named-{n}"),
    "a merge": lambda shop, session, n: merge(shop),
    "another session": lambda shop, session, n: another_session(shop, n),
    "the note": lambda shop, session, n: edit_note(shop, n),
    "a pin": lambda shop, session, n: rules.pin(Project.at(shop.root), f"Keep {n}"),
    "a personal rule": lambda shop, session, n: rules.pin_for_user(
        Project.at(shop.root), f"Answer in {n} words"
    ),
    "a setting": lambda shop, session, n: shop.write(".handover/config.toml", f'[note]\nfile = "N{n}.md"'),
}


@pytest.fixture
def worked(shop, monkeypatch):
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    # Two briefs are made one after the other, and a minute could pass between them.
    monkeypatch.setattr("handover.host.ages.ago", lambda moment: f"at {moment:.0f}")
    shop.git("checkout", "-qb", "work")
    shop.write("a.py")
    session = shop.claude().turn("Add the tax. Never push to main.", files=["a.py"])
    enter(shop, session)
    return shop, session


def test_both_ways_give_the_same_text_whatever_has_happened(worked):
    shop, session = worked
    numbers, unready = iter(range(10**6)), set()

    def check(names):
        prepare(shop)
        for name in names:
            CHANGES[name](shop, session, next(numbers))
        before = quickly(shop, shop.claude())
        assert before in (None, slowly(shop, shop.claude())), names
        unready.update(names if before is None else ())
        prepare(shop)
        assert quickly(shop, shop.claude()) == slowly(shop, shop.claude()) != ""

    for name in CHANGES:
        check([name])
    assert unready == set(CHANGES) - {"nothing"}
    settings(max_examples=15)(
        given(st.lists(st.sampled_from(list(CHANGES)), min_size=1, max_size=3))(check)
    )()


@pytest.mark.parametrize(
    "step", ["store.prepared.Ready.reserve", "store.grounds.of", "store.prepared.Ready.fill"]
)
def test_a_switch_while_it_is_being_made_is_not_missed(worked, monkeypatch, step):
    shop, _ = worked
    prepare(shop)
    real = pydoc.locate(f"handover.{step}")

    def after_a_switch(*arguments):
        shop.sql("update topic set handed_to = 'codex', handed_at = ?", time.time())
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(f"handover.{step}", after_a_switch)
        prepare(shop)
    assert quickly(shop, shop.codex()) is None


def ways(shop):
    log = (shop.state / "hooks.log").read_text()
    return ["ready" if "ready" in line else "long" for line in log.splitlines() if "SessionStart" in line]


def start(shop, session, **env):
    printed = shop.hook(session, "SessionStart", {"HANDOVER_DEBUG": "1", **env}, source="startup")
    return printed and json.loads(printed)


def test_the_consumer_leaves_it_ready_and_the_session_is_then_followed_like_any(shop):
    earlier = shop.claude()
    earlier.clock = time.time() - 3 * 3600
    shop.hook(earlier.turn('Add the "tax" 税 \\ \U0001f600'))
    shop.wait_for_note("Add the")
    shop.wait_until_idle()
    session = shop.codex()
    first, second = start(shop, session), start(shop, shop.codex())
    assert first == second and "3 hours ago" in first["systemMessage"] and ways(shop) == ["ready", "long"]
    assert shop.sql("select agent, source from brief") == [("codex", "startup")] * 2
    assert "Round it" in shop.show(session.turn("Round it"))


def test_a_script_and_a_changed_variable_take_the_long_way(shop):
    shop.show(shop.claude().turn("Add the tax"))
    shop.run("flush")
    assert (
        start(shop, shop.claude(), CLAUDE_CODE_ENTRYPOINT="sdk-cli", CLAUDE_CODE_SESSION_ATTENDED="0") == ""
    )
    assert start(shop, shop.codex(attended=False)) == ""
    assert "systemMessage" not in start(shop, shop.claude(), HANDOVER_NOTICES="0")
    assert ways(shop) == ["long"] * 3


def test_it_is_given_with_the_standard_library_alone(shop):
    shop.show(shop.claude().turn("Add the tax", files=["a.py"]))
    shop.run("flush")
    command = (
        shop.machine.hook_command("claude")
        .removesuffix(" 2>/dev/null || true")
        .replace(" -I ", " -I -X importtime ")
    )
    done = shop.call(command, shop.payload(shop.claude(), "SessionStart", source="startup"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Add the tax" in done.stdout and "os" in imported
    assert imported.isdisjoint(
        {"re", "json", "pathlib", "subprocess", "peewee", "dataclasses", "hashlib", "site"}
    )
