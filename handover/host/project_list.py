"""The list of the folders in which a project was switched on. The per-turn hook reads it."""

import os

from handover.host import quick_json


def file(data_folder: str) -> str:
    return os.path.join(data_folder, "projects.json")


def roots(data_folder: str) -> list[str]:
    try:
        with open(file(data_folder), "rb") as listing:
            listed = quick_json.parse(listing.read().decode("utf-8", "replace"))
    except (OSError, ValueError):  # `on` lists a project again.
        return []
    return [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []


def change(data_folder: str, add: list[str], remove: list[str]) -> None:
    from pathlib import Path

    from handover.host import files

    path = Path(file(data_folder))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path.with_suffix(".lock")):
        listed = sorted({*roots(data_folder), *add} - set(remove))
        files.write_atomic(path, quick_json.dump(listed), 0o600)
