"""A program that was written against release 0.1.0, and runs under it too.

Its working directory is a project with a scripted model, and one queued turn: "Add the tax".
"""

import threading
import time

from handover import (
    agents,
    branches,
    doctor,
    forget,
    handing,
    inbox,
    ingest,
    memory,
    sessions,
    status,
    sync,
    transcript,
)
from handover.agents.claude import Claude
from handover.agents.codex import Codex
from handover.cli import options
from handover.compaction import fill, records
from handover.install import projects
from handover.items import Kind, Reason
from handover.note import publish, template
from handover.project import Project
from handover.store import database, jobs, ledger, migrations, revisions, upkeep
from handover.store.models import ItemRow, Job, JobState, Revision, Session, Turn, Worktree, db
from handover.tasks import control, facts, model, schedule
from handover.tasks.consumer import Dispatcher
from handover.tasks.queue import Queue

project = Project.at()
database.connect(project)


def texts(kind):
    return [item.text for item in ledger.open_items("main") if item.kind is kind]


def queue_by_hand():
    (job,) = jobs.unread()
    assert job == jobs.get(1) and jobs.counts()["pending"] == 1 and not jobs.has_spooled(project)
    assert schedule.next_read(project, time.time()) <= time.time() and schedule.backoff(project, 2) == 60
    facts.fail(project, job, "no luck")
    assert jobs.get(1).state == JobState.RETRYING and jobs.retry(None) == [1]
    facts.run(project)
    assert schedule.next_call(project, time.time()).jobs == (1,) and jobs.claim(jobs.get(1))
    model.run(project)
    assert jobs.where(Job.state == JobState.DONE) == [job] and len(schedule.runs_today(time.time())) == 1
    assert schedule.next_work(project) is None and control.consumer_pid(project) is None


def queue_through_huey():
    queue, stop = Queue(project), threading.Event()
    dispatcher = Dispatcher(queue, project.database.stat().st_ino)
    jobs.add(Session.get(), "flush")
    db.execute_sql("insert into task (queue, data) values (?, ?)", (inbox.QUEUE, inbox.READ_TICKET % 7))
    while not stop.is_set():
        if task := queue.huey.dequeue():
            queue.huey.execute(task)
        else:
            dispatcher.tick(stop)
    assert dispatcher.idle and jobs.get(2).state == JobState.DONE
    jobs.add(Session.get(), "flush")
    flushed = control.flush(project, lambda counts: None)
    assert (flushed.done, flushed.failed, flushed.waiting, flushed.due) == (1, [], [], None)


def models():
    with db.atomic() as transaction:
        Worktree.create(root="/elsewhere")
        ledger.mark_stale("/elsewhere")
        assert Worktree.get_by_id("/elsewhere").stale == 1
        transaction.rollback()
    assert Worktree.get_or_none(Worktree.root == "/elsewhere") is None
    row = ItemRow.get(ItemRow.kind == Kind.REQUEST)
    row.context = "asked twice"
    row.save()
    assert [item.context for item in ledger.select(ItemRow.kind == Kind.REQUEST)] == ["asked twice"]
    assert migrations.version(project.database) == inbox.SCHEMA_VERSION


def items():
    assert sync.catch_up(project, "show") == {} and ingest.read(project, Session.get().id) is None
    (request,) = [item for item in memory.search(["tax"], 9) if item.kind is Kind.REQUEST]
    assert memory.turn_of(request) == Turn.get() and ledger.is_known(request) and ledger.knows_branch("main")
    rule = memory.pin(project, "Never push to main")
    assert memory.find(rule.id) == [rule] == ledger.containing("never", "PUSH")
    with ledger.editing("main") as open_items:
        open_items.put(memory.by_hand(project, Kind.TODO, "Round once"))
        open_items.close(*open_items.of(Kind.FILE, "main"), Reason.DELETED)
    assert (
        texts(Kind.TODO) == ["Round once"]
        and texts(Kind.FILE) == []
        and list(ledger.open_branches()) == ["main"]
    )
    assert publish.publish(project, "mine") == [project.root / "HANDOVER.md"]
    assert "Round once" in revisions.named(Revision.select().order_by(Revision.id.desc()).get().revision).text
    forget.forget(project, *forget.choose("Round once", False))
    assert memory.find("Round once") == [] and "Round once" not in (project.root / "HANDOVER.md").read_text()


def notes():
    handing.save(project, {Kind.GOAL: "Tax"})
    assert publish.sheet(project).title == "Tax" and handing.problems(project) == []
    assert [(row.branch, row.title) for row in branches.board(project)] == [("main", "Tax")]
    undo, deleted = branches.resolve(project, "main")
    assert (
        deleted is None and texts(Kind.REQUEST) == [] and revisions.numbered(undo).cause == "before resolve"
    )
    assert memory.restore(project, undo)[1] == "main" and texts(Kind.REQUEST) == ["Add the tax"]
    assert (
        status.gather(project)["queue"]["done"] == 3 and status.outline(project)["agents"]["codex"]["enabled"]
    )
    assert template.load(project)[1] == "" and options.caught_up("show").root == project.root


def whole_agents():
    session = Session.get()
    path, seen = project.root / session.transcript, []
    assert Claude().hook_file() == agents.get("claude").hook_file() and Codex().title == "Codex"
    assert "Stop" in projects.events_for(Claude()) and "Never push" in handing.brief_text(project, Codex())
    assert any(
        getattr(event, "text", "") == "Add the tax"
        for event in transcript.read(path, Claude(), transcript.Cursor())
    )
    reading = sessions.read(path, project.cleaner, lambda event, extractor: seen.append(extractor.session))
    assert reading.id == seen[-1] == sessions.read(path, project.cleaner).id == session.id and reading.items
    assert fill.of(session).tokens == 1000 and fill.checkpoint(project, session, "mine").exists()
    records.of_session(project, session)
    assert list(project.state.glob(f"records/*{session.id}*"))


def upkeep_and_leaving():
    upkeep.prune(project, always=True)
    assert inbox.stamped(project.place, "upkeep") and "--fix" in doctor.FIX
    assert projects.enable(project, [Claude()], projects.Options(monitor=True)) and Job.select().count() == 3
    assert [known.root for known in projects.known()] == [project.root]
    changes, problems = projects.uninstall(project, purge=False)
    assert changes and problems == [] and project.agents == []


for step in (queue_by_hand, queue_through_huey, models, items, notes, whole_agents, upkeep_and_leaving):
    step()
