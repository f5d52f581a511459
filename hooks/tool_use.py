"""The handler of a tool's call, for `on --monitor`: now and then it has the turn read so far. Standard library only."""

from handover.hooks.delivery import Delivery

_MONITOR_SECONDS = 5


def handle(hook: Delivery) -> str:
    job = hook.register()
    # A subagent's tool calls may carry its own transcript under the parent's session id.
    is_wanted = (
        job["transcript"] and "monitor" in hook.worktree.switched_on() and not hook.payload.text("agent_id")
    )
    if is_wanted and hook.inbox.flags.claim("monitor", "", _MONITOR_SECONDS):
        hook.queue(job)
    else:
        hook.queue_nothing()
    return ""
