"""What agents wrote into their memory files at the user's request. These are no items, so no note can show one.

Hooks import this: standard library only.
"""

from handover.model.record import Record, named_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_LOOKED_AT = 200


class Memory(Record):
    # Relative to the worktree, if it is in one.
    file: str
    text: str
    agent: str
    at: float


def add(database: "Connection", memory: Memory) -> None:
    sql = "insert or replace into memory (file, text, agent, at) values (:file, :text, :agent, :at)"
    database.execute(sql, memory.fields())


def latest(database: "Connection") -> list[Memory]:
    rows = database.execute(f"select * from memory order by at desc, rowid limit {_LOOKED_AT}")
    return [Memory(**row) for row in named_rows(rows)]
