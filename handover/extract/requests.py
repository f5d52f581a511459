"""What a prompt asks for, or whether it only steers the conversation; and its gist and title."""

import functools
import re

from handover.extract import cues, pasted, prose, reports
from handover.text import WRAPPER, clip, clip_middle, fold, lazy_regex, one_line

# What `switch` tells the next agent. It is recognized, so that it never passes for a new request.
CONTINUE = "Continue the unfinished request in the handover note."
HANDOFF = ("/handoff", "/handover:handoff")
_OUR_NOTE = lazy_regex(rf"<{WRAPPER}>.*?(?:</{WRAPPER}>|\Z)", re.DOTALL)
_HANDED = lazy_regex(re.escape(CONTINUE) + r" \(topic (\w+)\)")
_TOPIC = lazy_regex("[2-9a-hjkmnp-z]{4,6}")
_WORD = lazy_regex(r"\w+")
_LIMIT = 2000
# What a client writes in the user's name when a plan is approved.
_APPROVAL = lazy_regex(r"Implement the (?:following plan:|plan\.)(?:\n|\Z)")

_LONGEST = 120
_CHOICE = lazy_regex(r"\d{1,2}|[a-e]")


def without_our_note(prompt: str) -> str:
    """A pasted brief must not be read back as the user's words, nor the topic that `switch` names."""
    if WRAPPER in prompt:
        prompt = _OUR_NOTE.sub("", prompt)
    prompt = prompt.strip()
    if prompt.startswith(CONTINUE):
        return _HANDED.sub(CONTINUE, prompt)
    return prompt


def to_continue(topic: str) -> str:
    """The first prompt of an agent that is started on a cut turn."""
    return f"{CONTINUE} (topic {topic})"


def topic_named(prompt: str) -> str:
    """The id in such a prompt, or in "continue k3f9"."""
    if CONTINUE in prompt and (handed := _HANDED.search(_OUR_NOTE.sub("", prompt))):
        return handed[1]
    rest, _, last = prompt.strip().rstrip(".").rpartition(" ")
    is_named = _TOPIC.fullmatch(last) and continues(rest.removesuffix(" topic"))
    return last if is_named else ""


def goes_on(prompt: str) -> bool:
    """Whether a prompt asks to go on, perhaps with more words after those of `switch`."""
    return prompt.startswith(CONTINUE) or continues(prompt)


def says_again(prompt: str, request: str) -> bool:
    """Whether a prompt is an earlier request typed once more. One word that differs can make it another."""
    new, old = (_WORD.findall(fold(text)) for text in (pasted.unmarked(prompt), request))
    return new == old and len(new) > 1


def continues(prompt: str) -> bool:
    return prompt == CONTINUE or is_continuation(prompt)


def beside_approval(request: str) -> str | None:
    """What the user added on approving a plan, or None if the request is no such approval."""
    approval = _APPROVAL.match(request)
    if approval is None:
        return None
    return request[approval.end() :].strip()


def gist(prompt: str) -> str:
    """The prompt, word for word if it is short. Of a long paste only the most telling line stays."""
    plain = pasted.unmarked(prompt)
    if len(plain) <= 400:
        return plain
    own = pasted.own_words(prompt)
    if len(plain) - len(own) < 200:
        return clip_middle(plain, _LIMIT)
    typed = set(own.split("\n"))
    paste = "\n".join(line for line in plain.split("\n") if line not in typed).strip()
    sample = one_line(reports.telling(reports.lines_of(paste[-20_000:])) or paste.partition("\n")[0])
    return f"{clip_middle(own, _LIMIT)}\n[pasted: {clip_middle(sample, 240)}]".strip()


def title(request: str) -> str:
    """A few words to head the note with, or nothing if the request opens with a paste."""
    first = prose.without_links(request.partition("\n")[0])
    if first.startswith("[pasted") or is_short_answer(first) or _APPROVAL.match(request):
        return ""
    # A greeting or an "ok." is too short to be the sentence that says what is wanted.
    if sentence := re.match(r".{10,}?(?:\.(?= )|。|\.?$)", first[:200]):
        first = sentence[0]
    return clip(one_line(first).rstrip(".。"), 90)


def is_short_answer(prompt: str) -> bool:
    """Tell whether the prompt means nothing without the question before it."""
    return _consists_of(prompt, ("answer", "assent"), also=("continuation", "small_talk"))


def is_continuation(prompt: str) -> bool:
    """Tell whether the prompt only asks to go on."""
    return _consists_of(prompt, ("continuation",), also=("assent", "small_talk", "earlier_work"))


def is_small_talk(prompt: str) -> bool:
    """Tell whether the prompt is only a greeting, thanks, or a poke to see whether the agent answers."""
    return _consists_of(prompt, ("small_talk",), also=()) or _is_probe(prompt)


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
def _consists_of(prompt: str, wanted: tuple[str, ...], also: tuple[str, ...]) -> bool:
    """Tell whether the prompt has a phrase of a wanted kind, and nothing else but padding and `also`."""
    return any(_is_made_of(said, language, wanted, also) for language, said in _readings(prompt))


@functools.lru_cache(maxsize=2)
def _readings(prompt: str) -> list[tuple[str, list[str]]]:
    """Each language that a short prompt may be in, with the prompt's words in it."""
    if len(prompt.strip()) > _LONGEST:
        return []
    language, said = cues.language_of(prompt), cues.words(prompt)
    if not cues.has_spaces(language):
        said = list("".join(said))
    if language == "zh":  # A Japanese reply as short as "続行" has no kana to tell it from Chinese.
        return [("zh", said), ("ja", said)]
    return [(language, said)]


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
