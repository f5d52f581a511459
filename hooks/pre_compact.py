"""The handler of the moment before a compaction."""

from handover import agents
from handover.commands import access
from handover.compaction import context, records
from handover.hooks import late_brief, once
from handover.hooks.delivery import Delivery
from handover.ingest import bodies
from handover.model.items import Item, Kind, Origin
from handover.project import Project
from handover.tasks import worker
from handover.text import clip, one_line

_STEER_LIMIT = 6000
_KEEP = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"


def handle(hook: Delivery) -> str:
    """Take a checkpoint, and return what the client should add to its request for a summary."""
    hook.register()
    hook.close()
    hook.debug("caught up")
    project = Project(hook.worktree)
    once.release(hook.worktree, f"brief {hook.session} compact")
    with access.caught_up(project, "compaction", seconds=late_brief.CATCH_UP_SECONDS) as store:
        session = store.sessions.get(hook.session)
        if session is None or not once.claim(hook.worktree, f"snapshot {session.id}", session.seen):
            return ""
        context.take_checkpoint(store, session, "compaction", backup=project.settings.compaction.backup)
        records.of_stored_session(store, session, "precompact")
        worker.summarize_now(store, session.id)
        items = [*bodies.personal_rules(project), *store.items.open_in(session.branch, session.topic)]
    return _steering(items) if agents.get(hook.agent).hooks.steerable else ""


def _steering(items: list[Item]) -> str:
    lines = [
        f"- The user's {kind}: {one_line(item.text)}\n"
        for kind in (Kind.RULE, Kind.CONSTRAINT)
        for item in items
        if item.kind is kind and item.is_users
    ]
    failing = [item for item in items if item.kind is Kind.FAILURE and item.origin is not Origin.IMPORTED]
    lines[20:20] = [f"- Still failing: {clip(one_line(item.text), 160)}\n" for item in failing]
    while sum(map(len, lines)) > _STEER_LIMIT:
        lines.pop()
    return f"{_KEEP}:\n{''.join(lines)}" if lines else f"{_KEEP}.\n"
