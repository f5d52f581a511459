"""The second task: one summarizer call for the turns that are due. A kill may repeat a call, never its effect."""

import time
from typing import Any

from handover.agents.calls import CallError, Completion, Trouble, classify
from handover.errors import HandoverError
from handover.host.files import read_text
from handover.items import Reason, Source, State
from handover.note import template
from handover.pipeline import sync
from handover.project import Project
from handover.store import ledger as stored
from handover.store.models import WAITING, Hold, ItemRow, Job, JobState, Run, Session, Turn, db
from handover.summarize import answer, prompt
from handover.summarize.summarizer import Summarizer
from handover.tasks import log, schedule

# A limit that names no reset time is tried again after this long.
_UNKNOWN_RESET = 900
_STORED_TEXT = 20_000


def run(project: Project) -> None:
    with db.atomic():
        due = schedule.next_call(project, time.time())
        turns = _next_part(project, due) if due and due.at <= time.time() else []
        if not due or not turns:
            return
        summarizer = Summarizer(due.summarizer, project.settings)
        asked = _prompt(project, turns)
        record = Run.create(summarizer=due.summarizer, started=time.time(), prompt=asked.text)
        covered = Job.id.in_(list({turn.job for turn in turns}))
        # Counted before the call, so that a call that keeps killing the consumer ends as failed.
        Job.update(state=JobState.RUNNING, attempts=Job.attempts + 1, run=record.id).where(covered).execute()
    completion = Completion("")
    try:
        completion = summarizer.complete(asked.text)
        checked = answer.validate(completion.text, asked, project.cleaner)
    except answer.InvalidAnswerError as invalid:
        said = classify(completion.text[:300])  # A client may print its limit as if it were the answer.
        error = (
            said
            if said.trouble is Trouble.LIMIT and "{" not in completion.text
            else CallError(Trouble.PASSING, f"the answer was refused: {invalid}")
        )
        _failed(project, record, summarizer, completion, error)
    except CallError as error:
        _failed(project, record, summarizer, completion, error)
    else:
        with db.atomic():
            _apply(checked, turns)
            Job.update(state=JobState.PENDING, attempts=0, urgent=True, error="").where(covered).execute()
            _finish_empty(due.jobs)
            _close(project, record, summarizer, completion, "")
        sync.catch_up(project, "model", here=False)


def _next_part(project: Project, due: schedule.Due) -> list[Turn]:
    """The oldest unsent turns of one branch, up to the size of one call."""
    owned = Turn.job.in_(due.jobs[:5000])
    if not project.settings.flag("summarizer.enabled"):
        Turn.update(digest="", job=None).where(owned).execute()
    Turn.update(job=None).where(owned, Turn.digest == "").execute()
    _finish_empty(due.jobs)
    part: list[Turn] = []
    size = 0
    for turn in Turn.select().where(owned).order_by(Turn.id):
        if not part or turn.branch == part[0].branch:
            size += len(turn.digest.encode())
            if part and size > schedule.PART_BYTES * 1.25:
                break
            part.append(turn)
    return part


def _finish_empty(ids: tuple[int, ...]) -> None:
    owners = Turn.select(Turn.job).where(Turn.job.is_null(False))
    Job.update(state=JobState.DONE).where(
        Job.id.in_(ids[:5000]), Job.id.not_in(owners), Job.state.in_(WAITING)
    ).execute()


def _prompt(project: Project, turns: list[Turn]) -> prompt.Prompt:
    session = Session.get_or_none(Session.id == turns[-1].session)
    worktree = (session and project.sibling(session.root)) or project
    try:
        policy = template.read(worktree, template.PROMPT)[:20_000]
    except (HandoverError, OSError):
        policy = read_text(template.packaged(template.PROMPT))
    told = [prompt.Told(turn.id, turn.digest, turn.prompt) for turn in turns]
    return prompt.build(policy, template.load(worktree)[0], stored.open_items(turns[0].branch), told)


def _apply(checked: answer.Answer, sent: list[Turn]) -> None:
    now = {turn.id: turn for turn in Turn.select().where(Turn.id.in_([turn.id for turn in sent]))}
    branch = now[sent[0].id].branch  # The session may have moved on to a new branch during the call.
    sources = {turn.id: Source(turn.agent, turn.session, turn.number, turn.at) for turn in sent}
    ended = ItemRow.select(ItemRow.id).where(ItemRow.state != State.OPEN, ItemRow.branch.in_([branch, ""]))
    barred = {id for (id,) in db.execute(ended.where(ItemRow.reason.not_in([Reason.OLD, Reason.REPLACED])))}
    with stored.editing(branch) as ledger:
        answer.apply(checked, ledger, branch, sources, barred)
    for turn in sent:
        # What was added to a turn during the call waits for that turn's next job.
        Turn.update(digest=now[turn.id].digest.removeprefix(turn.digest), job=None).where(
            Turn.id == turn.id
        ).execute()
    for session in Session.select(Session.root).where(Session.id.in_([turn.session for turn in sent])):
        stored.mark_stale(session.root)


def _failed(
    project: Project, record: Run, summarizer: Summarizer, completion: Completion, error: CallError
) -> None:
    now, message = time.time(), project.cleaner(" ".join(str(error).split()), 500)
    lasting = error.trouble in (Trouble.LOGIN, Trouble.MODEL, Trouble.SETUP)
    message = (
        f"{summarizer.name}: {message.rstrip('.')}. {summarizer.remedy(error) if lasting else ''}".strip()
    )
    with db.atomic():
        for job in list(Job.select().where(Job.run == record.id, Job.state == JobState.RUNNING)):
            change: dict[str, Any] = {
                "state": JobState.RETRYING,
                "not_before": now + schedule.backoff(project, job.attempts),
            }
            if error.trouble is Trouble.LIMIT and error.resets:  # Waiting out a limit uses up no attempt.
                change |= {"attempts": job.attempts - 1, "not_before": 0, "urgent": True}
                until = error.resets if error.resets > now else now + 60
                Hold.insert(summarizer=summarizer.name, until=until).on_conflict_replace().execute()
            elif lasting or job.attempts >= project.settings.number("summarizer.attempts"):
                change["state"] = JobState.FAILED
            elif error.trouble is Trouble.LIMIT:
                change["not_before"] = now + _UNKNOWN_RESET
            Job.update(error=message, **change).where(Job.id == job.id).execute()
        _close(project, record, summarizer, completion, message)


def _close(project: Project, record: Run, summarizer: Summarizer, completion: Completion, error: str) -> None:
    record.state, record.error, record.model = (
        JobState.FAILED if error else JobState.DONE,
        error,
        summarizer.model,
    )
    record.seconds, record.answer = (
        round(time.time() - record.started, 2),
        project.cleaner(completion.text, _STORED_TEXT),
    )
    record.tokens_in, record.tokens_out, record.cost = (
        completion.tokens_in,
        completion.tokens_out,
        completion.cost,
    )
    record.save()
    facts = {
        "summarizer": summarizer.name,
        "model": summarizer.model,
        "seconds": record.seconds,
        "error": error,
    }
    log.record(project.state, "run_failed" if error else "run_done", run=record.id, **facts)


def recover(project: Project, why: str) -> None:
    """Put back the jobs of a call that ended without a result."""
    with db.atomic():
        running = Job.state == JobState.RUNNING
        spent = Job.attempts >= project.settings.number("summarizer.attempts")
        Job.update(state=JobState.FAILED, error=why).where(running, spent).execute()
        Job.update(state=JobState.RETRYING, not_before=0, error=why).where(running).execute()
        Run.update(state=JobState.FAILED, error=why).where(Run.state == JobState.RUNNING).execute()
