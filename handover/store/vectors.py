"""The items' vectors, for search by meaning. Each has its item's rowid, and goes when the index renews that row."""

import json
from collections.abc import Collection

from handover.model.items import Kind
from handover.store.queries import Queries

# What somebody put into words. A request holds the start of its reply.
_WORDED = (
    Kind.GOAL,
    Kind.REQUEST,
    Kind.RULE,
    Kind.CONSTRAINT,
    Kind.DECISION,
    Kind.ATTEMPT,
    Kind.TODO,
    Kind.PLAN,
    Kind.BLOCK,
    Kind.NOTE,
)
_KINDS = ", ".join(f"'{kind}'" for kind in _WORDED)
_WAITING = f"from item where kind in ({_KINDS}) and rowid not in (select row from vector)"
_TEXT = "trim(substr(context, 1, 200) || ' ' || substr(text, 1, 300) || ' ' || outcome)"


class Vectors(Queries):
    def waiting(self) -> int:
        """How many items have no vector yet."""
        return int(self.db.execute_sql(f"select count(*) {_WAITING}").fetchone()[0])

    def may_be_behind(self) -> bool:
        sql = f"select exists (select 1 from unindexed) or exists (select 1 {_WAITING})"
        return bool(self.db.execute_sql(sql).fetchone()[0])

    def next_texts(self, limit: int) -> dict[int, str]:
        """Of the latest items that wait, by rowid."""
        latest = f"select rowid {_WAITING} order by +rowid desc limit ?"
        sql = f"select rowid, {_TEXT} from item where rowid in ({latest}) order by rowid desc"
        return dict(self.db.execute_sql(sql, (limit,)))

    def add(self, made: Collection[tuple[int, str, bytes]]) -> None:
        """Each is a rowid, a text and its vector. A `forget` may have changed the text since it was read."""
        sql = f"insert or replace into vector select rowid, ?3 from item where rowid = ?1 and {_TEXT} = ?2"
        with self.db.atomic():
            self.db.cursor().executemany(sql, made)

    def by_row(self, among: Collection[int] | None = None) -> dict[int, bytes]:
        sql = "select row, cast(data as blob) from vector"
        if among is None:
            return dict(self.db.execute_sql(sql))
        chosen = f"{sql} where row in (select value from json_each(?))"
        return dict(self.db.execute_sql(chosen, (json.dumps(list(among)),)))

    def clear(self) -> None:
        self.db.execute_sql("delete from vector")
