"""The handler of a turn's end, however it came: it queues a job. Standard library only."""

from handover.hooks.delivery import Delivery


def handle(hook: Delivery) -> str:
    job = hook.register()
    if job["transcript"]:
        hook.queue(job)
    else:
        hook.queue_nothing()
    if hook.event != "SessionEnd":
        hook.inbox.flags.tell_others(hook.session, str(job["branch"]))
    hook.inbox.flags.close_turn(hook.session)

    is_first_stop = hook.event == "Stop" and not hook.payload.fields.get("stop_hook_active")
    if not (is_first_stop and "enforce" in hook.worktree.switched_on()):
        return ""
    hook.load_library()
    from handover.hooks import enforce

    return enforce.check(hook.worktree, hook.session)
