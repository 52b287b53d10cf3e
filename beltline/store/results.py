"""Results into the database, each counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

from psycopg.sql import SQL, Identifier

from beltline.pipeline.composition import composition
from beltline.schemas.records import Piece, Result, Span
from beltline.store.database import Connection, sql
from beltline.store.melt_flow import add_melt_flows
from beltline.store.sums import Sums, bucket_of

PICTURES = 96  # for each line
OBJECT_COLUMNS = ["time", "line", "run", *(field.name for field in fields(Piece))]
COMPOSITIONS = Sums(
    "compositions",
    labels=("line", "model", "material"),
    sums=("objects", "area_mm2", "mass_g", "assumed_mass_g", "squares_mm4"),
)
BELT_TIME = Sums(
    "belt_time",
    labels=("line",),
    sums=("measured_s", "stopped_s", "unmeasured_s", "results", "delay_s"),
)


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
        add_melt_flows(connection, new)
        _add_belt_time(connection, [result.span for result in new])
        _keep_pictures(connection, new)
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
    rows = []
    for (line, bucket, model), together in pieces.items():
        squares: dict[str, float] = defaultdict(float)
        for piece in together:
            squares[piece.material] += (piece.area_mm2 or 0) ** 2
        key = {"line": line, "bucket": bucket, "model": model}
        for material, amount in composition(together).items():
            rows.append(
                key | vars(amount) | {"material": material, "squares_mm4": squares[material]}
            )
    COMPOSITIONS.add(connection, rows)


def _add_belt_time(connection: Connection, spans: list[Span]) -> None:
    now = datetime.now(UTC)
    sums: dict[tuple[str, datetime], Any] = defaultdict(Counter)
    for span in spans:
        rows = span.end_row - span.first_row
        row_s = (span.ended_at - span.started_at).total_seconds() / max(rows, 1)
        sums[span.line, bucket_of(span.started_at)].update(
            measured_s=(rows - span.stopped_rows - span.unmeasured_rows) * row_s,
            stopped_s=span.stopped_rows * row_s,
            unmeasured_s=span.unmeasured_rows * row_s,
            results=1,
            delay_s=(now - span.ended_at).total_seconds(),
        )
    BELT_TIME.add(connection, [{"line": line, "bucket": at, **sums[line, at]} for line, at in sums])
    connection.cursor().executemany(sql("note_arrival"), sorted(sums))


def _keep_pictures(connection: Connection, results: list[Result]) -> None:
    """A stopped belt leaves the picture as it was."""
    slots = {
        (result.span.line, result.span.sequence % PICTURES): result
        for result in results
        if result.columns and result.span.stopped_rows < result.span.end_row - result.span.first_row
    }
    rows = []
    for slot, result in sorted(slots.items()):
        span, materials = result.span, [piece.material for piece in result.objects]
        place = span.run, span.first_row, span.end_row
        duration_s = (span.ended_at - span.started_at).total_seconds()
        rows.append((*slot, *place, duration_s, result.columns, materials, result.picture))
    connection.cursor().executemany(sql("set_picture"), rows)
