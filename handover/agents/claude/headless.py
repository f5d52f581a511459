"""One model call through `claude -p`: no tools, no hooks, no saved session."""

import json
import re

from handover.agents import versions
from handover.agents.account import AccountEvidence
from handover.agents.claude import account, settings
from handover.agents.headless import (
    SYSTEM_PROMPT,
    CallError,
    Completion,
    Output,
    Route,
    Runner,
    Schema,
    Trouble,
    classify,
)
from handover.agents.readers import Json, table, text_of, whole
from handover.host import system
from handover.host.json_decoder import decode_json
from handover.text import lazy_regex

# In `--settings` these beat both the user's settings and the environment.
_SETTINGS = {
    "disableAllHooks": True,
    "env": {
        # Otherwise `@/some/path` in a transcript would have that file read and sent.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        # These two do the rest of `--safe-mode`'s work in a release that lacks it.
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "DISABLE_PROMPT_CACHING": "1",
        "MAX_THINKING_TOKENS": "0",
    },
}
_OFF_THE_SCHEMA = ("error_max_turns", "error_max_structured_output_retries")
# What a hook inherits from its session. Listed by name: login variables share the prefix.
_SESSION_VARIABLES = (
    *("CLAUDECODE", "AI_AGENT", "CLAUDE_PROJECT_DIR", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE"),
    *(f"CLAUDE_CODE_{name}" for name in ("SESSION_ID", "ENTRYPOINT", "SESSION_ATTENDED", "EFFORT_LEVEL")),
    *(f"CLAUDE_CODE_CHILD_{name}" for name in ("SESSION", "NOTES_DIR")),
    *(f"CLAUDE_CODE_MESSAGING_{name}" for name in ("SOCKET", "TOKEN")),
    *("CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "CLAUDE_CODE_PERSONS_COREDUMP_FILTER"),
)
_SAFE_MODE, _NO_SERVERS = "--safe-mode", "--strict-mcp-config"
# The flags that a call can do without, each with its value.
_OPTIONAL = {_SAFE_MODE: (), "--effort": ("low",), _NO_SERVERS: ()}
# An old release does not know a flag, and one with an administrator's MCP servers forbids the last.
_REFUSAL = lazy_regex(r"(?:unknown option '|cannot use )(--[\w-]+)")


class ClaudeHeadless:
    def logged_in(self, program: str) -> bool:
        return system.succeeds([program, "auth", "status"])

    def route(self, evidence: AccountEvidence) -> Route:
        return account.route(evidence)

    def complete(
        self,
        run: Runner,
        program: str,
        model: str,
        prompt: str,
        route: Route | None = None,
        schema: Schema | None = None,
    ) -> Completion:
        version = versions.of(program)
        route = route or Route()
        flags = list(_OPTIONAL)
        if version:  # A release that does not tell its version is offered all of them.
            flags = [flag for flag in flags if versions.knows("claude", version, "flags", flag)]
        required = _required_arguments(model, _settings(run, route), schema)
        env = {**route.env, **dict.fromkeys(_SESSION_VARIABLES)}
        while True:
            # Input that starts with a slash would run as a command.
            output = run([program, "-p", *_optional_arguments(flags), *required], "Task:\n" + prompt, env)
            refusal = _REFUSAL.search(output.stderr)
            if not (refusal and output.exit):
                return _completion(output)
            if refusal[1] not in flags:
                raise CallError(Trouble.SETUP, f"{versions.label('claude', version)} refuses {refusal[1]}")
            flags.remove(refusal[1])


def _optional_arguments(flags: list[str]) -> list[str]:
    argv = [word for flag in flags for word in (flag, *_OPTIONAL[flag])]
    if _SAFE_MODE not in flags and _NO_SERVERS not in flags:
        argv += ["--disallowedTools", _managed_tools()]
    return argv


def _required_arguments(model: str, overrides: str, schema: Schema | None) -> list[str]:
    argv = ["--tools", "", "--disable-slash-commands", "--no-session-persistence"]
    argv += ["--system-prompt", SYSTEM_PROMPT]
    # Only the stream carries the exact time at which a usage limit resets.
    argv += ["--output-format", "stream-json", "--verbose", "--settings", overrides]
    if model:
        argv += ["--model", model]
    if schema:  # Left alone, the client sends the whole prompt again for each answer that misses the schema.
        argv += ["--json-schema", schema.lenient, "--max-turns", "1"]
    return argv


def _managed_tools() -> str:
    """`--tools ""` leaves the tools of MCP servers, and a release that is this old knows no wildcard for them."""
    path = settings.managed_folder() / "managed-mcp.json"
    servers = settings.read(path).get("mcpServers")
    if not isinstance(servers, dict):
        raise CallError(
            Trouble.SETUP, f"{path} cannot be read, so its servers' tools cannot be kept from the model"
        )
    return ",".join("mcp__" + re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in servers)


def _settings(run: Runner, route: Route) -> str:
    if not route.overrides:
        return json.dumps(_SETTINGS)
    path = run.folder / "settings.json"  # Other users can read a command line, and these may hold a key.
    path.write_text(json.dumps({**_SETTINGS, "env": {**table(_SETTINGS["env"]), **route.overrides}}), "utf-8")
    return str(path)


def _completion(output: Output) -> Completion:
    records = _records(output.stdout)
    result = next((record for record in reversed(records) if "result" in record or "is_error" in record), {})
    if result.get("subtype") not in _OFF_THE_SCHEMA and (output.exit or result.get("is_error") or not result):
        raise _failure(output, result, records)
    usage, cost = table(result.get("usage")), result.get("total_cost_usd")
    read = sum(whole(usage.get(f"{kind}input_tokens")) for kind in ("", "cache_creation_", "cache_read_"))
    paid = cost if isinstance(cost, float) else 0.0
    return Completion(_answer(result, records), read, whole(usage.get("output_tokens")), paid)


def _answer(result: Json, records: list[Json]) -> str:
    """An answer that missed the schema is only in the stream. Most of it may be good."""
    if result.get("structured_output"):
        return json.dumps(result["structured_output"], ensure_ascii=False)
    if text := text_of(result.get("result")):
        return text
    said = []
    for record in records:
        content = table(record.get("message")).get("content")
        if record.get("type") != "assistant" or not isinstance(content, list):
            continue
        for block in map(table, content):
            if block.get("name") == "StructuredOutput":
                said.append(json.dumps(block.get("input"), ensure_ascii=False))
            else:
                said.append(text_of(block.get("text")))
    return "\n".join(said)


def _failure(output: Output, result: Json, records: list[Json]) -> CallError:
    codes = ", ".join(str(result[key]) for key in ("api_error_status", "api_error") if result.get(key))
    said = text_of(result.get("result")) or output.stderr.strip() or output.stdout.strip()[-500:]
    message = said or f"exit code {output.exit} and no answer"
    if codes:
        message += f" ({codes})"
    limits = [table(record.get("rate_limit_info")) for record in records]
    resets = [whole(limit.get("resetsAt")) for limit in limits if limit.get("status") == "rejected"]
    return classify(message, max(resets, default=0))


def _records(stdout: str) -> list[Json]:
    """The output is one JSON value or one on each line, depending on version and settings."""
    found: list[object] = []
    for piece in (stdout, *stdout.split("\n")):
        try:
            value = decode_json(piece)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, list):
            found += value
        else:
            found.append(value)
    return [record for record in found if isinstance(record, dict)]
