"""Questions about a run of English words, answered from the lists in `cues/en`."""

import functools

from handover.config import load
from handover.facts import cues

Words = list[str]

phrases = functools.cache(functools.partial(cues.phrases, "en"))
word_set = functools.cache(functools.partial(cues.word_set, "en"))

_NOT_VERBS = ("no_action", "participle", "subject", "finite", "preposition", "subordinator")


def has(name: str, said: Words) -> bool:
    """Tell whether a phrase of this kind is among the words."""
    return phrases(name).find(said) is not None


def has_any(names: tuple[str, ...], said: Words) -> bool:
    return any(has(name, said) for name in names)


def holds(name: str, said: Words) -> bool:
    """Tell whether a word of this kind is among the words."""
    return not word_set(name).isdisjoint(said)


def starts(name: str, said: Words) -> bool:
    """Tell whether the words open with a phrase of this kind."""
    return phrases(name).at(said) > 0


def opens(name: str, said: Words) -> bool:
    """Tell whether the first word is of this kind."""
    return holds(name, said[:1])


def opens_any(names: tuple[str, ...], said: Words) -> bool:
    return any(opens(name, said) for name in names)


def after(name: str, said: Words) -> Words:
    """Return what follows an opening phrase of this kind, or nothing if there is no such opening."""
    length = phrases(name).at(said)
    return said[length:] if length else []


def has_cue(said: Words) -> bool:
    """Tell whether the words could bind at all. This spares most sentences the grammar."""
    return _all_cues().find(spelled_out(said)) is not None


@functools.cache
def _all_cues() -> cues.Phrases:
    listed = load("cues/en")["phrases"]
    return cues.Phrases(
        ",".join([*(listed[name] for name in word_set("cue_lists")), *word_set("manner_verb")])
    )


def spelled_out(said: Words) -> Words:
    typos = _typos()
    return [typos.get(word, word) for word in said]


@functools.cache
def _typos() -> dict[str, str]:
    """Map each cue word with one letter dropped, doubled or swapped to the word."""
    return {
        typo: word
        for word in word_set("often_mistyped")
        for at in range(1, len(word))
        for typo in (
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
        )
    } | {"u": "you", "dnot": "dont", "dotn": "dont"}


def looks_ahead(said: list[str]) -> bool:
    """Tell whether the words expressly speak of later work: "from now on", "whenever you"."""
    if found := phrases("lasting").find(said):
        return not opens("interface", said[found[1] :])
    return starts("lasting_if_first", phrases("filler").skip(said))


def is_label(said: Words) -> bool:
    """Recognize "house rule" and the like, with nothing else."""
    return 0 < len(said) == phrases("label").at(said)


def is_comment_on_policy(said: Words) -> bool:
    """Recognize ", always" and ", that's our convention" after an instruction, but not ", always sign it"."""
    return starts("comment_on_policy", said) and not is_verb(after("habit", said))


def time_opening(said: Words) -> int:
    """Return the length of a leading phrase of time such as "from now on" or "next time"."""
    return max(phrases(name).at(said) for name in ("lasting", "lasting_if_first", "next_time"))


def is_verb(said: Words) -> bool:
    """Tell whether the words open with the base form of a verb for something an agent can do."""
    if not said or starts("idiom", said):
        return False
    if starts("consult", said) or _is_known_verb(said):
        return True
    return not opens_any(_NOT_VERBS, said) and _is_uninflected(said[0])


def _is_known_verb(said: Words) -> bool:
    return opens("verb", said) or opens("policy_verb", said)


def _is_uninflected(word: str) -> bool:
    return word[0].isalpha() and (word.endswith(("ss", "eed")) or not word.endswith(("ed", "s", "ing", "ly")))


def is_command(said: Words) -> bool:
    takes_object = said[1:2] in (["it"], ["them"], ["the"]) and is_verb(said)
    return (_is_known_verb(said) or takes_object) and not _opens_with_noun(said) and not starts("idiom", said)


def _opens_with_noun(said: Words) -> bool:
    """Many verbs are nouns too: "build is red", "test always fails"."""
    if said[1:2] in (["what"], ["whatever"], ["sure"], ["me"]):
        return False
    return holds("finite", said[1:3]) or opens("frequency", said[1:])
