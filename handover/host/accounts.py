"""What tells the account and provider of a session, as its hook sees them. A key leaves only a short fingerprint.

The per-turn hook imports this: standard library only, and no file of `config`.
"""

import os

_PREFIXES = (
    *("ANTHROPIC_", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_CLIENT_"),
    *("CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CODEX_", "OPENAI_"),
    *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_"),
)
# A provider's key can have any name, but seldom one without these.
KEY_WORDS = ("KEY", "TOKEN", "SECRET", "CREDENTIAL", "_PAT")
_PLAIN_STARTS = ("CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "VERTEX_REGION_")
_PLAIN_ENDS = ("_DIR", "HOME", "_REGION", "_PROFILE", "_MODEL", "_PROJECT", "_PROJECT_ID", "_ATTENDED")
_LONGEST_PLAIN_PART = 16
# Each value starts with one of these.
PLAIN, HIDDEN = "=", "#"
# Not a variable: the model that the session last used.
MODEL = "model"


def is_noted(name: str) -> bool:
    return name == "HOME" or name.startswith(_PREFIXES) or any(word in name for word in KEY_WORDS)


def of_this_process(session: str) -> dict[str, str]:
    return {name: mark(name, value, session) for name, value in os.environ.items() if is_noted(name)}


def mark(name: str, value: str, session: str) -> str:
    if not value or (value.isprintable() and _is_plain(name, value)):
        return PLAIN + value
    try:
        from _blake2 import blake2s  # hashlib loads OpenSSL, which takes as long as the rest of the hook.
    except ImportError:
        from hashlib import blake2s  # type: ignore[assignment,unused-ignore]
    # Enough to tell two keys apart, and too little to test guesses against.
    return HIDDEN + blake2s(os.fsencode(session + value), digest_size=3).hexdigest()


def _is_plain(name: str, value: str) -> bool:
    if any(word in name for word in KEY_WORDS):
        return False
    if name.endswith("_URL"):
        return not _may_hold_a_key(value)
    return name.startswith(_PLAIN_STARTS) or name.endswith(_PLAIN_ENDS)


def _may_hold_a_key(address: str) -> bool:
    """Some gateways take their key in the address."""
    return (
        "@" in address or "?" in address or max(map(len, ["", *address.split("/")[3:]])) > _LONGEST_PLAIN_PART
    )


def as_text(marks: dict[str, str]) -> str:
    return "".join(f"{name}\t{marks[name]}\n" for name in sorted(marks) if name.isprintable())


def from_text(text: str) -> dict[str, str]:
    return {name: mark for name, _, mark in (line.partition("\t") for line in text.split("\n")) if mark}
