"""Whole tables at once, for a reader that wants every topic."""

from peewee import Value

from handover.store.queries import Queries
from handover.store.rows import Run, Turn
from handover.store.tables import RunRow, TopicRow, TurnRow
from handover.topic import Topic


class Bulk(Queries):
    def topics(self) -> list[Topic]:
        """The latest first."""
        query = TopicRow.whole_rows().where(TopicRow.joined == "").order_by(TopicRow.received.desc())
        return self._all(Topic, query)

    def joined(self) -> dict[str, str]:
        """For each topic that became part of another, that one's id."""
        return dict(
            self.db.execute(TopicRow.select(TopicRow.id, TopicRow.joined).where(TopicRow.joined != ""))
        )

    def turns(self) -> list[Turn]:
        """Those that belong to a topic, oldest first, without what waits for the model."""
        columns = [Value("") if field is TurnRow.digest else field for field in TurnRow._meta.sorted_fields]
        query = TurnRow.select(*columns).where(TurnRow.topic != "").order_by(TurnRow.at, TurnRow.id)
        return self._all(Turn, query)

    def runs(self, limit: int) -> list[Run]:
        return self._all(Run, RunRow.whole_rows().order_by(RunRow.id.desc()).limit(limit))
