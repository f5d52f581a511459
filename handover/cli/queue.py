"""flush, jobs, retry, logs."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click
from msgspec.structs import asdict

from handover.cli import options, output
from handover.cli.status import waiting_for
from handover.commands.flush import Flushed, flush
from handover.commands.jobs import JobDetail, job_detail, jobs
from handover.commands.logs import logs
from handover.commands.retry import retry
from handover.model.job import Job
from handover.store.rows import ModelCall
from handover.text import iso, plural

Counts = dict[str, int]
_LEFT = ("running", "pending", "retrying")


@click.command()
@click.option(
    "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Then leave the rest to the background."
)
@options.as_json
@click.option("--background", is_flag=True, help="Only read; leave the model calls to the background.")
def flush_command(timeout: float | None, as_json: bool, background: bool = False) -> int:
    """Do all queued work now, in this process.

    Ctrl-C leaves the rest pending. A usage limit and the daily cap still hold. It exits
    with 1 if a job has failed or has to wait.
    """
    seconds = math.inf if timeout is None else timeout
    with _display() as progress:
        result = flush(options.here(), progress, seconds, makes_calls=not background)
    if as_json:
        left = {
            "failed": list(map(_job_json, result.failed)),
            "waiting": list(map(_job_json, result.waiting)),
        }
        output.data({"done": result.done, **left, "written": result.written, "problems": result.problems})
    else:
        output.say("\n".join([*_outcome(result), *_outlook(result), *result.problems]))
    return int(not result.ok)


@click.command()
@click.argument("id", type=int, required=False)
@click.option("--limit", type=click.IntRange(1), default=30, help="How many jobs.")
@options.as_json
def jobs_command(id: int | None, limit: int, as_json: bool) -> None:
    """List the jobs, or show one with its prompt and answer."""
    if id is not None:
        _show_job(job_detail(options.here(), id), as_json)
        return
    listed = jobs(options.here(), limit)
    if as_json:
        output.data({"jobs": list(map(_job_json, listed))})
    else:
        output.table(("Id", "State", "Agent", "Hook", "When", "Branch or error"), map(_job_cells, listed))


@click.command()
@click.argument("id", type=int, required=False)
@click.option("--all", "every", is_flag=True, help="Every job that failed or waits for a retry.")
@options.as_json
def retry_command(id: int | None, every: bool, as_json: bool) -> None:
    """Queue a failed job again.

    That also lifts the wait for a usage limit.
    """
    if every == (id is not None):
        raise click.UsageError("Give a job's id, or --all.")
    ids = retry(options.here(), id)
    if as_json:
        output.data({"retried": ids})
    elif ids:
        output.say(f"Queued {plural(len(ids), 'job')} again. `handover flush` waits for the result.")
    else:
        output.say("No job has failed.")


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@click.option("-n", "--lines", type=click.IntRange(0), default=50, help="How many of the last lines.")
@options.as_json
def logs_command(follow: bool, lines: int, as_json: bool) -> None:
    """Print the log of the worker and the hooks."""
    for record in logs(options.here(), lines, follow):
        if as_json:
            fields = {"timestamp": record.timestamp, "event": record.event, **record.fields}
            output.say(json.dumps(fields, ensure_ascii=False))
        else:
            details = (
                f"{key}={value}" for key, value in record.fields.items() if value != "" and key != "level"
            )
            output.say(f"{record.timestamp[:19]}Z {record.event} {' '.join(details)}")


def _job_json(job: Job) -> dict[str, Any]:
    fields = ("id", "state", "agent", "event", "session", "branch", "attempts", "transcript")
    return {
        **{name: getattr(job, name) for name in fields},
        "created": iso(job.created),
        "error": job.error or None,
    }


def _left(counts: Counts) -> str:
    return ", ".join(f"{counts[state]} {state}" for state in _LEFT if counts[state])


@contextlib.contextmanager
def _display() -> Iterator[Callable[[Counts], None]]:
    """A bar on a terminal, and otherwise a line for each change."""
    if not sys.stderr.isatty():
        yield _print_left
        return
    with output.progress_bar() as show:
        most = 0

        def advance(counts: Counts) -> None:
            nonlocal most
            left = sum(counts[state] for state in _LEFT)
            most = max(most, left)
            show(f"Working: {_left(counts) or 'done'}", most - left, most)

        yield advance


def _print_left(counts: Counts) -> None:
    if left := _left(counts):
        output.progress(f"Working: {left}")


def _outcome(result: Flushed) -> Iterator[str]:
    waiting = f", {len(result.waiting)} waiting" if result.waiting else ""
    yield f"{result.done} done, {len(result.failed)} failed{waiting}"
    for job in (*result.failed, *result.waiting):
        if job.error:
            yield f"Job {job.id} ({job.state}): {job.error}\n  Retry: handover retry {job.id}"


def _outlook(result: Flushed) -> Iterator[str]:
    if result.next_call and result.next_call.at > time.time():
        yield "Next call: " + waiting_for(result.next_call.reason, result.next_call.at)
    elif result.waiting and result.goes_on:
        yield "The rest goes on in the background."
    elif result.waiting:
        yield "The rest is still queued. See `handover logs`."
    for path in result.written:
        yield f"Wrote {path}"


def _job_cells(job: Job) -> tuple[object, ...]:
    return (
        job.id,
        job.state,
        job.agent,
        job.event,
        output.local_time(job.created)[5:],
        job.error or job.branch,
    )


def _show_job(detail: JobDetail, as_json: bool) -> None:
    job, run = _job_json(detail.job), detail.run
    if as_json:
        output.data({**job, "run": run and {**asdict(run), "started": iso(run.started)}})
        return
    for name, value in job.items():
        text = "none" if value is None else str(value)
        output.labeled(name.capitalize(), text, 12)
    if run:
        _show_run(run)


def _show_run(run: ModelCall) -> None:
    cost = f"{run.seconds} s, {run.tokens_in} tokens in, {run.tokens_out} out, ${run.cost:.4f}"
    output.labeled("Run", f"{run.id} by {run.summarizer} {run.model}: {run.state}, {cost}", 12)
    if run.fallback:
        output.labeled("Model", run.fallback, 12)
    for entry in run.dropped.splitlines():
        output.labeled("Dropped", entry, 12)
    output.say(f"\n--- Prompt\n{run.prompt or '(no longer kept)'}\n--- Answer\n{run.answer}")
