"""How long ago something was, in words. Hooks need this, so it imports next to nothing."""

import time

_UNITS = (("week", 604800, 2), ("day", 86400, 1), ("hour", 3600, 1), ("minute", 60, 1))


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size, least in _UNITS:
        if (count := int(seconds // size)) >= least:
            return f"{count} {unit}{'' if count == 1 else 's'} ago"
    return "just now"
