"""Nothing in the state grows without bound, except what the user said and did."""

import os
import time

import pytest

from handover.host import observed
from handover.note.render import Note
from handover.project import Project
from handover.store import upkeep
from handover.store.store import Store

LONG_AGO = time.time() - 100 * 86400


def tidy(project):
    with Store.open(Project.at(project.root)) as store:
        upkeep.tidy(store)


def test_what_hooks_saw_of_a_session_goes_once_it_is_old(shop):
    for session in ("old", "new"):
        observed.note(session, {observed.SCRIPT: True})
    os.utime(observed.path("old"), (1, 1))
    tidy(shop)
    assert (len(observed.of("old")), len(observed.of("new"))) == (0, 1)


def test_old_jobs_runs_and_versions_are_pruned(shop):
    blank = dict.fromkeys(("agent", "session", "event", "transcript", "root", "branch", "commit"), "")
    with Store.open(Project.at(shop.root)) as store:
        with store.transaction():
            store.revisions.add(Note("mine", "", {}), "main", "found HANDOVER.md")
            for number in range(600):
                state = "done" if number else "pending"
                store.jobs.insert(
                    {"key": number, "size": 0, "window": 0, "created": 0, "state": state, **blank}
                )
                store.calls.change(store.calls.start("claude", "p"), started=0)
                store.revisions.add(Note("t", "r", {}), "main", "turn")
        upkeep.tidy(store)
    counts = [shop.sql(f"select count(*) from {table}")[0][0] for table in ("job", "run", "revision")]
    assert counts == [upkeep.KEPT_JOBS + 1, upkeep.KEPT_CALLS, upkeep.KEPT_REVISIONS + 1]


@pytest.mark.parametrize("front", ["", "revision: ABC123\n"])
def test_the_versions_of_a_note_that_is_imported_again_and_again_are_pruned(shop, front):
    shop.commit("docs/handoff/main.md", f"---\nbranch: main\n{front}---\n\n## Next steps\n\n- [ ] Ship it\n")
    assert "Ship it" in shop.show()
    columns, found = "revision, branch, at, cause, text, sources, open_items", "cause like 'found%'"
    for _ in range(9):
        shop.sql(f"insert into revision ({columns}) select {columns} from revision where {found}")
    [(newest,)] = shop.sql(f"select max(id) from revision where {found}")
    tidy(shop)
    [(count, last)] = shop.sql(f"select count(*), max(id) from revision where {found}")
    assert upkeep.KEPT_REVISIONS <= count <= upkeep.KEPT_REVISIONS + 20 and last == newest


def test_a_note_file_is_forgotten_only_when_it_is_gone_and_its_version_is_old(shop):
    shop.show(shop.claude().turn("Add the tax"))
    shop.git("worktree", "add", "-q", "../gone", "-b", "gone")
    gone = shop.at("../gone")
    gone.show(gone.claude().turn("Add the cart"))
    shop.git("worktree", "remove", "--force", "../gone")
    tidy(shop)
    assert len(shop.sql("select path from note_file")) == 2
    shop.sql("update revision set at = ?", LONG_AGO)
    tidy(shop)
    assert shop.sql("select path from note_file") == [(str(shop.note_file),)]


def test_past_limits_go(shop):
    shop.sql("insert into hold values ('past', ?), ('ahead', ?)", LONG_AGO, time.time() + 60)
    tidy(shop)
    assert shop.sql("select summarizer from hold") == [("ahead",)]


def test_old_leftovers_in_the_state_folder_go(shop):
    old = [shop.state / name for name in (".enabled.7.tmp", "snapshots/emptied", "snapshots/used")]
    old[0].touch()
    for folder in old[1:]:
        folder.mkdir(parents=True)
    (old[2] / "1.json").touch()
    for path in old:
        os.utime(path, (LONG_AGO, LONG_AGO))
    tidy(shop)
    assert [path.exists() for path in old] == [False, False, True]
