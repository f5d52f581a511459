"""The handler of a tool's call, for `on --monitor`: now and then it has the turn read so far. Standard library only."""

from handover.hooks.delivery import Delivery

_MONITOR_SECONDS = 5


def handle(hook: Delivery) -> str:
    if hook.agent == "qwen" and (subagent := hook.payload.text("agent_id")):
        return _rules_after_first_tool(hook, subagent)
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


def _rules_after_first_tool(hook: Delivery, subagent: str) -> str:
    """Qwen Code keeps from most subagents what the hook at their start has printed."""
    if not hook.inbox.flags.claim(f"once first tool {subagent}", "", float("inf")):
        return ""
    hook.load_library()
    from handover.hooks import subagent_start

    return subagent_start.handle(hook)
