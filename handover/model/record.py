"""Values for the code that hooks run, where `dataclasses` and `typing` take longer to import than all the rest."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Cursor
    from typing import Any, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda kind: kind


@dataclass_transform(frozen_default=True)
class Record:
    """Its fields are the annotations of its class, and their defaults the class's attributes."""

    def __init__(self, *values: object, **named: object) -> None:
        vars(self).update(zip(type(self).__annotations__, values, strict=False), **named)

    def fields(self) -> "dict[str, Any]":
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def replace(self, **changes: object) -> "Self":
        return type(self)(**{**vars(self), **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.fields() == self.fields()

    def __hash__(self) -> int:
        return hash(tuple(self.fields().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fields()})"


def named_rows(cursor: "Cursor") -> "list[dict[str, Any]]":
    """A query's rows, each by the names of its columns."""
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
