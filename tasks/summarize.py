"""The task `summarize`: one summarizer call. A kill may repeat a call, never its effect."""

import threading
import time

from msgspec import Struct

from handover.agents.account import NoKeyError, NoRouteError
from handover.agents.headless import CallError, Completion, Trouble, classify
from handover.ingest import catch_up, notices, summaries
from handover.model.job import WAITING, JobState
from handover.store.rows import CallState, Turn
from handover.store.store import Store
from handover.summarize import answer, form
from handover.summarize.call_model import CallInterruptedError, Summarizer
from handover.tasks import log, retry, when_to_call_model
from handover.text import one_line

_STORED_TEXT = 20_000
# Longer than a worker lingers, so that the next one can come from a hook with the session's environment.
_ANOTHER_WORKER = 120
_LONGEST_WITHOUT_KEY = 86400


class _Attempt(Struct):
    run: int
    started: float
    summarizer: Summarizer
    question: summaries.Question
    # An earlier answer about these turns could not be used.
    is_second: bool
    completion: Completion


def run(store: Store, summarizer: str = "", topic: str = "", *, interrupt: threading.Event) -> None:
    """Make this call, or with no summarizer the one that is due first."""
    attempt = _prepare(store, summarizer, topic, interrupt)
    if attempt is None:
        return
    prompt = attempt.question.prompt
    try:
        attempt.completion = attempt.summarizer.complete(prompt.text)
        checked = answer.check(attempt.completion.text, prompt, store.project.cleaner)
    except form.InvalidAnswerError as invalid:
        _refused(store, attempt, invalid)
    except CallError as error:
        _failed(store, attempt, error)
    except CallInterruptedError:
        _interrupted(store, attempt)
    else:
        _succeeded(store, attempt, checked)


def _due(store: Store, summarizer: str, topic: str) -> when_to_call_model.DueCall | None:
    now = time.time()
    for call in when_to_call_model.calls(store, now):
        is_meant = not summarizer or (call.summarizer, call.topic) == (summarizer, topic)
        if is_meant and call.at <= now:
            return call
    return None


def _prepare(store: Store, name: str, topic: str, interrupt: threading.Event) -> _Attempt | None:
    """Finding the route reads files, so it is done between two transactions."""
    with store.transaction():
        due = _due(store, name, topic)
        job = due and _turns_of(store, due) and store.jobs.get(due.jobs[-1])
    if not (due and job) or interrupt.is_set():
        return None
    try:
        route = summaries.route(store, due.summarizer, job)
    except NoRouteError as error:
        _withhold(store, due, error)
        return None
    return _begin(store, due, Summarizer(due.summarizer, store.project.settings, "", interrupt, route))


def _turns_of(store: Store, due: when_to_call_model.DueCall) -> list[Turn]:
    turns = summaries.next_part(store, due.jobs, due.topic, when_to_call_model.PART_BYTES)
    store.jobs.finish_empty()
    return turns


def _begin(store: Store, due: when_to_call_model.DueCall, summarizer: Summarizer) -> _Attempt | None:
    """Mark the jobs as running, unless there is nothing to tell."""
    with store.transaction():
        turns = _turns_of(store, due)
        if not turns:
            return None
        jobs = {turn.job for turn in turns if turn.job}
        last = store.calls.get(max(job.run for job in filter(None, map(store.jobs.get, jobs))))
        refusal = ""
        if last and last.state is not CallState.DONE:
            refusal = last.refusal
        question = summaries.question(store, turns, refusal)
        run = store.calls.start(summarizer.name, question.prompt.text, refusal)
        store.jobs.start(jobs, run)
    summarizer.schema = form.schema(question.prompt.headings)
    return _Attempt(run, time.time(), summarizer, question, bool(refusal), Completion(""))


def _withhold(store: Store, due: when_to_call_model.DueCall, error: NoRouteError) -> None:
    """The turns stay in the note as they were quoted. Only a key is waited for, which another process may have."""
    now, message = time.time(), f"{due.summarizer}: {summaries.WITHHELD} {error}."
    with store.transaction():
        for job in filter(None, map(store.jobs.get, due.jobs)):
            if job.state not in WAITING:
                continue
            if isinstance(error, NoKeyError) and now - job.created < _LONGEST_WITHOUT_KEY:
                remedy = f"{message} `handover flush` in a shell that has it makes the call."
                store.jobs.change(
                    job.id, state=JobState.RETRYING, not_before=now + _ANOTHER_WORKER, error=remedy
                )
                continue
            for turn in store.turns.owned_by([job.id]):
                store.turns.change(turn.id, digest="", job=None)
            store.jobs.change(job.id, state=JobState.DONE, error=message)
    log.record(store.project.state, "call_withheld", summarizer=due.summarizer, error=message)


def _refused(store: Store, attempt: _Attempt, invalid: form.InvalidAnswerError) -> None:
    """A model gets one more try, and is told what was wrong."""
    text = attempt.completion.text
    said = classify(text[:300])  # A client may print its limit as if it were the answer.
    if said.trouble is Trouble.LIMIT and "{" not in text:
        _failed(store, attempt, said)
        return
    with store.transaction():
        store.calls.change(
            attempt.run, refusal=f"Your last answer (call {attempt.run}) was of no use: {invalid}."
        )
        jobs = store.jobs.of_run(attempt.run)
        _failed(store, attempt, CallError(Trouble.PASSING, f"the answer was refused: {invalid}"))
        if attempt.is_second:
            for job in jobs:
                store.jobs.change(job.id, state=JobState.FAILED)


def _succeeded(store: Store, attempt: _Attempt, checked: answer.CheckedAnswer) -> None:
    with store.transaction():
        summaries.apply(store, checked, attempt.question)
        for job in store.jobs.of_run(attempt.run):
            store.jobs.change(job.id, state=JobState.PENDING, attempts=0, urgent=True, error="")
        store.jobs.finish_empty()
        store.calls.change(
            attempt.run, dropped=store.project.cleaner("\n".join(checked.dropped), _STORED_TEXT)
        )
        _close(store, attempt, "")
    notices.about_summarizer(store, works=True)
    catch_up.write_outdated(store, "model")
    store.index.catch_up()


def _interrupted(store: Store, attempt: _Attempt) -> None:
    with store.transaction():
        for job in store.jobs.of_run(attempt.run):
            store.jobs.change(job.id, state=JobState.PENDING, attempts=job.attempts - 1)
        _close(store, attempt, "the call was interrupted")


def _failed(store: Store, attempt: _Attempt, error: CallError) -> None:
    policy, summarizer = retry.RetryPolicy.of(store.project.settings), attempt.summarizer
    said = store.project.cleaner(one_line(str(error)), 500).rstrip(".")
    remedy = summarizer.remedy(error) if retry.is_lasting(error) else ""
    message = f"{summarizer.name}: {said}. {remedy}".strip()
    with store.transaction():
        for job in store.jobs.of_run(attempt.run):
            again = policy.after_call(job.attempts, error, time.time())
            store.jobs.change(
                job.id, state=again.state, attempts=again.attempts, not_before=again.not_before, error=message
            )
            if again.state is JobState.FAILED or retry.is_lasting(error):
                notices.about_summarizer(store, works=False)
            if again.hold:
                store.jobs.change(job.id, urgent=True)
                store.calls.hold(summaries.holder(store, summarizer.name, job), again.hold)
        _close(store, attempt, message)


def _close(store: Store, attempt: _Attempt, error: str) -> None:
    completion, summarizer = attempt.completion, attempt.summarizer
    outcome = {"model": summarizer.model, "seconds": round(time.time() - attempt.started, 2), "error": error}
    state, action = CallState.DONE, "run_done"
    if error:
        state, action = CallState.FAILED, "run_failed"
    store.calls.change(
        attempt.run,
        state=state,
        answer=store.project.cleaner(completion.text, _STORED_TEXT),
        tokens_in=completion.tokens_in,
        tokens_out=completion.tokens_out,
        cost=completion.cost,
        fallback=summarizer.fallback,
        **outcome,
    )
    log.record(store.project.state, action, run=attempt.run, summarizer=summarizer.name, **outcome)


def recover(store: Store, why: str) -> bool:
    """Put back the jobs of a call that ended without a result, and tell whether there were any."""
    policy = retry.RetryPolicy.of(store.project.settings)
    with store.transaction():
        jobs = store.jobs.in_state(JobState.RUNNING)
        for job in jobs:
            store.jobs.change(job.id, state=policy.after_kill(job.attempts).state, not_before=0, error=why)
        store.calls.fail_running(why)
    return bool(jobs)
