"""What a decision or a failed attempt is about: the terms that are telling enough to bring it up again."""

import functools
import re
from collections.abc import Container

from handover import config
from handover.host import terms
from handover.text import lazy_regex

# What follows is the reason, which names other things than the decision does.
_REASON = lazy_regex(r"(?i)\b(?:because|since|so that|as it|which|due to)\b|, so |因为|因為")
_IDENTIFIER = lazy_regex(r"[^\W\d_][._/]\w|[a-z][A-Z]|[^\W\d_]\d")
_HIRAGANA = lazy_regex("[ぁ-ゟ]")
_SHORTEST = 3


def common_words() -> frozenset[str]:
    search = config.load("search")
    return frozenset(f"{search['filler']} {search['common']}".split())


def terms_of(text: str) -> set[str]:
    phrases, common = terms.phrases(_REASON.split(text, maxsplit=1)[0]), common_words()
    is_english = _is_english(text)
    found = set()
    for words in phrases:
        for position, word in enumerate(words):
            is_name = _IDENTIFIER.search(word) or (is_english and _is_name(word, position))
            if is_name and len(word) >= _SHORTEST and word.lower() not in common:
                found.add(word.lower())
                if "." in word:  # A file goes by its bare name too.
                    found.add(word.lower().rpartition("/")[2])
        for run in terms.runs([word.lower() for word in words]):
            if _is_telling(run, common, is_english):
                found.add(" ".join(run))
    return found


@functools.cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)


def _is_english(text: str) -> bool:
    """In another language every word would pass for a name."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    spaced = [word for word in words if not terms.is_unspaced(word)]
    return len(spaced) < len(words) or 2 * sum(word in _dictionary() for word in spaced) >= len(spaced)


def _is_name(word: str, position: int) -> bool:
    parts = [part for part in word.lower().split("-") if part.isalpha()]
    return any(part not in _dictionary() for part in parts) or (position > 0 and word.istitle())


def _is_telling(run: list[str], common: Container[str], is_english: bool) -> bool:
    if terms.is_unspaced(run[0]):
        return not _HIRAGANA.search("".join(run))
    shortest = _SHORTEST if is_english else 2 * _SHORTEST
    return all(len(word) >= shortest and word not in common and not word.isdigit() for word in run)
