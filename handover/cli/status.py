"""status."""

from collections import Counter
from collections.abc import Iterator

import click
from msgspec import to_builtins

from handover import agents
from handover.cli import options, output
from handover.commands.everywhere import why_idle
from handover.commands.health import Health
from handover.commands.status import AccountStatus, AgentStatus, Status, status
from handover.project import Project
from handover.tasks.when_to_call_model import Delay
from handover.text import ago, clip, epoch, one_line, plural

Lines = Iterator[tuple[str, str]]


@click.command()
@options.as_json
def status_command(as_json: bool) -> None:
    """Show the topic, whether recording works, the queue and the cost."""
    project = Project.at()
    state = status(project)
    if as_json:
        output.data(to_builtins(state))
    elif not project.known:
        output.say("\n".join([why_idle(project), *state.problems]))
    else:
        for label, text in (
            *_lead(state),
            *_project(state),
            *_search(state),
            *_queue(state),
            *_context(state),
            *_attention(state),
        ):
            output.labeled(label, text, 12)


def waiting_for(reason: Delay, at: float) -> str:
    when = output.local_time(at)
    return {
        Delay.QUIET: f"at {when}, after a pause in the work; `handover flush` makes it now",
        Delay.RETRY: f"a retry at {when}, or with the first hook or command after that",
        Delay.USAGE_LIMIT: f"usage limit: it resets at {when}, and the first hook or command after that retries",
        Delay.DAILY_CAP: f"the daily cap is reached; calls resume at {when} (setting summarizer.daily_calls)",
    }[reason]


def _lead(state: Status) -> Lines:
    if topic := state.topic:
        yield "Topic", f"{topic.id}  {clip(one_line(topic.title), 60) or 'untitled'}"
        about = (output.state(topic.phase), agents.title(topic.agent), ago(epoch(topic.updated)))
        line = ", ".join(filter(None, about))
        if topic.behind:
            line += "; newer work is not read yet"
        yield "", line
    else:
        yield "Topic", "no current work on this branch"
    yield "Recording", Health(state.recording_fault or "", epoch(state.last_turn)).in_words()
    yield "", ""


def _project(state: Status) -> Lines:
    switch = "on" if state.enabled else "off"
    yield "Project", f"{switch} in {state.root}, branch {state.branch}"
    written = "not written yet"
    if state.updated:
        written = f"updated {ago(epoch(state.updated))}"
    yield "Note", f"{state.note}, {written}"
    if state.note_kept_out:
        yield "", state.note_kept_out
    for name, agent in state.agents.items():
        line = _agent(name, agent)
        if not agent.program:
            line += " (not installed)"
        yield agents.title(name), line
        if not agent.accounts:
            yield from _quota(agent)
        for account in agent.accounts:
            words = "; ".join(line for _, line in _quota(account))
            yield "", f"{account.folder}: {words or 'no quota is known'}"


def _search(state: Status) -> Lines:
    if not state.meaning.on:
        yield "Search", "by words"
    elif state.meaning.fault:
        yield "Search", f"by words only. {state.meaning.fault}"
    elif state.meaning.waiting:
        yield "Search", f"by words and meaning, with {plural(state.meaning.waiting, 'line')} still to read"
    else:
        yield "Search", "by words and meaning"


def _quota(agent: AgentStatus | AccountStatus) -> Lines:
    if agent.limited_until:
        yield "", f"at its usage limit until {output.local_time(epoch(agent.limited_until))}"
    for used in agent.quota:
        yield (
            "",
            f"{used.percent:.0f}% of the {used.window} quota used; resets {output.local_time(epoch(used.resets))}",
        )


def _agent(name: str, agent: AgentStatus) -> str:
    if not agent.enabled:
        return "off"
    if agent.summarizer:
        return f"on, summarized by {agent.summarizer} {agent.model or ''}".strip()
    if agents.get(name).headless:
        return "on, no model"
    return "on, no model unless summarizer.agent or summarizer.command names one"


def _queue(state: Status) -> Lines:
    yield "Queue", ", ".join(f"{count} {name}" for name, count in state.queue.items())
    if state.worker:
        yield "Worker", f"running, pid {state.worker}"
    else:
        yield "Worker", "not running"
    if state.next_call:
        yield "Next call", waiting_for(state.next_call.reason, epoch(state.next_call.at))
    today = state.today
    cost = f", ${today.cost:.4f}" if today.cost else ""
    yield (
        "Today",
        f"{today.calls} of {today.cap} calls, {today.tokens_in:,} tokens in, {today.tokens_out:,} out{cost}",
    )


def _context(state: Status) -> Lines:
    if context := state.context:
        yield "Context", f"{context.share:.0%} of the way to a compaction ({context.tokens:,} tokens)"
    if compaction := state.compaction:
        verdicts = Counter(item["verdict"] for item in compaction["items"])
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "nothing to keep"
        yield (
            "Compaction",
            f"{ago(epoch(compaction['at']))}, audit: {counts}. `handover audit-compact` has the details.",
        )


def _attention(state: Status) -> Lines:
    for rule in state.new_rules:
        yield "New rule", f'"{clip(one_line(rule.text), 200)}" (`handover rules drop {rule.id[:6]}` if wrong)'
    if state.fallback:
        yield "Model", state.fallback
    if state.no_call:
        yield "No summary", state.no_call
    if error := state.last_error:
        yield "Last error", f"job {error.job} ({error.state}): {error.error}"
    for problem in state.problems:
        yield "Problem", problem
