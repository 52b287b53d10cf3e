"""Tables of sums over five seconds, each with a `coarse_` twin that holds the wider buckets."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from psycopg.sql import SQL, Composed, Identifier

from beltline.store.database import Connection, sql

BUCKET_S = 5


def bucket_of(time: datetime) -> datetime:
    return datetime.fromtimestamp(time.timestamp() // BUCKET_S * BUCKET_S, UTC)


@dataclass(frozen=True)
class Sums:
    table: str
    labels: tuple[str, ...]  # with `bucket`, the key
    sums: tuple[str, ...]

    def add(self, connection: Connection, rows: list[dict[str, Any]]) -> None:
        """Add rows with distinct keys to both tables, in key order."""
        if rows:
            connection.execute(self._statement, [json.dumps(rows, default=datetime.isoformat)])

    @cached_property
    def _statement(self) -> Composed:
        def each(template: Any, names: tuple[str, ...]) -> Composed:
            return SQL(", ").join(SQL(template).format(Identifier(name)) for name in names)

        return SQL(sql("add_sums").decode()).format(
            table=Identifier(self.table),
            coarse=Identifier(f"coarse_{self.table}"),
            labels=each("{}", self.labels),
            sums=each("{}", self.sums),
            totals=each("sum({})", self.sums),
            additions=each("{0} = old.{0} + excluded.{0}", self.sums),
        )
