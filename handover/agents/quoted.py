"""Text inside a prompt that the user did not write: pastes, and our own brief."""

import re

from handover.text import WRAPPER, lazy_regex

_PASTE_TAG = lazy_regex(r"\n?(</?pasted_content(?: [^<>\n]*)?>)\n?")
_BRIEF_START = lazy_regex(rf"^<{WRAPPER}[ >]", re.MULTILINE)


def without_brief(text: str) -> str:
    start = _BRIEF_START.search(text) if WRAPPER in text else None
    if start is None:
        return text
    _, end, after = text[start.end() :].rpartition(f"</{WRAPPER}>")
    return text[: start.start()] + after if end else text


def with_pastes_apart(text: str) -> str:
    """Put the tags around each paste on lines of their own."""
    return _PASTE_TAG.sub(r"\n\1\n", text) if "</pasted_content" in text else text
