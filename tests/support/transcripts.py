"""Writers of transcripts in the shapes that the real clients use."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

# The made-up login of the tests' Claude Code.
OWNER = {
    "accountUuid": "33333333-aaaa-4aaa-8aaa-333333333333",
    "organizationUuid": "33333333-bbbb-4bbb-8bbb-333333333333",
}


def _todo(entry):
    """An entry that starts with "x " is done, and one that starts with "> " is in progress."""
    status = {"x ": "completed", "> ": "in_progress"}.get(entry[:2])
    return (entry[2:], status) if status else (entry, "pending")


class Transcript:
    agent = ""

    def __init__(self, path, cwd, id=None, attended=True):
        self.path, self.cwd, self.id = Path(path), str(cwd), id or str(uuid.uuid4())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        # A fixed time for the records, or None for the present.
        self.clock = None
        # Change it between turns for a session that a person or a script resumes.
        self.attended = attended

    def write(self, record):
        now = datetime.fromtimestamp(self.clock, UTC) if self.clock else datetime.now(UTC)
        line = json.dumps({"timestamp": now.isoformat(), **record}, ensure_ascii=False, separators=(",", ":"))
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(line + "\n")
        return self

    def owned(self):
        """Name the login, where the client has a record for that."""
        return self

    def turn(self, request, reply="Done.", files=(), failing=None, todos=()):
        self.user(request)
        for name in files:
            self.edit(name)
        if todos:
            self.todos(*todos)
        if failing:
            self.run(failing, 1, "AssertionError: expected 3, got 2")
        return self.reply(reply)


class Claude(Transcript):
    agent = "claude"
    last = None

    def record(self, type, **fields):
        parent, self.last = self.last, str(uuid.uuid4())
        common = {
            "parentUuid": parent,
            "type": type,
            "uuid": self.last,
            "sessionId": self.id,
            "cwd": self.cwd,
            "entrypoint": "cli" if self.attended else "sdk-cli",
        }
        return self.write({**common, "version": "2.1.358", **fields})

    def owned(self):
        return self.write({"type": "session-owner", **OWNER, "sessionId": self.id})

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block, stop_reason, tokens=1000, **fields):
        message = {"role": "assistant", "content": [block], "stop_reason": stop_reason}
        return self.record("assistant", message={**message, "usage": {"input_tokens": tokens}}, **fields)

    def reply(self, text, tokens=1000):
        return self.assistant({"type": "text", "text": text}, "end_turn", tokens)

    def say(self, text):
        return self.assistant({"type": "text", "text": text}, "tool_use")

    def _use(self, name, input, tokens=1000):
        call = "toolu_" + uuid.uuid4().hex
        self.assistant({"type": "tool_use", "id": call, "name": name, "input": input}, "tool_use", tokens)
        return call

    def start(self, command):
        self._use("Bash", {"command": command})
        return self

    def plan(self, text, path=""):
        approval = "User has approved your plan. You can now start coding."
        return self.tool(
            "ExitPlanMode", {"plan": text}, approval, toolUseResult={"plan": text, "filePath": path}
        )

    def interrupt(self):
        return self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def tool(self, name, input, result="ok", error=False, tokens=1000, **fields):
        call = self._use(name, input, tokens)
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": result, "is_error": error}], **fields
        )

    def edit(self, name):
        return self.tool("Edit", {"file_path": f"{self.cwd}/{name}"})

    def run(self, command, exit=0, output=""):
        return self.tool(
            "Bash", {"command": command}, f"Exit code {exit}\n{output}" if exit else output, bool(exit)
        )

    def todos(self, *entries):
        listed = [{"content": text, "status": status} for text, status in map(_todo, entries)]
        return self.tool("TodoWrite", {"todos": listed})

    def limit(self, resets=1_900_000_000):
        error = {
            "isApiErrorMessage": True,
            "apiError": "usage_limit_reached",
            "quotaLimits": {"resetsAt": resets},
        }
        return self.assistant(
            {"type": "text", "text": "You've hit your 5-hour limit"}, "stop_sequence", 0, **error
        )

    def compact(self, summary):
        return self.record("system", subtype="compact_boundary").user(summary, isCompactSummary=True)


class Codex(Transcript):
    agent = "codex"

    def __init__(self, path, cwd, id=None, attended=True, **meta):
        super().__init__(path, cwd, id, attended)
        self._was_attended = attended
        if not attended:
            meta = {"source": "exec", "originator": "codex_exec", **meta}
        self.payload("session_meta", id=self.id, cwd=self.cwd, cli_version="0.177.3", **meta)

    def payload(self, envelope, **payload):
        return self.write({"type": envelope, "payload": payload})

    def item(self, type, **item):
        return self.payload("event_msg", type="item_completed", item={"type": type, **item})

    def user(self, text):
        if self.attended != self._was_attended:
            self._was_attended = self.attended
            trigger = {"turn_trigger": "user" if self.attended else "exec"}
            self.payload("event_msg", type="task_started", turn_attribution=trigger)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text):
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}], phase="commentary")

    def start(self, command):
        call = {"name": "exec_command", "call_id": "call_" + uuid.uuid4().hex}
        return self.payload(
            "response_item", type="function_call", arguments=json.dumps({"cmd": command}), **call
        )

    def plan(self, text):
        """The proposal ends its turn, and the approval starts the next."""
        self.item("Plan", text=text).payload("event_msg", type="task_complete")
        return self.user("Implement the plan.")

    def interrupt(self):
        return self.payload("event_msg", type="turn_aborted", reason="interrupted")

    def reply(self, text, tokens=1000):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}], phase="final_answer")
        usage = {"last_token_usage": {"total_tokens": tokens}, "model_context_window": 258400}
        return self.payload("event_msg", type="token_count", info=usage).payload(
            "event_msg", type="task_complete"
        )

    def edit(self, name):
        return self.item("FileChange", changes={f"{self.cwd}/{name}": {"type": "update"}}, status="completed")

    def run(self, command, exit=0, output=""):
        return self.item(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            exit_code=exit,
            aggregated_output=output,
        )

    def call(self, name, arguments, output):
        call = "call_" + uuid.uuid4().hex
        kind, field = (
            ("custom_tool_call", "input") if isinstance(arguments, str) else ("function_call", "arguments")
        )
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.payload("response_item", type=kind, name=name, call_id=call, **{field: text})
        return self.payload("response_item", type=kind + "_output", call_id=call, output=output)

    def todos(self, *entries):
        plan = [{"step": text, "status": status} for text, status in map(_todo, entries)]
        return self.call("update_plan", {"plan": plan}, "Plan updated")

    def quota(self, percent, resets):
        window = {"used_percent": percent, "window_minutes": 300, "resets_at": int(resets)}
        return self.payload("event_msg", type="token_count", rate_limits={"primary": window})

    def limit(self, resets=None):
        if resets:
            self.quota(100, resets)
        error = {"message": "You’ve hit your usage limit.", "codex_error_info": "usage_limit_exceeded"}
        return self.payload("event_msg", type="task_complete", error=error)


class Pi(Transcript):
    agent = "pi"
    last = None

    def __init__(self, path, cwd, id=None):
        super().__init__(path, cwd, id)
        self.write({"type": "session", "version": 3, "id": self.id, "cwd": self.cwd})

    def message(self, role, *content, **fields):
        parent, self.last = self.last, uuid.uuid4().hex[:8]
        message = {"role": role, "content": content, **fields}
        return self.write({"type": "message", "id": self.last, "parentId": parent, "message": message})

    def user(self, text):
        return self.message("user", {"type": "text", "text": text})

    def reply(self, text):
        return self.message("assistant", {"type": "text", "text": text}, stopReason="stop")

    def edit(self, name):
        call = {"type": "toolCall", "id": uuid.uuid4().hex, "name": "edit", "arguments": {"path": name}}
        self.message("assistant", call, stopReason="toolUse")
        return self.message("toolResult", {"type": "text", "text": "ok"}, toolCallId=call["id"])
