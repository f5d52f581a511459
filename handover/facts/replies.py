"""Recognize prompts that only steer the conversation and say nothing about the work."""

import functools

from handover.facts import cues
from handover.facts.sentences import words
from handover.text import lazy_regex

_LONGEST = 120
_CHOICE = lazy_regex(r"\d{1,2}|[a-e]")


def is_short_answer(prompt: str) -> bool:
    """Tell whether the prompt means nothing without the question before it."""
    return _consists_of(prompt, "answer", also=("continuation", "small_talk"))


def is_continuation(prompt: str) -> bool:
    """Tell whether the prompt only asks to go on."""
    return _consists_of(prompt, "continuation", also=("assent", "small_talk", "earlier_work"))


def is_small_talk(prompt: str) -> bool:
    """Tell whether the prompt is only a greeting, thanks, or a poke to see whether the agent answers."""
    return _consists_of(prompt, "small_talk", also=()) or _is_probe(prompt)


def cancels_request(prompt: str) -> bool:
    """Tell whether the prompt opens by calling off the request before it."""
    opening = prompt.lstrip()[:_LONGEST].partition("\n")[0].replace("’", "'")
    return cues.pattern(cues.language_of(opening), "cancel").match(opening) is not None


def is_errand(prompt: str) -> bool:
    """Tell whether the prompt only has the work committed or pushed, or runs a command with no words of its own."""
    return len(prompt) <= _LONGEST and cues.pattern("en", "errand").fullmatch(prompt.strip()) is not None


def asks_for_words(prompt: str) -> bool:
    """Tell whether the prompt wants an answer. "Can you …?" mostly wants something done."""
    is_question = prompt.rstrip().endswith(("?", "？")) and not _says(prompt, "polite_order")
    return is_question or _says(prompt, "asks_for_words")


def gives_reason(prompt: str) -> bool:
    return _says(prompt, "gives_reason")


def complains(prompt: str) -> bool:
    """Tell whether the prompt says that something does not work."""
    return _says(prompt, "complaint") and not is_satisfied(prompt)


def is_satisfied(prompt: str) -> bool:
    return _says(prompt, "satisfied")


def _says(prompt: str, kind: str) -> bool:
    text = prompt.replace("’", "'")
    return cues.pattern(cues.language_of(text), kind).search(text) is not None


def _is_probe(prompt: str) -> bool:
    """Recognize "test" and "ping", which with any other word are requests: "please test"."""
    return any(
        said and not cues.phrases(language, "probe").skip(said) for language, said in _readings(prompt)
    )


@functools.lru_cache(maxsize=8)
def _consists_of(prompt: str, kind: str, also: tuple[str, ...]) -> bool:
    """Tell whether the prompt has a phrase of this kind, and nothing else but padding and `also`."""
    wanted = (kind, "assent") if kind == "answer" else (kind,)
    return any(_is_made_of(said, language, wanted, also) for language, said in _readings(prompt))


@functools.lru_cache(maxsize=2)
def _readings(prompt: str) -> list[tuple[str, list[str]]]:
    """Each language that a short prompt may be in, with the prompt's words in it."""
    if len(prompt.strip()) > _LONGEST:
        return []
    language, said = cues.language_of(prompt), words(prompt)
    if not cues.has_spaces(language):
        said = list("".join(said))
    # A Japanese reply as short as "続行" has no kana to tell it from Chinese.
    return [(language, said), ("ja", said)] if language == "zh" else [(language, said)]


def _is_made_of(said: list[str], language: str, wanted: tuple[str, ...], also: tuple[str, ...]) -> bool:
    index, found = 0, False
    while index < len(said):
        length, is_wanted = max(
            (_length(language, name, said, index), name in wanted) for name in (*also, "padding", *wanted)
        )
        if not length:
            return False
        index += length
        found = found or is_wanted
    return found


def _length(language: str, name: str, said: list[str], index: int) -> int:
    """Return the length of the phrase of this kind at `index`. A number or a letter is an answer too."""
    length = cues.phrases(language, name).at(said, index)
    if not length and name == "answer" and _CHOICE.fullmatch(said[index]):
        return 1
    return length
