"""One model call through `claude -p`: no tools, no hooks, no saved session."""

import json

from handover.agents.base import Json, table, text_of, whole
from handover.agents.calls import (
    SYSTEM_PROMPT,
    CallError,
    Completion,
    Output,
    Route,
    Runner,
    Schema,
    classify,
)

# In `--settings` these beat both the user's settings and the environment.
_SETTINGS = {
    "disableAllHooks": True,
    "env": {
        # Otherwise `@/some/path` in a transcript would have that file read and sent.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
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


def complete(
    run: Runner,
    program: str,
    model: str,
    prompt: str,
    route: Route | None = None,
    schema: Schema | None = None,
) -> Completion:
    route = route or Route()
    argv = [program, "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
    argv += ["--no-session-persistence", "--effort", "low", "--system-prompt", SYSTEM_PROMPT]
    # Only the stream carries the exact time at which a usage limit resets.
    argv += ["--output-format", "stream-json", "--verbose", "--settings", _settings(run, route)]
    if model:
        argv += ["--model", model]
    if schema:  # Left alone, the client sends the whole prompt again for each answer that misses the schema.
        argv += ["--json-schema", schema.lenient, "--max-turns", "1"]
    # Input that starts with a slash would run as a command.
    return _completion(run(argv, "Task:\n" + prompt, {**route.env, **dict.fromkeys(_SESSION_VARIABLES)}))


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
    return _priced(_answer(result, records), result)


def _priced(text: str, result: Json) -> Completion:
    usage, cost = table(result.get("usage")), result.get("total_cost_usd")
    read = sum(whole(usage.get(f"{kind}input_tokens")) for kind in ("", "cache_creation_", "cache_read_"))
    paid = cost if isinstance(cost, float) else 0.0
    return Completion(text, read, whole(usage.get("output_tokens")), paid)


def _answer(result: Json, records: list[Json]) -> str:
    """An answer that missed the schema is only in the stream. Most of it may be good."""
    if result.get("structured_output"):
        return json.dumps(result["structured_output"], ensure_ascii=False)
    return text_of(result.get("result")) or "\n".join(map(_said, _blocks(records)))


def _blocks(records: list[Json]) -> list[Json]:
    contents = (table(r.get("message")).get("content") for r in records if r.get("type") == "assistant")
    return [table(block) for content in contents if isinstance(content, list) for block in content]


def _said(block: Json) -> str:
    if block.get("name") == "StructuredOutput":
        return json.dumps(block.get("input"), ensure_ascii=False)
    return text_of(block.get("text"))


def _failure(output: Output, result: Json, records: list[Json]) -> CallError:
    codes = ", ".join(str(result[key]) for key in ("api_error_status", "api_error") if result.get(key))
    said = text_of(result.get("result")) or output.stderr.strip() or output.stdout.strip()[-500:]
    message = said or f"exit code {output.exit} and no answer"
    return classify(f"{message} ({codes})" if codes else message, _resets(records))


def _resets(records: list[Json]) -> int:
    limits = (table(record.get("rate_limit_info")) for record in records)
    return max(
        (whole(limit.get("resetsAt")) for limit in limits if limit.get("status") == "rejected"), default=0
    )


def _records(stdout: str) -> list[Json]:
    """The output is one JSON value or one on each line, depending on version and settings."""
    found: list[object] = []
    for piece in (stdout, *stdout.split("\n")):
        try:
            value = json.loads(piece)
        except (ValueError, RecursionError):
            continue
        found += value if isinstance(value, list) else [value]
    return [record for record in found if isinstance(record, dict)]
