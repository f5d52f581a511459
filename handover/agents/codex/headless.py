"""One model call through `codex exec`: read-only, with no shell, hooks, MCP servers or saved session."""

import json
import os
import re
from itertools import chain

from handover.agents import versions
from handover.agents.account import AccountEvidence
from handover.agents.codex import account, settings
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

# Without these the model could act, so a version that refuses them gets no call.
_REQUIRED = ("--disable", "hooks", "--disable", "shell_tool", "-c", "approval_policy=never")
_FEATURES = (
    *("view_image", "goals", "apps", "plugins", "sleep_tool", "image_generation", "memories"),
    *("shell_snapshot", "fast_mode", "unbounded_connection_retries", "multi_agent", "tool_suggest"),
)
_SETTINGS = {
    "developer_instructions": '""',
    "project_doc_max_bytes": "0",
    "web_search": "disabled",
    "include_permissions_instructions": "false",
    "include_environment_context": "false",
    "skills.include_instructions": "false",
    "agents.enabled": "false",
    "tools.experimental_request_user_input.enabled": "false",
    "notify": "[]",
    "analytics.enabled": "false",
    "model_reasoning_effort": "low",
}
# How a release says that it does not know an option, or takes another kind of value for it.
_REFUSAL = lazy_regex(
    r"unknown (?:feature|configuration|field)|error loading config|unexpected argument", re.IGNORECASE
)


class CodexHeadless:
    def logged_in(self, program: str) -> bool:
        # Another provider has its own key, of which `codex login` knows nothing.
        own_key = settings.read().get("model_provider", "openai") != "openai" or "CODEX_API_KEY" in os.environ
        return own_key or system.succeeds([program, "login", "status"])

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
        optional, route = _optional(run), route or Route()
        fixed = [program, "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"]
        fixed += [*_REQUIRED, *route.flags, *_without_servers(run, program, route)]
        if schema:
            schema_file = run.folder / "schema.json"
            schema_file.write_text(schema.strict, "utf-8")
            fixed += ["--output-schema", str(schema_file)]
        if model:
            fixed += ["-m", model]
        while True:
            output = run([*fixed, *chain(*optional.values()), "-"], prompt, route.env)
            is_refusal = output.exit and not output.stdout.strip() and _REFUSAL.search(output.stderr)
            if not is_refusal:
                return _completion(output)
            refused = _named_in(output.stderr, list(optional))
            if refused is None:
                complaint = output.stderr.strip()[-500:]
                raise CallError(Trouble.SETUP, f"{versions.label('codex', version)}: {complaint}")
            del optional[refused]
            if refused == "view_image":
                fixed += _without_images(run, program, route, model)


def _optional(run: Runner) -> dict[str, tuple[str, str]]:
    """The options that a call can do without, by the name under which a version would refuse each."""
    instructions = run.folder / "instructions.md"
    instructions.write_text(SYSTEM_PROMPT, "utf-8")
    values = {**_SETTINGS, "model_instructions_file": _quoted(instructions)}
    features = {name: ("--disable", name) for name in _FEATURES}
    return features | {key: ("-c", f"{key}={value}") for key, value in values.items()}


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _without_servers(run: Runner, program: str, route: Route) -> list[str]:
    """MCP servers start even when the table is emptied, so each is switched off by name."""
    try:
        # A plugin's server has no table to switch off, and naming it would be fatal.
        listing = [program, *route.flags, "--disable", "plugins", "mcp", "list", "--json"]
        servers = decode_json(run(listing, "", route.env).stdout)
        names = [str(server["name"]) for server in servers]
    except (ValueError, TypeError, KeyError):
        names = list(table(settings.read().get("mcp_servers")))
    if not names:
        return []
    # The key of `-c` is split at every dot, even in quotes. Its value is real TOML, and is merged in.
    tables = ",".join(f"{_quoted(name)}={{enabled=false}}" for name in names)
    return ["-c", f"mcp_servers={{{tables}}}"]


def _without_images(run: Runner, program: str, route: Route, model: str) -> list[str]:
    """Where the tool that reads images has no switch, it reads none for a model that is listed as text only."""
    try:
        listed = {
            entry["slug"]: entry
            for entry in decode_json(run([program, "debug", "models"], "", route.env).stdout)["models"]
        }
        if model:
            listed = {model: listed.get(model) or next(iter(listed.values()))}
    except (ValueError, TypeError, KeyError, StopIteration):
        name = versions.label("codex", versions.of(program))
        raise CallError(Trouble.SETUP, f"{name} cannot be kept from reading images") from None
    entries = [{**entry, "slug": slug, "input_modalities": ["text"]} for slug, entry in listed.items()]
    catalog = run.folder / "models.json"
    catalog.write_text(json.dumps({"models": entries}), "utf-8")
    return ["-c", f"model_catalog_json={_quoted(catalog)}"]


def _named_in(stderr: str, names: list[str]) -> str | None:
    """The option that a refusal names, whole or by its table."""
    complaint = "".join(_REFUSAL.split(stderr, maxsplit=1)[1:])
    words = set(re.findall(r"\w+(?:\.\w+)*", complaint))
    return next((name for name in names if words & {name, *name.split(".")[:-1]}), None)


def _completion(output: Output) -> Completion:
    records = list(map(_record, output.stdout.split("\n")))
    # Error events also come for retries and warnings, so only the turn's end counts.
    end = next((r for r in reversed(records) if r.get("type") in ("turn.completed", "turn.failed")), {})
    if output.exit or end.get("type") != "turn.completed":
        said = (
            text_of(table(end.get("error")).get("message")) or (output.stderr or output.stdout).strip()[-500:]
        )
        raise classify(said or f"exit code {output.exit} and no answer")
    items = [table(record.get("item")) for record in records if record.get("type") == "item.completed"]
    messages = [text_of(item.get("text")) for item in items if item.get("type") == "agent_message"]
    answer = messages[-1] if messages else ""
    usage = table(end.get("usage"))
    return Completion(answer, whole(usage.get("input_tokens")), whole(usage.get("output_tokens")))


def _record(line: str) -> Json:
    try:
        return table(decode_json(line))
    except (ValueError, RecursionError):
        return {}
