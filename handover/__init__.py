"""One living note of your work, handed from session to session and from one coding agent to the next.

Every hook imports this package, so it loads nothing until it is asked to.
"""

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handover.errors import HandoverError as HandoverError
    from handover.public import open as open
    from handover.public import read_session as read_session

_PUBLIC = {
    "HandoverError": "handover.errors",
    "open": "handover.public",
    "read_session": "handover.public",
}


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'handover' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_PUBLIC]
