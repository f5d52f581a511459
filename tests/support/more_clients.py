"""The further agents' real programs, as `scripts/install-agents` installs them, on a throwaway machine."""

import json
import os
import re
import time
import uuid

from support import CHECKOUT, apis

INSTALLED = CHECKOUT / ".agents"
QUIET = {"general": {"enableAutoUpdate": False}, "privacy": {"usageStatisticsEnabled": False}}
# A client keeps a summary only if it is smaller than the context that it replaces.
TOKENS = 30_000
TODOS = {"Write the table": "completed", "Fix the check": "in_progress", "Update the docs": "pending"}
SPENT = "Your quota is exceeded. It will reset at 09:00 UTC."


class ChatApi(apis.Api):
    route = "/v1/chat/completions"
    limit = {"status": 429, "error": {"code": "insufficient_quota", "message": SPENT}}  # noqa: RUF012

    def is_turn(self, body):
        return bool(body.get("tools"))

    def asks_for_compaction(self, body):
        if self.is_turn(body):  # Copilot CLI and OpenCode 2 keep their tools for it.
            last = json.dumps(body.get("messages", [])[-1:])
            return "create a detailed summary of" in last or "You MUST summarize" in last
        return bool(re.search("(?i)state_snapshot|summarization", json.dumps(body)))

    def step_for(self, body, size):
        """A step with `until` is answered only once that event is set, and an error with `for` passes after so many seconds."""
        if self.steps and "for" in self.steps[0] and self.is_turn(body):
            if time.monotonic() > self.steps[0].setdefault("ends", time.monotonic() + self.steps[0]["for"]):
                self.steps.pop(0)
        step = super().step_for(body, size)
        if "until" in step:
            step["until"].wait(120)
        return step

    def events(self, step, body):
        delta, end = {"role": "assistant", "content": step.get("text", "")}, "stop"
        if "tool" in step:
            function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
            call = {
                "index": 0,
                "id": "call_" + uuid.uuid4().hex[:20],
                "type": "function",
                "function": function,
            }
            delta, end = {**delta, "tool_calls": [call]}, "tool_calls"
        chunk = {
            "id": uuid.uuid4().hex,
            "object": "chat.completion.chunk",
            "created": 1,
            "model": body["model"],
        }
        usage = {"prompt_tokens": TOKENS, "completion_tokens": 40, "total_tokens": TOKENS + 40}
        yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": end}], "usage": usage}

    def frame(self, event):
        return f"data: {json.dumps(event)}\n\n"


class Client:
    """One client, its settings and its scripted API."""

    name, api_class, flags, compact = "", ChatApi, (), "/compact"
    # Whether a session can be resumed in a terminal with a first prompt.
    resumes_with_prompt = True
    # What is typed to take the last turn back, then each text to wait for with the keys to press at it.
    undo = ()
    # Whether its limit comes with a time.
    knows_reset = False

    def __init__(self, project):
        self.project, self.machine, self.api = project, project.machine, self.api_class()
        program = INSTALLED / self.folder() / "node_modules/.bin" / self.name
        assert program.exists(), f"{self.name} is not installed: run scripts/test -e agents"
        (self.machine.bin / self.name).symlink_to(program)
        self.machine.env["PATH"] = os.pathsep.join([str(INSTALLED / "node/bin"), self.machine.env["PATH"]])
        self.api.compaction_summary = (
            "<state_snapshot>\n## Objective\n- The cart gets tax.\n</state_snapshot>"
        )
        self.configure()

    @classmethod
    def folder(cls):
        return cls.__name__.lower()

    def settle(self, name, value, comment=""):
        (self.machine.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.machine.home / name).write_text(comment + json.dumps(value, indent=2))

    def plan(self):
        """The steps that write `TODOS`, if the client has a to-do list."""
        return []

    def delegate(self, task):
        """The step that starts a subagent, if the client has a hook for that."""
        return


class Pi(Client):
    name, knows_reset = "pi", True
    undo = ("/tree", ("Session Tree", "Up", "Enter"), ("No summary", "Enter"))

    def configure(self):
        self.api.limit = {**self.api.limit, "headers": {"retry-after": 3600}}
        self.machine.env["PI_OFFLINE"] = "1"
        provider = {"baseUrl": f"{self.api.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        self.settle(
            ".pi/agent/models.json", {"providers": {"own": {**provider, "models": [{"id": "scripted"}]}}}
        )
        self.settle(
            ".pi/agent/settings.json",
            {
                "defaultProvider": "own",
                "defaultModel": "scripted",
                "cacheWarming": "off",
                "compaction": {"keepRecentTokens": 20},
            },
        )

    def write(self, path):
        return {"tool": "write", "input": {"path": path, "content": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": "bash", "input": {"command": line}}


class GeminiApi(ChatApi):
    route = "/v1beta/models/.*:(streamG|g)enerateContent"
    _daily = {  # noqa: RUF012
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": "RequestsPerDay"}],
    }
    limit = {"status": 429, "error": {"code": 429, "message": SPENT, "details": [_daily]}}  # noqa: RUF012

    def events(self, step, body):
        parts = [{"text": step["text"]}] if "text" in step else []
        if "tool" in step:
            parts.append({"functionCall": {"name": step["tool"], "args": step["input"]}})
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        yield {
            "streams": self.is_turn(body),
            "candidates": [candidate],
            "usageMetadata": {"promptTokenCount": TOKENS, "totalTokenCount": TOKENS + 40},
        }

    def frame(self, event):
        return super().frame(event) if event.pop("streams") else json.dumps(event)


class Gemini(Client):
    name, api_class, flags = "gemini", GeminiApi, ("--yolo",)
    compact, resumes_with_prompt = "/compress", False
    undo = ("/rewind", ("current position", "Up", "Enter"), ("Rewind conversation", "Enter"))

    def configure(self):
        self.machine.env |= {"GOOGLE_GEMINI_BASE_URL": self.api.url, "GEMINI_API_KEY": "dummy"}
        self.settle(".gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"})
        login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self.settle(
            ".gemini/settings.json", {**QUIET, **login, "model": {"name": "gemini-2.5-pro"}}, "// Mine\n"
        )

    def write(self, path):
        return {"tool": "write_file", "input": {"file_path": path, "content": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": "run_shell_command", "input": {"command": line}}

    def plan(self):
        todos = [{"description": text, "status": status} for text, status in TODOS.items()]
        return [{"tool": "write_todos", "input": {"todos": todos}}]


class Copilot(Client):
    name = "copilot"
    undo = ("/rewind", ("Rewind to a previous point", "Enter"), ("Conversation only", "Enter"))

    def configure(self):
        # With a short wait it would try six times.
        self.api.limit = {**self.api.limit, "headers": {"retry-after": 3600}}
        provider = {
            "PROVIDER_BASE_URL": f"{self.api.url}/v1",
            "PROVIDER_API_KEY": "dummy",
            "MODEL": "scripted",
        }
        switches = {"OFFLINE": "true", "AUTO_UPDATE": "false", "ALLOW_ALL": "true"}
        self.machine.env |= {f"COPILOT_{name}": value for name, value in (provider | switches).items()}
        # It runs a repository's hooks for Claude Code too, which must take neither its brief nor its turns.
        line = "handover hook --agent claude"
        hooks = {
            event: [{"hooks": [{"type": "command", "command": line}]}] for event in ("SessionStart", "Stop")
        }
        self.project.commit(".claude/settings.json", json.dumps({"hooks": hooks}))

    def write(self, path):
        return {"tool": "create", "input": {"path": path, "file_text": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": "bash", "input": {"command": line, "description": "Check"}}

    def plan(self):
        rows = ", ".join(
            str((text, text, status.replace("completed", "done"))) for text, status in TODOS.items()
        )
        query = f"INSERT INTO todos (id, title, status) VALUES {rows}"
        return [{"tool": "sql", "input": {"description": "Plan", "query": query}}]

    def delegate(self, task):
        return {
            "tool": "task",
            "input": {"name": "look", "description": "Look", "prompt": task, "agent_type": "explore"},
        }


class OpenCode(Client):
    name, shell_tool, path_argument = "opencode", "bash", "filePath"
    resumes_with_prompt, knows_reset, undo = False, True, ("/undo",)

    def configure(self):
        self.api.limit = {**self.api.limit, "headers": {"retry-after": 3600}}
        options = {"baseURL": f"{self.api.url}/v1", "apiKey": "dummy"}
        models = {"scripted": {"limit": {"context": 128000, "output": 8000}}}
        short = {"snapshot": False, "compaction": {"tail_turns": 1}}
        provider = {"own": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}}
        self.settle(
            "opencode-test.json",
            {"model": "own/scripted", "provider": provider, "enabled_providers": ["own"], **short},
        )
        switches = {
            f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
        }
        settings = str(self.machine.home / "opencode-test.json")
        self.machine.env |= {**switches, "OPENCODE_CONFIG": settings, "npm_config_offline": "true"}

    def write(self, path):
        return {"tool": "write", "input": {self.path_argument: path, "content": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": self.shell_tool, "input": {"command": line}}

    def plan(self):
        todos = [{"content": text, "status": status, "priority": "high"} for text, status in TODOS.items()]
        return [{"tool": "todowrite", "input": {"todos": todos}}]

    def delegate(self, task):
        return {"tool": "task", "input": {"description": "Look", "prompt": task, "subagent_type": "explore"}}


class OpenCode2(OpenCode):
    """With no flag, so that its sessions run in the shared background service."""

    shell_tool, path_argument, resumes_with_prompt = "shell", "path", True
    plan = Client.plan

    def delegate(self, task):
        return {"tool": "subagent", "input": {"description": "Look", "prompt": task, "agent": "explore"}}


class Qwen(Gemini):
    name, api_class, resumes_with_prompt = "qwen", ChatApi, True
    undo = (
        "",
        ("It uses spaces.", "Escape", "Escape"),
        ("Rewind Conversation", "Enter"),
        ("Restore conversation only", "Enter"),
    )

    def configure(self):
        self.machine.env |= {
            "OPENAI_BASE_URL": f"{self.api.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "scripted",
        }
        login = {"security": {"auth": {"selectedType": "openai"}}}
        # These calls in the background would take steps from the script.
        memory = {"enableManagedAutoMemory": False, "enableManagedAutoDream": False}
        own = {
            "memory": memory,
            "ui": {"enableFollowupSuggestions": False},
            "tools": {"todoWrite": {"enabled": True}},
        }
        self.settle(".qwen/settings.json", {**QUIET, **login, **own}, "/* Mine */\n")

    def plan(self):
        todos = [{"id": text, "content": text, "status": status} for text, status in TODOS.items()]
        return [{"tool": "todo_write", "input": {"todos": todos}}]

    def delegate(self, task):
        fields = {
            "description": "Look",
            "prompt": task,
            "subagent_type": "Explore",
            "run_in_background": False,
        }
        return {"tool": "agent", "input": fields}


# Each of three workers takes two in a row, so the slowest goes with the quickest.
CLIENTS = {client.folder(): client for client in (OpenCode, Pi, Qwen, Copilot, OpenCode2, Gemini)}
