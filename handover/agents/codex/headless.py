"""One model call through `codex exec`: read-only, with no shell, hooks, MCP servers or saved session."""

import json
import re

from handover.agents.base import Json, table, text_of, whole
from handover.agents.calls import (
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

# Without these the model could act, so a version that refuses them gets no call.
_REQUIRED = ("--disable", "hooks", "--disable", "shell_tool", "-c", "approval_policy=never")
_FEATURES = (
    *("view_image", "goals", "apps", "plugins", "sleep_tool", "image_generation", "memories"),
    *("shell_snapshot", "fast_mode", "unbounded_connection_retries"),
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


def complete(
    run: Runner,
    program: str,
    model: str,
    prompt: str,
    servers: list[str],
    route: Route | None = None,
    schema: Schema | None = None,
) -> Completion:
    route = route or Route()
    optional = _optional(run)
    fixed = [program, "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"]
    fixed += [*_REQUIRED, *route.flags, *_without_servers(run, program, route, servers)]
    fixed += [*_schema_option(run, schema), *(["-m", model] if model else [])]
    while True:
        output = run([*fixed, *(word for pair in optional.values() for word in pair), "-"], prompt, route.env)
        refused = _refused_option(output, list(optional))
        if refused is None:
            return _completion(output)
        del optional[refused]


def _optional(run: Runner) -> dict[str, tuple[str, str]]:
    """The options that only make the call leaner, by the name under which a version would refuse each."""
    instructions = run.folder / "instructions.md"
    instructions.write_text(SYSTEM_PROMPT, "utf-8")
    settings = {**_SETTINGS, "model_instructions_file": json.dumps(str(instructions), ensure_ascii=False)}
    features = {name: ("--disable", name) for name in _FEATURES}
    return features | {key: ("-c", f"{key}={value}") for key, value in settings.items()}


def _schema_option(run: Runner, schema: Schema | None) -> list[str]:
    if schema is None:
        return []
    path = run.folder / "schema.json"
    path.write_text(schema.strict, "utf-8")
    return ["--output-schema", str(path)]


def _without_servers(run: Runner, program: str, route: Route, configured: list[str]) -> list[str]:
    """MCP servers start even when the table is emptied, so each is switched off by name."""
    try:
        # A plugin's server has no table to switch off, and naming it would be fatal.
        listing = [program, *route.flags, "--disable", "plugins", "mcp", "list", "--json"]
        servers = json.loads(run(listing, "", route.env).stdout)
        names = [str(server["name"]) for server in servers]
    except (ValueError, TypeError, KeyError):
        names = configured
    return [word for name in names for word in ("-c", f"mcp_servers.{name}.enabled=false")]


def _refused_option(output: Output, names: list[str]) -> str | None:
    """An option that this version does not know is fatal, and is named on standard error."""
    complaints = [line for line in output.stderr.splitlines() if "unknown" in line.lower()]
    if not output.exit or output.stdout.strip():
        return None
    words = set(re.findall(r"\w+(?:\.\w+)*", "\n".join(complaints)))
    return next((name for name in names if words & {name, *name.split(".")[:-1]}), None)


def _completion(output: Output) -> Completion:
    records = list(map(_record, output.stdout.split("\n")))
    # Error events also come for retries and warnings, so only the turn's end counts.
    end = next((r for r in reversed(records) if r.get("type") in ("turn.completed", "turn.failed")), {})
    if output.exit or end.get("type") != "turn.completed":
        raise _failure(output, end)
    usage = table(end.get("usage"))
    return Completion(
        _last_message(records), whole(usage.get("input_tokens")), whole(usage.get("output_tokens"))
    )


def _record(line: str) -> Json:
    try:
        return table(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _last_message(records: list[Json]) -> str:
    items = (
        table(record.get("item")) for record in reversed(records) if record.get("type") == "item.completed"
    )
    return next((text_of(item.get("text")) for item in items if item.get("type") == "agent_message"), "")


def _failure(output: Output, end: Json) -> CallError:
    said = text_of(table(end.get("error")).get("message")) or (output.stderr or output.stdout).strip()[-500:]
    if not end and "unknown" in said.lower() and re.search("feature|configuration", said, re.IGNORECASE):
        return CallError(Trouble.SETUP, said)
    return classify(said or f"exit code {output.exit} and no answer")
