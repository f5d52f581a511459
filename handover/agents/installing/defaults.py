"""What an installer does where its client has nothing special."""

from collections.abc import Callable, Iterator
from pathlib import Path

from handover.agents.installing.values import Obstacle


class Defaults:
    project_hook_files: tuple[str, ...] = ()

    def hook_file(self) -> Path:
        raise NotImplementedError

    def command_folder(self) -> Path | None:
        return None

    def obstacles(self, folder: Path) -> Iterator[Obstacle]:
        yield from ()

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        return 0

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        return []
