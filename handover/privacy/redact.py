"""Remove secrets and private passages from text before it is stored.

A secret is found by its shape, by its vendor's prefix, or by the name in front of it. Every stored string
passes through here in a short-lived process, so each search waits behind a substring check, and is
imported and compiled on first use.
"""

import functools
from collections.abc import Callable

from handover.privacy.redact_data import MASK, Span

_MAX_PASSES = 8
_SHORT = 300


def redact(text: str) -> str:
    """Replace each secret in `text` by `[redacted]` and keep the words around it."""
    return _redact_short(text) if len(text) <= _SHORT else _redact(text)


@functools.lru_cache(maxsize=512)
def _redact_short(text: str) -> str:
    """A command comes by at its start and at its end, and a path at every edit."""
    return _redact(text)


def _redact(text: str) -> str:
    # A mask can bring a name and a value within reach of each other, so one pass is not always final.
    for _ in range(_MAX_PASSES):
        masked = _mask(text, _secrets(text))
        if masked == text:
            return text
        text = masked
    # Only crafted text never settles. Hiding it whole keeps the cost linear and the result stable.
    return MASK


@functools.cache
def _search() -> Callable[[str, str], list[Span]]:
    from handover.privacy.redact_names import named_secrets
    from handover.privacy.redact_shapes import shaped_secrets
    from handover.privacy.redact_tokens import tokens

    return lambda text, lowered: [
        *tokens(text),
        *shaped_secrets(text, lowered),
        *named_secrets(text, lowered),
    ]


def _secrets(text: str) -> list[Span]:
    lowered = text.lower()
    if len(lowered) != len(text):
        # The dotted capital I becomes two characters, which would shift every later position.
        lowered = text.replace("İ", "I").lower()
    return _search()(text, lowered)


def _mask(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]
