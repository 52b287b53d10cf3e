SELECT lots.line, kind, name, started_at, ended_at, supplier, pile, weighed_kg
FROM lots_due
JOIN lots ON id = lot
LEFT JOIN verdicts USING (lot)
WHERE lots.line = ANY (%s) AND ended_at <= now()
ORDER BY judged_at NULLS FIRST, ended_at DESC
LIMIT %s
