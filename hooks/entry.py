"""The one entry point of every hook: a table from event to handler. It exits 0 whatever happens.

The installed command starts Python without its site packages. The handlers that run in every turn, and the brief,
import the standard library alone; the rare ones have `Delivery.load_library` make the rest importable.
"""

import os
import sys

from handover.hooks import locate
from handover.hooks.delivery import TURN_ENDS, Delivery
from handover.hooks.payload import Payload
from handover.host import folders, quick_json
from handover.store import inbox

# The module of this package whose `handle` serves each event.
HANDLERS = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool_use",
    "Stop": "turn_end",
    "StopFailure": "turn_end",
    "Interrupt": "turn_end",
    "SessionEnd": "turn_end",
    "PreCompact": "pre_compact",
    "SubagentStart": "subagent_start",
    "Status": "status_line",
}
_NEED_THE_LIBRARY = ("pre_compact", "subagent_start", "status_line", "router")
# These keep files that tell whether they are alive, and their transcripts tell the rest.
_NOT_OBSERVED = ("claude", "codex")
# These can show a message to the user.
_SPEAKING = ("Stop", "UserPromptSubmit", "PostToolUse")


def main(agent: str, event: str = "", fallback: str = "", complaint: str = "") -> None:
    """Handle the payload on standard input, and end the process.

    `event` overrides the payload's name for it, for a client with other names; `fallback` stands
    in when the payload has none. `complaint` is a fault in the command line, which is only logged.
    """
    hook = Delivery(agent)
    try:
        output = _serve(hook, event, fallback)
        sys.stdout.buffer.write(output.encode("utf-8", "replace"))
        sys.stdout.flush()
        if inbox.switched_on("NO_WORKER"):  # No worker will come to tidy the database's log.
            hook.close()
        if complaint:
            raise ValueError(complaint)
    except BaseException as error:
        hook.log_error(error)
    finally:
        os._exit(0)


def _serve(hook: Delivery, event: str, fallback: str) -> str:
    if inbox.switched_on("WORKER"):
        return hook.debug("ignored: inside the summarizer")
    hook.payload = Payload.read()
    hook.event = event or hook.payload.text("hook_event_name") or fallback
    if hook.event not in HANDLERS or hook.payload.is_for_another_client:
        return hook.debug("ignored: unknown payload")
    # Copilot CLI's subagents fire the hooks of a session, under ids of their own.
    if hook.payload.text("parentAgentId") and hook.event != "SubagentStart":
        return hook.debug("ignored: a subagent")
    if inbox.switched_on("DISABLE"):
        _note_pause(hook)
        return hook.debug("ignored: disabled")

    hook.worktree = locate.of_folder(hook)
    if hook.event == "Status":  # The quota is the account's, so it counts in any folder.
        return _call(HANDLERS[hook.event], hook)
    hook.worktree = locate.of_session(hook)
    is_typed_command = hook.payload.text("prompt").lstrip().startswith(("@handover", "/handover"))
    if hook.event == "UserPromptSubmit" and is_typed_command and (answer := _call("router", hook)):
        return answer

    is_on = hook.agent in hook.worktree.switched_on()
    if is_on and hook.event in TURN_ENDS:
        hook.complete_payload()
    if not hook.session:
        return hook.debug("ignored: unknown payload")
    if not is_on:
        return _record_anywhere(hook)

    hook.is_recorded = True
    if hook.agent not in _NOT_OBSERVED:
        from handover.hooks import observe

        observe.observe(hook)
    output = _call(HANDLERS[hook.event], hook)
    flags = hook.inbox.flags
    flags.put(f"{hook.agent}-{hook.event}")
    if not output and hook.event in _SPEAKING and (notice := flags.take_notice(hook.session)):
        return _shown(notice, hook)
    return output


def _shown(notice: str, hook: Delivery) -> str:
    """The setting counts as it is now, and not as it was when the line was left."""
    hook.load_library()
    from handover.project import Project

    if not Project(hook.worktree).settings.notices:
        return ""
    return quick_json.dump({"systemMessage": notice})


def _call(handler: str, hook: Delivery) -> str:
    if handler in _NEED_THE_LIBRARY:
        hook.load_library()
    module = __import__(f"handover.hooks.{handler}", fromlist=["handle"])
    return str(module.handle(hook))


def _note_pause(hook: Delivery) -> None:
    """Otherwise an import, or the session's next hook, would read these turns after all."""
    from handover.host import pauses

    if hook.session:
        source, transcript = hook.payload.text("source"), hook.payload.text("transcript_path")
        pauses.note_disabled_hook(hook.session, hook.event, source, transcript)


def _record_anywhere(hook: Delivery) -> str:
    """Serve `hook-install`, whose two records need no enabled project."""
    transcript, kind = hook.payload.text("transcript_path"), hook.event.lower()
    if not (transcript and os.path.exists(os.path.join(folders.data_folder(), "record-" + kind))):
        return hook.debug("ignored: not enabled")
    from handover.host import system

    system.spawn_detached([*system.PYTHON, "-m", "handover.compaction.records", kind, transcript])
    return hook.debug("recording")
