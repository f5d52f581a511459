"""Find the secrets that need no name: a vendor's prefix, or a long random word that stands alone."""

import functools
import re
import string
from collections.abc import Iterator

from handover.privacy.redact_data import SAMPLE, Span, regex, words
from handover.privacy.redact_values import has_generated_tail, is_mixed_random, is_random, names_identifier

_LONG_RUN = r"[A-Za-z0-9_+/-]{20,}={0,2}"
_RUN_CHARACTERS = (string.ascii_letters + string.digits + "_+/-").encode()
_OUTLINE = bytes(byte in _RUN_CHARACTERS for byte in range(256))
_RUN_START = b"\1" * 20


def tokens(text: str) -> Iterator[Span]:
    for run in _long_runs(text):
        if _is_unlabeled_secret(text, run):
            yield run.span()
        else:
            yield from _prefixed(text, run)


def _long_runs(text: str) -> Iterator[re.Match[str]]:
    """Searching an outline with one byte for each character is several times faster than the pattern alone."""
    outline = text.encode("ascii", "replace").translate(_OUTLINE)
    start = outline.find(_RUN_START)
    while start >= 0 and (run := regex(_LONG_RUN).match(text, start)):
        yield run
        start = outline.find(_RUN_START, run.end())


@functools.cache
def _prefixes() -> tuple[str, ...]:
    return tuple(words("tokens", "prefixes"))


def _prefixed(text: str, run: re.Match[str]) -> Iterator[Span]:
    for part in regex(r"(?a)(?<![\w-])[\w-]{20,}").finditer(text, *run.span()):
        if part[0].startswith(_prefixes()) and has_generated_tail(part[0][:SAMPLE]):
            # A token with a base64 body goes on past a slash, but a path goes on after the token.
            whole = is_random(text[part.end() : min(run.end(), part.end() + SAMPLE)])
            yield part.start(), run.end() if whole else part.end()


def _is_unlabeled_secret(text: str, run: re.Match[str]) -> bool:
    word = run[0]
    if not 32 <= len(word) <= SAMPLE or word.startswith("/") or not is_mixed_random(word[-40:]):
        return False
    return not _is_identifier(text, run) and ("/" not in word or is_mixed_random(word[:20]))


def _is_identifier(text: str, run: re.Match[str]) -> bool:
    before = text[max(0, run.start() - 24) : run.start()]
    in_file_name = regex(r"\.[a-z]{1,5}\b").match(text, run.end())
    if in_file_name or before.endswith((".", ":", ",", "%", "\\")):
        return True
    return re.split("[-_]", run[0])[0] in words("tokens", "public") or names_identifier(before)
