SELECT
    verdict AS "Verdict", line AS "Line", name AS "Lot", pct(purity) AS "Purity, %",
    ended_at AS "Ended"
FROM judged_lots
WHERE started_at <= $__timeTo() AND coalesce(ended_at, 'infinity') >= $__timeFrom()
ORDER BY started_at DESC
LIMIT 50
