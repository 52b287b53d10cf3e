SELECT line, kind, name, started_at, ended_at, supplier, pile, weighed_kg
FROM lots
WHERE line = %s AND name = %s AND kind = coalesce(%s, kind)
