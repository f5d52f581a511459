"""The Python names of earlier releases. Nothing in the product imports this package.

A released module is served in one of two ways. If it only moved, `table.MOVED` says where to. If it
lost names, or their arguments changed, a module here holds wrappers for them: `note_brief.py` for
`handover.note.brief`. Such a module stands in for one that is gone, and adds to one that is still there.
"""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from handover._released.table import MOVED


def _wrappers(module: str) -> str | None:
    name = f"{__name__}.{module.removeprefix('handover.').replace('.', '_')}"
    return name if importlib.util.find_spec(name) else None


class _Alias:
    """Loads a module under a second name, so that both names are the same object."""

    def __init__(self, target: str) -> None:
        self.target = target

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.target)


def module_spec(module: str) -> ModuleSpec | None:
    """How to import a module that is no longer there, if it was ever released."""
    target = _wrappers(module) or MOVED.get(module)
    return ModuleSpec(module, _Alias(target)) if target else None  # type: ignore[arg-type]


def lost_name(module: str, name: str) -> object:
    """A name that a module had when it was released."""
    wrappers = _wrappers(module)
    names = vars(importlib.import_module(wrappers)) if wrappers else {}
    if name not in names:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return names[name]


def lost_member(value: object, name: str) -> object:
    """A member that a class had when it was released. `members.py` has a function for each such class."""
    members = importlib.import_module(f"{__name__}.members")
    for kind in type(value).__mro__:
        if not name.startswith("_") and (serve := getattr(members, f"of_{kind.__name__.lower()}", None)):
            return serve(value, name)
    raise AttributeError(f"{type(value).__name__!r} object has no attribute {name!r}")
