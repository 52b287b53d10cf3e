SELECT line, kind, name, started_at, ended_at, supplier, pile, weighed_kg
FROM lots
WHERE line = coalesce(%(line)s, line) AND (ended_at IS NULL OR NOT %(only_open)s)
ORDER BY started_at DESC, id DESC
LIMIT %(most)s
