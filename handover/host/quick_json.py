"""JSON without importing `json`, which imports `re` and so doubles a hook's run time."""

from _json import encode_basestring_ascii


class _Options:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def parse(text: str) -> object:
    try:
        from _json import make_scanner

        return make_scanner(_Options())(text, 0)[0]  # type: ignore[arg-type]
    except (ImportError, AttributeError, StopIteration, SystemError):
        import json

        return json.loads(text)


def dump(value: object) -> str:
    """One line of ASCII, spaced as `json.dumps` spaces it."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dump(key)}: {dump(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dump, value)) + "]"
    if value is None:
        return "null"
    return repr(value).lower()
