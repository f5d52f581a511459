"""Commands are forked from a process that has imported everything, so no other test meets a circular import."""

import ast
import graphlib

from support import CHECKOUT


def modules():
    for top in ("handover", "hooks", "tasks"):
        for path in (CHECKOUT / top).rglob("*.py"):
            parts = [part for part in path.relative_to(CHECKOUT).with_suffix("").parts if part != "__init__"]
            yield ".".join(parts if top == "handover" else ["handover", *parts]), path


def loaded_by(name, path, known):
    """Importing a module also runs the packages above it, unless the importer is inside them."""
    found = set()
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                parts = f"{node.module}.{alias.name}".split(".")
                above = {".".join(parts[:length]) for length in range(1, len(parts) + 1)}
                found |= {module for module in above & known if not f"{name}.".startswith(f"{module}.")}
    return found


def test_no_module_is_imported_in_a_circle():
    paths = dict(modules())
    graph = {name: loaded_by(name, path, set(paths)) for name, path in paths.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("handover.errors") < order.index("handover.cli.app")
