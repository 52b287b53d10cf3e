SELECT line AS "Line", what AS "What", at AS "At", missing_rows AS "Rows missing"
FROM (
    SELECT
        line, CASE WHEN in_flight THEN 'strips on their way' ELSE 'strips missing' END AS what,
        ended_at AS at, end_row - first_row AS missing_rows
    FROM gaps
    UNION ALL
    SELECT line, 'run cut off', ended_at, NULL
    FROM open_runs WHERE stored_at < now() - interval '5 minutes'
) AS missing
WHERE at BETWEEN $__timeFrom() AND $__timeTo()
ORDER BY at DESC
LIMIT 100
