"""The Python names of earlier releases. Nothing in the product imports this package.

If a released module moved, `table.MOVED` says where to. If it lost names, or their arguments changed, a
module here holds wrappers for them: `note_brief.py` for `handover.note.brief`. The wrappers add to a module
that is still there. For one that is gone they stand in, along with the names of the module that it moved to.
"""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from handover._released.table import MOVED

# These are no wrappers.
_OWN = ("members", "table")


def _wrappers(module: str) -> str | None:
    file = module.removeprefix("handover.").replace(".", "_")
    if file.startswith("_") or file in _OWN:
        return None
    name = f"{__name__}.{file}"
    return name if importlib.util.find_spec(name) else None


def _public(module: ModuleType) -> dict[str, object]:
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}


class _Alias:
    """Loads a module under a second name, so that both names are the same object."""

    def __init__(self, target: str, rest: str) -> None:
        self.target, self.rest = target, rest

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        target = importlib.import_module(self.target)
        for name, value in _public(importlib.import_module(self.rest)).items():
            vars(target).setdefault(name, value)
        sys.modules[module.__name__] = target

    def get_code(self, name: str) -> CodeType:
        """For `python -m`. No module that moved did anything then but define its names."""
        return compile(f"import {name}", name, "exec")


def module_spec(module: str) -> ModuleSpec | None:
    """How to import a module that is no longer there, if it was ever released."""
    target = _wrappers(module) or MOVED.get(module)
    if target is None:
        return None
    return ModuleSpec(module, _Alias(target, MOVED.get(module, target)))  # type: ignore[arg-type]


def star_names(module: ModuleType) -> list[str]:
    """What `import *` takes from a module that has lost names."""
    wrappers = _wrappers(module.__name__)
    if wrappers is None:
        raise AttributeError(f"module {module.__name__!r} has no attribute '__all__'")
    return sorted(_public(module) | _public(importlib.import_module(wrappers)))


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
