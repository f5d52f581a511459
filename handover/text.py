"""Small operations on text that several layers share. Hooks import this, so slow imports wait until they are needed."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import AnyStr


# The tag around a brief.
WRAPPER = "handover-note"
_UNPRINTABLE = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_PLAIN_BYTES = bytes([*b"\t\n", *range(0x20, 0x7F)])

# A pattern that matches nothing, and is tried only once.
NEVER = r"\A(?!)"

_UNITS = (("week", 604800, 2), ("day", 86400, 1), ("hour", 3600, 1), ("minute", 60, 1))

try:  # `hashlib` loads OpenSSL, which takes as long as the rest of a hook.
    from _sha2 import sha256  # type: ignore[import-not-found,unused-ignore]
except ImportError:
    try:
        from _sha256 import sha256  # type: ignore[import-not-found,no-redef,unused-ignore]
    except ImportError:
        from hashlib import sha256  # type: ignore[no-redef,unused-ignore]


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        import re

        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_regex(source: "AnyStr", flags: int = 0) -> "re.Pattern[AnyStr]":
    """A pattern that is compiled on first use. Call its methods: the functions of `re` do not take it."""
    return _LazyPattern(source, flags)  # type: ignore[return-value]


_UNPRINTABLE_PATTERN = lazy_regex(_UNPRINTABLE)


def printable(text: str) -> str:
    """Remove terminal escapes, control characters, direction overrides and lone surrogates."""
    # Setting the plain bytes aside is many times faster than any search.
    unusual = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_BYTES)
    if unusual.decode("utf-8", "surrogatepass").isprintable():
        return text
    return _UNPRINTABLE_PATTERN.sub("", text)


def _sentence_ends(text: str, start: int, end: int) -> list[int]:
    ends = []
    for index in range(start, end):
        character = text[index]
        if character == "\n":
            ends.append(index)
        elif character in "。！？" or (character in ".!?" and index + 1 < end and text[index + 1].isspace()):
            ends.append(index + 1)
    return ends


def one_line(text: str) -> str:
    return " ".join(text.split())


def unbroken(text: str) -> str:
    """A quotation on one line. Unlike `one_line`, it keeps the spaces inside each line, which may be code."""
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` characters, at the end of a sentence or word where one is near."""
    if len(text) <= limit:
        return text
    ends = _sentence_ends(text, limit * 3 // 4, limit - 2)
    if ends:
        return text[: ends[-1]].rstrip() + " …"
    space = text.rfind(" ", limit * 3 // 4, limit)
    if space <= 0:
        space = limit - 1
    return text[:space].rstrip() + "…"


def clip_middle(text: str, limit: int) -> str:
    """Shorten but keep the end, where people put the question and programs the verdict."""
    if len(text) <= limit:
        return text
    tail = text[-(limit // 3) :]
    starts = _sentence_ends(tail, 0, len(tail) * 2 // 3)
    start = starts[0] if starts else tail.find(" ", 0, 30) + 1
    tail = tail[start:].lstrip()
    return f"{clip(text, limit - len(tail) - 1)} {tail}"


def skipped(count: int) -> str:
    """What stands in the place of text that was too long to keep."""
    return f"[… about {count:,} characters skipped …]"


def skipped_in(text: str) -> int:
    counts = (rest[:60].partition(" characters skipped …]")[0] for rest in text.split("[… about ")[1:])
    return sum(int(digits) for count in counts if (digits := count.replace(",", "")).isdecimal())


def fold(text: str) -> str:
    """The form in which texts are compared: no case, width or spacing differences."""
    import unicodedata

    return one_line(unicodedata.normalize("NFKC", text).casefold())


def digest(*parts: str, length: int = 8) -> str:
    return str(sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:length])


def code(text: str) -> str:
    """A Markdown code span that the text cannot close."""
    if "`" in text:
        return f"`` {text.replace('``', '` `')} ``"
    return f"`{text}`"


def iso(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def epoch(timestamp: object) -> float:
    """Parse an ISO time, taken as UTC unless it says otherwise. Anything else gives 0."""
    import datetime  # Unlike `from datetime import`, this costs next to nothing for each of a transcript's records.

    try:
        moment = datetime.datetime.fromisoformat(str(timestamp))
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=datetime.UTC)
        return max(moment.timestamp(), 0.0)
    except (ValueError, OverflowError):
        return 0.0


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size, least in _UNITS:
        if (count := int(seconds // size)) >= least:
            return f"{plural(count, unit)} ago"
    return "just now"
