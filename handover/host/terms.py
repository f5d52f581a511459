"""A text as the exact terms that it could be looked up by. Hooks import this: standard library only."""

# These end a phrase. A dot, a dash, a slash and an underscore may stand inside a name.
_BREAKS = str.maketrans(dict.fromkeys(',;:!?()[]{}<>="*|#@$%&+\\\n—–…“”«»。，、；：！？（）「」『』', " | "))
_GAPS = str.maketrans(dict.fromkeys("`'’\0", " "))
_EDGES = "._-/~^"
# From here on the scripts have no spaces between words, and so many characters make a term.
_FIRST_UNSPACED, _UNSPACED_TERM = "\u2e80", 4


def phrases(text: str) -> list[list[str]]:
    """The words that stand together, as they are written. In a script without spaces each character is a word."""
    text = text.replace(". ", " | ").translate(_BREAKS).translate(_GAPS)
    if not text.isascii():
        text = "".join(f" {character} " if is_unspaced(character) else character for character in text)
    stripped = ([word.strip(_EDGES) for word in phrase.split()] for phrase in text.split("|"))
    return [list(filter(None, words)) for words in stripped if any(words)]


def is_unspaced(word: str) -> bool:
    return word[0] >= _FIRST_UNSPACED


def runs(words: list[str], unspaced_length: int = _UNSPACED_TERM) -> list[list[str]]:
    """Each pair of neighboring words, and each run of characters that is long enough to be a term."""
    found = []
    for start, word in enumerate(words):
        length = unspaced_length if is_unspaced(word) else 2
        run = words[start : start + length]
        if len(run) == length and is_unspaced(word) == is_unspaced(min(run)) == is_unspaced(max(run)):
            found.append(run)
    return found


def all_of(text: str) -> set[str]:
    found: set[str] = set()
    for words in phrases(text.lower()):
        found.update(words, map(" ".join, runs(words)))
        found.update(word.rpartition("/")[2] for word in words if "/" in word)
    return found
