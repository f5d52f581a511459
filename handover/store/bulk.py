"""Whole tables at once, for a reader that wants every topic."""

from peewee import Value

from handover.store.queries import Queries
from handover.store.rows import Turn
from handover.store.tables import TopicTable, TurnTable
from handover.store.turns import turn_from_row
from handover.topic import Topic


class Bulk(Queries):
    def topics(self) -> list[Topic]:
        """The latest first."""
        query = TopicTable.whole_rows().where(TopicTable.joined == "").order_by(TopicTable.received.desc())
        return self._all(Topic, query)

    def joined(self) -> dict[str, str]:
        """For each topic that became part of another, that one's id."""
        return dict(
            self.db.execute(
                TopicTable.select(TopicTable.id, TopicTable.joined).where(TopicTable.joined != "")
            )
        )

    def turns(self) -> list[Turn]:
        """Those that belong to a topic, oldest first, without what waits for the model."""
        columns = [
            Value("").alias("digest") if field is TurnTable.digest else field
            for field in TurnTable._meta.sorted_fields
        ]
        query = TurnTable.select(*columns).where(TurnTable.topic != "").order_by(TurnTable.at, TurnTable.id)
        return self._all(turn_from_row, query)
