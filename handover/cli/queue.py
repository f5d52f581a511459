"""flush, jobs, retry, logs."""

import json
import time
from pathlib import Path
from typing import Any

import click

from handover.cli import options, output
from handover.cli.project import waiting_for
from handover.service import handing
from handover.store import database, inbox
from handover.store import jobs as table
from handover.store.models import Job, Run
from handover.tasks import control, log
from handover.text import iso, plural


def _job_json(job: Job) -> dict[str, Any]:
    fields = ("id", "state", "agent", "event", "session", "branch", "attempts", "transcript")
    return {
        **{name: getattr(job, name) for name in fields},
        "created": iso(job.created),
        "error": job.error or None,
    }


@click.command()
@click.option(
    "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Then leave the rest to the background."
)
@options.as_json
def flush(timeout: float | None, as_json: bool) -> int:
    """Do all queued work now, and wait for it."""
    project = options.here()
    project.require_writable()

    def show(counts: dict[str, int]) -> None:
        if left := [
            f"{counts[state]} {state}" for state in ("running", "pending", "retrying") if counts[state]
        ]:
            output.progress("Working: " + ", ".join(left))

    result = control.flush(project, show, float("inf") if timeout is None else timeout)
    written = handing.save(project)
    problems = handing.problems(project)
    if as_json:
        listed = {
            "failed": list(map(_job_json, result.failed)),
            "waiting": list(map(_job_json, result.waiting)),
        }
        output.data({"done": result.done, **listed, "written": list(map(str, written)), "problems": problems})
    else:
        output.say(
            f"{result.done} done, {len(result.failed)} failed"
            + (f", {len(result.waiting)} waiting" if result.waiting else "")
        )
        for job in (*result.failed, *result.waiting):
            if job.error:
                output.say(f"Job {job.id} ({job.state}): {job.error}\n  Retry: handover retry {job.id}")
        if result.due and result.due.at > time.time():
            output.say("Next call: " + waiting_for(result.due.reason, result.due.at))
        elif result.waiting:
            going = control.consumer_pid(project)
            output.say(
                "The rest goes on in the background."
                if going
                else "The consumer could not finish. See `handover logs`."
            )
        for line in (*(f"Wrote {path}" for path in written), *problems):
            output.say(line)
    return int(bool(result.failed or result.waiting or problems))


@click.command()
@click.argument("id", type=int, required=False)
@click.option("--limit", type=click.IntRange(1), default=30, help="How many jobs.")
@options.as_json
def jobs(id: int | None, limit: int, as_json: bool) -> None:
    """List the jobs, or show one with its prompt and answer."""
    project = options.here()
    database.connect(project, repair=False)
    control.wake_if_due(project)
    if id is None:
        listed = list(Job.select().order_by(Job.id.desc()).limit(limit))
        rows = [
            (j.id, j.state, j.agent, j.event, output.local_time(j.created)[5:], j.error or j.branch)
            for j in listed
        ]
        output.data({"jobs": list(map(_job_json, listed))}) if as_json else output.table(
            ("Id", "State", "Agent", "Hook", "When", "Branch or error"), rows
        )
        return
    job = table.get(id)
    run = Run.select().where(Run.id == job.run).dicts().first()
    if as_json:
        output.data({**_job_json(job), "run": run and {**run, "started": iso(run["started"])}})
        return
    for name, value in _job_json(job).items():
        output.labeled(name.capitalize(), "none" if value is None else str(value), 12)
    if run:
        cost = (
            f"{run['seconds']} s, {run['tokens_in']} tokens in, {run['tokens_out']} out, ${run['cost']:.4f}"
        )
        output.labeled(
            "Run", f"{run['id']} by {run['summarizer']} {run['model']}: {run['state']}, {cost}", 12
        )
        output.say(f"\n--- Prompt\n{run['prompt'] or '(no longer kept)'}\n--- Answer\n{run['answer']}")


@click.command()
@click.argument("id", type=int, required=False)
@click.option("--all", "every", is_flag=True, help="Every job that failed or waits for a retry.")
@options.as_json
def retry(id: int | None, every: bool, as_json: bool) -> None:
    """Queue a failed job again."""
    if every == (id is not None):
        raise click.UsageError("Give a job's id, or --all.")
    project = options.here()
    project.require_writable()
    database.connect(project)
    ids = table.retry(id)
    control.wake_if_due(project)
    text = (
        f"Queued {plural(len(ids), 'job')} again. `handover flush` waits for the result."
        if ids
        else "No job has failed."
    )
    output.data({"retried": ids}) if as_json else output.say(text)


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@click.option("-n", "--lines", type=click.IntRange(0), default=50, help="How many of the last lines.")
@options.as_json
def logs(follow: bool, lines: int, as_json: bool) -> None:
    """Print the log of the consumer and the hooks."""
    project = options.here()
    project.require_known()
    offsets = {project.state / name: 0 for name in (log.NAME, inbox.HOOK_LOG)}
    records = _new_records(offsets)[-lines:] if lines else _new_records(offsets)[:0]
    while True:
        for record in records:
            rest = " ".join(
                f"{key}={value}"
                for key, value in record.items()
                if value != "" and key not in ("timestamp", "level", "event")
            )
            output.say(
                json.dumps(record, ensure_ascii=False)
                if as_json
                else f"{record['timestamp'][:19]}Z {record['event']} {rest}"
            )
        if not follow:
            return
        time.sleep(0.2)
        records = _new_records(offsets)


def _new_records(offsets: dict[Path, int]) -> list[dict[str, Any]]:
    records = []
    for path, offset in offsets.items():
        data = path.read_bytes() if path.exists() else b""
        start = offset if offset <= len(data) else 0  # A shorter file has been rotated.
        offsets[path] = data.rfind(b"\n") + 1
        for line in data[start : offsets[path]].decode("utf-8", "replace").splitlines():
            when, action, detail, *_ = *line.split(" ", 2), "", ""
            try:
                records.append({"timestamp": "", "event": "", **json.loads(line)})
            except (ValueError, TypeError):
                records.append({"timestamp": when, "event": f"hook_{action}", "detail": detail})
    return sorted(records, key=lambda record: record["timestamp"][:19])
