"""The handler of the status line, which tells the quota."""

import time

from handover import agents
from handover.hooks.delivery import Delivery
from handover.host import system
from handover.ingest import quota
from handover.model.events import Quota
from handover.store import inbox


def handle(hook: Delivery) -> str:
    """The client kills this as soon as it has a newer status, so the store is left to another process."""

    def warn(warning: str) -> None:
        with inbox.Inbox(hook.worktree) as opened:
            opened.flags.notify(hook.session, f"handover: {warning}")
        if not inbox.switched_on("NO_WORKER"):  # The model pass is made while the account still answers.
            system.spawn_detached([*system.PYTHON, "-m", "handover.tasks.worker", hook.worktree.root])

    agent = agents.get(hook.agent)
    if windows := tuple(agent.meter.windows(hook.payload.fields)):
        signs = quota.Signs(Quota(time.time(), windows))
        on_warning = warn if hook.agent in hook.worktree.switched_on() else None
        quota.learn(agent, hook.payload.text("transcript_path"), signs, on_warning)
    return ""
