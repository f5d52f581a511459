"""The further agents' real programs, as `scripts/install-agents` installs them, on a throwaway machine."""

import json
import os
import uuid

from handover import agents
from support import CHECKOUT, apis

INSTALLED = CHECKOUT / ".agents"
QUIET = {"general": {"enableAutoUpdate": False}, "privacy": {"usageStatisticsEnabled": False}}
SPENT = "Your quota is exceeded. It will reset at 09:00 UTC."


class ChatApi(apis.Api):
    route = "/v1/chat/completions"
    limit = {"status": 429, "error": {"code": "insufficient_quota", "message": SPENT}}  # noqa: RUF012

    def is_turn(self, body):
        return bool(body.get("tools"))

    def asks_for_compaction(self, body):
        return False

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
        usage = {"prompt_tokens": 1000, "completion_tokens": 40, "total_tokens": 1040}
        yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": end}], "usage": usage}

    def frame(self, event):
        return f"data: {json.dumps(event)}\n\n"


class Client:
    """One client, its settings and its scripted API."""

    name, api_class, flags = "", ChatApi, ()

    def __init__(self, project):
        self.project, self.machine, self.api = project, project.machine, self.api_class()
        program = INSTALLED / self.folder() / "node_modules/.bin" / self.name
        assert program.exists(), f"{self.name} is not installed: run scripts/test -e agents"
        (self.machine.bin / self.name).symlink_to(program)
        self.machine.env["PATH"] = os.pathsep.join([str(INSTALLED / "node/bin"), self.machine.env["PATH"]])
        self.configure()

    @classmethod
    def folder(cls):
        return cls.__name__.lower()

    def settle(self, name, value):
        (self.machine.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.machine.home / name).write_text(json.dumps(value, indent=2))

    def ask(self, prompt, *steps, session="", exit=0):
        """One run with no terminal, started as `run` starts it. Returns the first request that it made."""
        self.api.steps, before = list(steps), len(self.api.turns)
        arguments = agents.get(self.name).launcher.unattended(list(self.flags), session, prompt)
        self.project.call([str(self.machine.bin / self.name), *arguments], exit=exit)
        return self.api.turns[before]


class Pi(Client):
    name = "pi"

    def configure(self):
        self.machine.env["PI_OFFLINE"] = "1"
        provider = {"baseUrl": f"{self.api.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        self.settle(
            ".pi/agent/models.json", {"providers": {"own": {**provider, "models": [{"id": "scripted"}]}}}
        )
        self.settle(
            ".pi/agent/settings.json",
            {"defaultProvider": "own", "defaultModel": "scripted", "cacheWarming": "off"},
        )

    def write(self, path):
        return {"tool": "write", "input": {"path": path, "content": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": "bash", "input": {"command": line}}


class GeminiApi(ChatApi):
    route = "/v1beta/models/.*:streamGenerateContent"
    _daily = {  # noqa: RUF012
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": "RequestsPerDay"}],
    }
    limit = {"status": 429, "error": {"code": 429, "message": SPENT, "details": [_daily]}}  # noqa: RUF012

    def events(self, step, body):
        part = {"functionCall": {"name": step["tool"], "args": step["input"]}} if "tool" in step else step
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        yield {
            "candidates": [candidate],
            "usageMetadata": {"promptTokenCount": 1000, "totalTokenCount": 1040},
        }


class Gemini(Client):
    name, api_class, flags = "gemini", GeminiApi, ("--yolo",)

    def configure(self):
        self.machine.env |= {"GOOGLE_GEMINI_BASE_URL": self.api.url, "GEMINI_API_KEY": "dummy"}
        self.settle(".gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"})
        login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self.settle(".gemini/settings.json", {**QUIET, **login, "model": {"name": "gemini-2.5-pro"}})

    def write(self, path):
        return {"tool": "write_file", "input": {"file_path": path, "content": "RATE = 20\n"}}

    def shell(self, line):
        return {"tool": "run_shell_command", "input": {"command": line}}


class Copilot(Client):
    name = "copilot"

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


class OpenCode(Client):
    name, shell_tool, path_argument = "opencode", "bash", "filePath"

    def configure(self):
        self.api.limit = {**self.api.limit, "headers": {"retry-after": 1}}
        options = {"baseURL": f"{self.api.url}/v1", "apiKey": "dummy"}
        models = {"scripted": {"limit": {"context": 128000, "output": 8000}}}
        provider = {"own": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}}
        self.settle(
            "opencode-test.json",
            {"model": "own/scripted", "provider": provider, "enabled_providers": ["own"]},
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


class OpenCode2(OpenCode):
    shell_tool, path_argument, flags = "shell", "path", ("--standalone",)


class Qwen(Gemini):
    name, api_class = "qwen", ChatApi

    def configure(self):
        self.machine.env |= {
            "OPENAI_BASE_URL": f"{self.api.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "scripted",
        }
        login = {"security": {"auth": {"selectedType": "openai"}}}
        # These calls in the background would take steps from the script.
        memory = {"enableManagedAutoMemory": False, "enableManagedAutoDream": False}
        self.settle(".qwen/settings.json", {**QUIET, **login, "memory": memory})


CLIENTS = {client.folder(): client for client in (Pi, Gemini, Copilot, OpenCode, OpenCode2, Qwen)}
