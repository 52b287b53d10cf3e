"""Results into the database, each counted once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime

import numpy as np
from psycopg.sql import SQL, Identifier

from beltline.pipeline.composition import composition
from beltline.schemas.records import Piece, Result, Span
from beltline.store.database import Connection, sql

BUCKET_S = 5
OBJECT_COLUMNS = ["time", "line", "run", *(field.name for field in fields(Piece))]


def bucket_of(time: datetime) -> datetime:
    return datetime.fromtimestamp(time.timestamp() // BUCKET_S * BUCKET_S, UTC)


def store_results(connection: Connection, results: Iterable[Result]) -> int:
    """Store a batch, all or none, and return how many of its results were new.

    Rows are written in key order, so that two sinks cannot deadlock.
    """
    # 1. Drop repeated keys.
    batch = dict(sorted({result.span.key: result for result in results}.items()))
    spans = [result.span for result in batch.values()]
    columns = {field.name: [getattr(span, field.name) for span in spans] for field in fields(Span)}
    columns["model"] = [result.model for result in batch.values()]
    with connection.transaction():
        # 2. Record the results. Only those that the table lacked come back.
        inserted = connection.execute(sql("insert_results"), columns)
        new = [batch[row["line"], row["run"], row["sequence"]] for row in inserted]
        # 3. Only they add objects and sums.
        _copy_objects(connection, new)
        _add_compositions(connection, new)
        _add_belt_time(connection, [result.span for result in new])
    return len(new)


def _copy_objects(connection: Connection, results: list[Result]) -> None:
    names = SQL(", ").join(map(Identifier, OBJECT_COLUMNS))
    with connection.cursor().copy(SQL("COPY objects ({}) FROM STDIN").format(names)) as copy:
        for result in results:
            where = result.span.started_at, result.span.line, result.span.run
            for piece in result.objects:
                copy.write_row((*where, *vars(piece).values()))


def _add_compositions(connection: Connection, results: list[Result]) -> None:
    pieces: dict[tuple[str, datetime, str], list[Piece]] = defaultdict(list)
    for result in results:
        pieces[result.span.line, bucket_of(result.span.started_at), result.model] += result.objects
    rows = [
        {"line": line, "bucket": bucket, "model": model, "material": material, **vars(amount)}
        for line, bucket, model in sorted(pieces)
        for material, amount in sorted(composition(pieces[line, bucket, model]).items())
    ]
    connection.cursor().executemany(sql("add_compositions"), rows)


def _add_belt_time(connection: Connection, spans: list[Span]) -> None:
    seconds: dict[tuple[str, datetime], np.ndarray] = defaultdict(lambda: np.zeros(3))
    for span in spans:
        if rows := span.end_row - span.first_row:
            idle = span.stopped_rows, span.unmeasured_rows
            row_s = (span.ended_at - span.started_at).total_seconds() / rows
            seconds[span.line, bucket_of(span.started_at)] += np.r_[rows - sum(idle), idle] * row_s
    sums = [(*key, *seconds[key].tolist()) for key in sorted(seconds)]
    connection.cursor().executemany(sql("add_belt_time"), sums)
