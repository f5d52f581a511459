"""Preparing what the user typed for the ledger."""

import re

from handover.facts import pasted, prose, reports, rules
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


def without_our_note(prompt: str) -> str:
    """A pasted brief must not be read back as the user's words, nor the topic that `switch` names."""
    words = _OUR_NOTE.sub("", prompt).strip() if WRAPPER in prompt else prompt.strip()
    return _HANDED.sub(CONTINUE, words) if words.startswith(CONTINUE) else words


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
    return prompt == CONTINUE or rules.is_continuation(prompt)


def beside_approval(request: str) -> str | None:
    """What the user added on approving a plan, or None if the request is no such approval."""
    approval = _APPROVAL.match(request)
    return request[approval.end() :].strip() if approval else None


def gist(prompt: str) -> str:
    """The prompt, word for word if it is short. Of a long paste only the most telling line stays."""
    plain = pasted.unmarked(prompt)
    if len(plain) <= 400:
        return plain
    own = rules.own_words(prompt)
    if len(plain) - len(own) < 200:
        return clip_middle(plain, _LIMIT)
    typed = set(own.split("\n"))
    paste = "\n".join(line for line in plain.split("\n") if line not in typed).strip()
    sample = one_line(reports.telling(reports.lines_of(paste[-20_000:])) or paste.partition("\n")[0])
    return f"{clip_middle(own, _LIMIT)}\n[pasted: {clip_middle(sample, 240)}]".strip()


def title(request: str) -> str:
    """A few words to head the note with, or nothing if the request opens with a paste."""
    first = prose.without_links(request.partition("\n")[0])
    if first.startswith("[pasted") or rules.is_short_answer(first) or _APPROVAL.match(request):
        return ""
    # A greeting or an "ok." is too short to be the sentence that says what is wanted.
    sentence = re.match(r".{10,}?(?:\.(?= )|。|\.?$)", first[:200])
    return clip(one_line(sentence[0] if sentence else first).rstrip(".。"), 90)
