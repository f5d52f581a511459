"""The calling lane's work: one summarizer call. A kill may repeat a call, never its effect."""

import threading
import time
from dataclasses import dataclass

from handover.agents.calls import CallError, Completion, Trouble, classify
from handover.pipeline import summaries, sync
from handover.store.handle import Store
from handover.store.rows import JobState, Turn
from handover.summarize import answer
from handover.summarize.prompt import Prompt
from handover.summarize.summarizer import Summarizer
from handover.summarize.supervise import CallInterruptedError
from handover.tasks import agenda, log, retry
from handover.text import one_line

_STORED_TEXT = 20_000


@dataclass
class _Attempt:
    run: int
    started: float
    summarizer: Summarizer
    turns: list[Turn]
    prompt: Prompt
    completion: Completion


def call(store: Store, summarizer: str, subject: str, interrupt: threading.Event) -> None:
    attempt = _begin(store, summarizer, subject, interrupt)
    if attempt is None:
        return
    try:
        attempt.completion = attempt.summarizer.complete(attempt.prompt.text)
        checked = answer.validate(attempt.completion.text, attempt.prompt, store.project.cleaner)
    except answer.InvalidAnswerError as invalid:
        _failed(store, attempt, _refusal(attempt.completion.text, invalid))
    except CallError as error:
        _failed(store, attempt, error)
    except CallInterruptedError:
        _interrupted(store, attempt)
    else:
        _succeeded(store, attempt, checked)


def _due(store: Store, summarizer: str, subject: str) -> agenda.Call | None:
    now = time.time()
    for call in agenda.calls(store, now):
        is_meant = not summarizer or (call.summarizer, call.subject) == (summarizer, subject)
        if is_meant and call.at <= now:
            return call
    return None


def _begin(store: Store, name: str, subject: str, interrupt: threading.Event) -> _Attempt | None:
    """Mark the jobs as running, unless the call is no longer due or has nothing to tell."""
    with store.transaction():
        due = _due(store, name, subject)
        if due is None or interrupt.is_set():
            return None
        summarizer = Summarizer(due.summarizer, store.project.settings, interrupt=interrupt)
        turns = summaries.next_part(store, due.jobs, due.subject, agenda.PART_BYTES)
        store.jobs.finish_empty()
        if not turns:
            return None
        prompt = summaries.prompt_for(store, turns)
        run = store.runs.start(summarizer.name, prompt.text)
        store.jobs.start({turn.job for turn in turns if turn.job}, run)
    return _Attempt(run, time.time(), summarizer, turns, prompt, Completion(""))


def _refusal(text: str, invalid: answer.InvalidAnswerError) -> CallError:
    said = classify(text[:300])  # A client may print its limit as if it were the answer.
    if said.trouble is Trouble.LIMIT and "{" not in text:
        return said
    return CallError(Trouble.PASSING, f"the answer was refused: {invalid}")


def _succeeded(store: Store, attempt: _Attempt, checked: answer.Answer) -> None:
    with store.transaction():
        summaries.apply(store, checked, attempt.turns)
        for job in store.jobs.of_run(attempt.run):
            store.jobs.change(job.id, state=JobState.PENDING, attempts=0, urgent=True, error="")
        store.jobs.finish_empty()
        _close(store, attempt, "")
    sync.write_outdated(store, "model")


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
            if again.hold:
                store.jobs.change(job.id, urgent=True)
                store.runs.hold(summarizer.name, again.hold)
        _close(store, attempt, message)


def _close(store: Store, attempt: _Attempt, error: str) -> None:
    completion, summarizer = attempt.completion, attempt.summarizer
    outcome = {"model": summarizer.model, "seconds": round(time.time() - attempt.started, 2), "error": error}
    store.runs.change(
        attempt.run,
        state=JobState.FAILED if error else JobState.DONE,
        answer=store.project.cleaner(completion.text, _STORED_TEXT),
        tokens_in=completion.tokens_in,
        tokens_out=completion.tokens_out,
        cost=completion.cost,
        **outcome,
    )
    action = "run_failed" if error else "run_done"
    log.record(store.project.state, action, run=attempt.run, summarizer=summarizer.name, **outcome)


def recover(store: Store, why: str) -> bool:
    """Put back the jobs of a call that ended without a result, and tell whether there were any."""
    policy = retry.RetryPolicy.of(store.project.settings)
    with store.transaction():
        jobs = store.jobs.in_state(JobState.RUNNING)
        for job in jobs:
            store.jobs.change(job.id, state=policy.after_kill(job.attempts).state, not_before=0, error=why)
        store.runs.fail_running(why)
    return bool(jobs)
