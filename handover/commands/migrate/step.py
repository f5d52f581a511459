"""What a migration is made of."""

from collections.abc import Callable

from msgspec import Struct


class MigrationStep(Struct, frozen=True):
    says: str
    # None for something that is only reported.
    does: Callable[[], object] | None = None
