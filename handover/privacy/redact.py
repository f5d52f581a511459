"""Remove secrets and private passages from text before it is stored.

A secret is found by its shape, by its vendor's prefix, or by the name in front of it. Every stored string
passes through here in a short-lived process, so each search waits behind a substring check and its pattern
is compiled on first use.
"""

import functools
import itertools
import re
import string
from collections.abc import Iterator

from handover import config

MASK = "[redacted]"
PRIVATE = "[private]"

_Span = tuple[int, int]

_MAX_PASSES = 8
# A value is judged by this many characters, so that overlapping candidates cost linear time.
_SAMPLE = 200
# How far from its name a value may stand in a sentence.
_REACH = 60

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = r"[A-Za-z0-9_-]{0,40}"
_NAME_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_LONG_RUN = r"[A-Za-z0-9_+/-]{20,}={0,2}"
_WORD = r"[A-Za-z0-9!#$%&*+/@^_~-][A-Za-z0-9!#$%&*+/@^_~?.|-]*={0,2}"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_SEPARATOR = r"""(?x)
    (?:\\{0,3}["'`])? (?:\]|\*\*)?
    (?: (?P<field>,?\s{1,40}(?:-\ )?"?value"?\ ?[:=]|</key>\s{0,40}<string>)
      | (?::\ ?&?[Ss]tr(?:ing)?|\ string)? [ \t]{0,40}
        (?P<sign>=>|[:?]=|={1,3}|:(?!:)|[：＝>,(]) (?:\*\*(?=\ ))?
      | [ \t] )
    (?P<gap>[ \t]{0,40}) (?:[bru@]?(?P<quote>\\{0,3}["'`])|(?P<bracket>[「“]))?"""
_BARE_VALUE = r"""(?:(?![&,;][\w.-]{1,40}=|</|\\[nr"])[!#-&(-_a-~])+"""
_LEADING_VALUE = r"""(?x) (?<![!-~]) [`"']? ([!#-&*+/-9@-Z^_a-z-]{8,}) [`"']? \ ?
    (?: [ia]s\ (?:[\w-]{1,12}\ ){0,3} | [がを是作]\w{0,8}\ ? ) $"""
_CODE = r"[&*!@:]?[A-Za-z_][\w:]*(?:[(\[<]|(?:\??\.|->)[A-Za-z_])"

_regex = functools.cache(re.compile)


def redact(text: str) -> str:
    """Replace each secret in `text` by `[redacted]` and keep the words around it."""
    # A mask can bring a name and a value within reach of each other, so one pass is not always final.
    for _ in range(_MAX_PASSES):
        masked = _mask(text, _secrets(text))
        if masked == text:
            return text
        text = masked
    # Only crafted text never settles. Hiding it whole keeps the cost linear and the result stable.
    return MASK


def strip_private(text: str) -> str:
    """Replace each `<private>` passage by `[private]`. An unclosed tag hides the rest of the text."""
    if "<" not in text:
        return text
    pieces = []
    depth = position = 0
    for tag in _regex(r"(?i)<(/?)private\s*>").finditer(text):
        if not tag[1]:
            if not depth:
                pieces += [text[position : tag.start()], PRIVATE]
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    if not depth:
        pieces.append(text[position:])
    return "".join(pieces)


@functools.cache
def _words(table: str, key: str) -> frozenset[str]:
    return frozenset(config.load("redaction")[table][key].split())


@functools.cache
def _shape_gates() -> tuple[tuple[str, str], ...]:
    shapes = config.load("redaction")["shapes"]
    return tuple((gate, name) for name, shape in shapes.items() for gate in shape["gates"].split())


def _secrets(text: str) -> list[_Span]:
    lowered = text.lower()
    if len(lowered) != len(text):
        # The dotted capital I becomes two characters, which would shift every later position.
        lowered = text.replace("İ", "I").lower()
    spans = list(_tokens(text))
    for shape in {name for gate, name in _shape_gates() if gate in lowered}:
        spans += _shaped(text, shape)
    for gate in [gate for gate in _words("names", "gates") if gate in lowered]:
        spans += _named(text, lowered, gate)
    return spans


def _mask(text: str, spans: list[_Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _shaped(text: str, name: str) -> Iterator[_Span]:
    shape = config.load("redaction")["shapes"][name]
    for match in _regex(shape["pattern"]).finditer(text):
        if match.lastindex is None:
            continue
        start, found = match.start(match.lastindex), match[match.lastindex].rstrip()
        value = found[:_SAMPLE]
        if not value or _is_placeholder(value):
            continue
        if "kind" not in shape or _is_unlikely_word(value, shape["kind"]):
            yield start, start + len(found)


def _tokens(text: str) -> Iterator[_Span]:
    """Find the secrets that need no name: a vendor's prefix, or a long random word that stands alone."""
    for run in _regex(_LONG_RUN).finditer(text):
        if _is_unlabeled_secret(text, run):
            yield run.span()
            continue
        prefixes = tuple(_words("tokens", "prefixes"))
        for part in _regex(r"[\w-]{20,}").finditer(text, *run.span()):
            if part[0].startswith(prefixes) and _has_generated_tail(part[0][:_SAMPLE]):
                # A token with a base64 body goes on past a slash, but a path goes on after the token.
                whole = _is_random(text[part.end() : min(run.end(), part.end() + _SAMPLE)])
                yield part.start(), run.end() if whole else part.end()


def _has_generated_tail(token: str) -> bool:
    tail = token[4:]
    if _regex(r"[0-9a-f]{24}").search(tail) or _regex(_UUID).search(tail):
        return len(set(tail)) > 8
    if min(sum(map(str.isupper, tail)), sum(map(str.islower, tail))) * 10 >= len(tail) * 3:
        return True
    return _is_random(tail[-32:]) and (tail != tail.lower() or max(map(len, re.split("[-_]", tail))) >= 16)


def _is_unlabeled_secret(text: str, run: re.Match[str]) -> bool:
    word = run[0]
    if not 32 <= len(word) <= _SAMPLE or not _is_mixed_random(word[-40:]):
        return False
    before = text[max(0, run.start() - 24) : run.start()]
    in_file_name = _regex(r"\.[a-z]{1,5}\b").match(text, run.end())
    if in_file_name or before.endswith((".", ":", ",", "%", "\\")) or word.startswith("/"):
        return False
    if re.split("[-_]", word)[0] in _words("tokens", "public") or _names_identifier(before):
        return False
    return "/" not in word or _is_mixed_random(word[:20])


def _named(text: str, lowered: str, gate: str) -> Iterator[_Span]:
    """Find the values that follow a name holding `gate`, in code or in a sentence."""
    position = 0
    while (hit := lowered.find(gate, position)) >= 0:
        start, end = hit, hit + len(gate.rstrip("="))
        if gate.isascii():
            head = text[max(0, hit - 40) : hit]
            start -= len(head) - len(head.rstrip(_NAME_CHARACTERS))
            end = _end_of(_NAME_END, text, end)
        elif gate == "パス":
            # Alone it usually means "path".
            if not text.startswith(("ワード", "フレーズ", "コード"), end):
                position = end
                continue
            end = _end_of("ワード|フレーズ|コード", text, end)
        position = end
        kind = _kind(text[start:end] if gate.isascii() else gate)
        if kind is None or (kind == "key" and _follows_public_word(text, start)):
            continue
        if span := _assigned(text, start, end, kind):
            yield span
            position = span[1]
        elif kind != "mention":
            # What follows the next such name is left to it, so that no stretch is read twice.
            following = lowered.find(gate, end, end + _REACH)
            yield from _after_name(text, end, following if following >= 0 else end + _REACH, kind)
            yield from _before_name(text, start, kind)


def _follows_public_word(text: str, start: int) -> bool:
    before = text[max(0, start - 16) : start].lower()
    return before.endswith(" ") and not _words("names", "public").isdisjoint(before.split()[-1:])


def _end_of(pattern: str, text: str, position: int, limit: int | None = None) -> int:
    match = _regex(pattern).match(text, position, len(text) if limit is None else limit)
    return match.end() if match else position


@functools.lru_cache(maxsize=1024)
def _kind(name: str) -> str | None:
    """Return "password", "token", "key", "mention" (such a word inside a longer name) or None."""
    parts = [part.lower() for part in _regex(_NAME_PART).findall(name)] or [name]
    while len(parts) > 1 and parts[-1] in _words("names", "suffixes"):
        parts.pop()
    last, previous = parts[-1], parts[-2] if len(parts) > 1 else ""
    public = _words("names", "public")
    if last == "key" and previous in _words("names", "secret_keys"):
        return "token"
    for kind in ("password", "token", "key"):
        words = _words("names", kind)
        if last in words or any(last.endswith(word) for word in words if len(word) > 5 or word == "token"):
            if previous in public and not (kind == "password" and len(last) > 4) and name != "id_token":
                return None
            # "pass" and "pin" are everyday words; a session's id is usually an identifier.
            if last in ("pass", "pin") and len(parts) == 1:
                return "token"
            return "mention" if last in _words("names", "common") else kind
    secret = _words("names", "password") | _words("names", "token") | {"key"}
    return "mention" if last not in public and secret.intersection(parts) else None


def _assigned(text: str, start: int, end: int, kind: str) -> _Span | None:
    """Return the value given to the name at `start:end`, in any syntax, if it is a secret."""
    separator = _regex(_SEPARATOR).match(text, end)
    if separator is None:
        return None
    name, sign, first = text[start:end], separator["sign"], separator.end()
    quote = separator["quote"] or {"「": "」", "“": "”"}.get(separator["bracket"])
    if quote:
        pattern = f"(?:(?!{re.escape(quote)})(?:\\\\.|[^\\n]))+"
    elif sign in (",", "("):
        return None
    else:
        pattern = _BARE_VALUE
    sample = text[first : _end_of(pattern, text, first, first + _SAMPLE)]
    value = sample if quote else sample.rstrip(".,;:)]}>")
    if not value or _is_placeholder(sample) or _is_placeholder(value) or _is_reference(value, name):
        return None
    if not quote and _regex(_CODE).match(sample) and not _is_mixed_random(value.split("(")[0]):
        return None

    rest = text[first + len(sample) : first + len(sample) + 4]
    if kind in ("key", "mention"):
        assigned = bool(sign or separator["field"]) or name.startswith("-")
        secret = assigned and _is_unlikely_word(value, "key")
        secret = secret and (kind == "key" or not _regex(_UUID).search(value))
    elif sign in ("=", ":", "=>", ":=", "?=", "：", "＝") or separator["field"]:
        if quote:
            # An unpaired quote is the end of a prompt, as in input("Password: ").
            paired = (len(sample) == _SAMPLE or rest.startswith(quote)) and value[0] not in " ),;"
            literal = paired and (kind == "password" or " " not in value)
        elif sign == "=" and not separator["gap"]:
            # NAME=word is a shell's literal, while name=word before "," or ")" passes a variable.
            literal = name.isupper() or sample == value
            literal = literal if kind == "password" else name.isupper() and not value.isdigit()
        else:
            ends_line = sample == value and rest[:1] in ("", "\n", "\r")
            literal = kind == "password" and sign == ":" and ends_line and value.isalpha() and value.islower()
        secret = literal or _is_unlikely_word(value, kind)
    elif sign == ">":
        secret = rest.startswith("</") and text[start - 1 : start] in "<:"
    elif sign is None and name.startswith("--"):
        secret = not value.startswith("-") and (kind == "password" or _is_unlikely_word(value, kind))
    elif quote:
        secret = _is_unlikely_word(value, kind)
    else:
        setting = sign is None and (name.isupper() or "_" in name)
        secret = setting and _is_unlikely_word(value, "generated")
    if not secret:
        return None
    return first, _end_of(pattern, text, first) if len(sample) == _SAMPLE else first + len(value)


def _after_name(text: str, end: int, last_start: int, kind: str) -> Iterator[_Span]:
    """Find a value that stands a few words from its name: "the token for staging is …"."""
    for match in _regex(_WORD).finditer(text, end, end + _REACH + _SAMPLE):
        between = text[end : match.start()]
        if match.start() > last_start or MASK in between or "\n" in between.rstrip("\n `"):
            break
        value = match[0].rstrip(".?")
        if (
            len(value) < 4
            or (value.isalpha() and value.islower() and len(value) < 16)
            or match.start() == end
        ):
            continue
        # Glued to a sign far from the name, the word is the value of something else.
        if _is_placeholder(value) or (between.endswith((":", "=", "[", "\\")) and len(between) > 8):
            continue
        if between == "(" and "." in value:
            break
        if _is_announced_secret(value, between, kind) and not _names_identifier(between):
            cut = match.end() == end + _REACH + _SAMPLE
            yield match.start(), _end_of(_WORD, text, match.start()) if cut else match.start() + len(value)
            return


def _before_name(text: str, start: int, kind: str) -> Iterator[_Span]:
    """Find a value that its name follows: "… is the staging password"."""
    if any(link in text[max(0, start - 30) : start] for link in (" is ", " as ", "が", "を", "是", "作为")):
        leading = _regex(_LEADING_VALUE).search(text, max(0, start - _SAMPLE), start)
        if leading and _is_mixed_random(leading[1]) and (kind == "password" or len(leading[1]) >= 16):
            yield leading.span(1)


def _is_announced_secret(value: str, between: str, kind: str) -> bool:
    """Judge a word by its looks and by the text `between` it and a name of this kind."""
    words = between.lower().strip(" \n`\"'「“*(").split()
    linked = not words or words[-1] in _words("prose", "links") or words[-1][-1] in ":=>-：→"
    # In Japanese, Chinese and Korean, a particle does the linking.
    linked = linked or (words[-1][-1].isalpha() and not words[-1][-1].isascii())
    adjacent = linked and len(words) <= 2 and len(between) <= (16 if between.isascii() else 6)
    if _regex(_UUID).search(value):
        return adjacent and (kind == "token" or words == ["is"]) and len(value) == 36
    if _regex(r"[0-9a-fA-F]{16,}").fullmatch(value):
        return linked and _is_random(value)
    if "/" in value or _regex(r"\.[a-z]{1,5}$").search(value):
        return len(value) >= 20 and _is_mixed_random(value) and _is_mixed_random(value[:20])
    if kind == "password":
        if linked and (adjacent or words[-1] == "is") and words and "-" not in value and len(value) > 5:
            algorithm = _regex(config.load("redaction")["values"]["algorithm"]).match(value)
            return _is_unlikely_word(value, kind) and not algorithm
        if len(value) >= 8 and _is_mixed_random(value):
            return True
        if not words and len(value) > 6 and value.isalnum() and not value.isdigit():
            return _is_unlikely_word(value, kind)
    if len(value) < (12 if linked and kind == "token" else 16):
        return False
    return _is_mixed_random(value) or (linked and _has_generated_tail(value))


def _names_identifier(text: str) -> bool:
    public = _words("prose", "public")
    return any(part.lower() in public for part in _regex(_NAME_PART).findall(text)) or (
        not text.isascii() and any(word in text for word in public if not word.isascii())
    )


def _is_placeholder(value: str) -> bool:
    if value.startswith((MASK[:-1], PRIVATE[:-1])):
        return True
    return bool(_regex(config.load("redaction")["values"]["placeholder"]).match(value))


def _is_reference(value: str, name: str) -> bool:
    """Tell whether `value` is a type, a setting, a label, or the place where the secret is kept."""
    lowered = value.lower()
    if lowered in _words("values", "words") or lowered.startswith(("bearer ", "basic ", "token ")):
        return True
    if _is_mixed_random(value):
        return False
    if value.startswith(("/", "./", "../", "~/")) or "://" in value:
        return True
    if _regex(r"[A-Z]{2,}(?:_[A-Z]{2,})+").fullmatch(value):
        return True
    if any(character.isdigit() for character in value) and " " not in value:
        return False
    # A label or a variable repeats the name: "Enter your password", token=access_token.
    parts = _regex(_NAME_PART).findall(name) or [name]
    return parts[-1].lower() in _regex(r"[a-z]+").findall(_regex(r"(?=[A-Z][a-z])").sub(" ", value).lower())


def _is_unlikely_word(value: str, kind: str) -> bool:
    """Tell whether `value` differs enough from words and identifiers to be a secret of this kind."""
    if " " in value:
        return False
    if kind == "key":
        return len(value) >= 16 and (_is_mixed_random(value) or _has_generated_tail(value))
    if kind == "generated":
        return len(value) >= 8 and _is_mixed_random(value)
    if len(value) < (4 if kind == "password" else 6):
        return False
    if value.isdigit():
        return kind == "password" or len(value) > 11
    marked = _regex(r"\d|\w[!@#$%^&*+]" if kind == "password" else r"[A-Za-z]\d{3}|\d[A-Za-z]+\d").search(
        value
    )
    # Capitals in a row amid small letters are rare in identifiers and common in short random text.
    scrambled = _regex(r"[a-z][A-Z]{2,}[a-z]|[A-Z]{3}[a-z]+[A-Z]").search(value) and kind == "password"
    return bool(marked) or (len(value) >= 8 and (bool(scrambled) or _is_random(value)))


def _is_mixed_random(value: str) -> bool:
    upper, lower = sum(map(str.isupper, value)), sum(map(str.islower, value))
    return min(upper, lower) * 10 >= len(value) and _is_random(value)


def _is_random(value: str) -> bool:
    """Tell generated text from words by how often neighboring characters would not meet inside a word."""
    if _regex(r"[0-9a-fA-F.]{16,}").fullmatch(value):
        return len(set(value)) > 5
    common = _words("values", "pairs")
    rough = total = 0
    for left, right in itertools.pairwise(value):
        pair = left + right
        if pair.isalnum() and pair.isascii():
            total += 1
            if pair.isalpha():
                rough += (left.islower() and right.isupper()) or pair.lower() not in common
            else:
                rough += not pair.isdigit()
    return total >= 4 and rough >= 0.42 * total
