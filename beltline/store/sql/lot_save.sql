INSERT INTO lots (line, kind, name, started_at, ended_at, supplier, pile, weighed_kg)
VALUES (
    %(line)s, %(kind)s, %(name)s, %(started_at)s, %(ended_at)s, %(supplier)s, %(pile)s,
    %(weighed_kg)s
)
ON CONFLICT (line, kind, name) DO UPDATE SET
    ended_at = coalesce(excluded.ended_at, lots.ended_at),
    supplier = coalesce(excluded.supplier, lots.supplier),
    pile = coalesce(excluded.pile, lots.pile),
    weighed_kg = coalesce(excluded.weighed_kg, lots.weighed_kg),
    started_at = excluded.started_at
-- A name that comes back for another stretch of time is a mistake, not a correction.
WHERE tstzrange(lots.started_at, lots.ended_at) && tstzrange(excluded.started_at, excluded.ended_at)
RETURNING id
