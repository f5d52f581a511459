"""What a migration is made of."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
    says: str
    # None for something that is only reported.
    does: Callable[[], object] | None = None
