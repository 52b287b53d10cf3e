SELECT lots.line, kind, name, started_at, ended_at, supplier, pile, weighed_kg
FROM lots
JOIN lines USING (line)
LEFT JOIN verdicts ON lot = id
WHERE lots.line = ANY (%s) AND ended_at IS NOT NULL AND (
    lot IS NULL OR due OR verdict = 'waiting'
    OR verdict = 'no specification' AND specification IS NOT NULL
)
ORDER BY judged_at NULLS FIRST, ended_at DESC
LIMIT %s
