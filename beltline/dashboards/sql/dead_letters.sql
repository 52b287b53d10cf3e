SELECT time AS "At", line AS "Line", source AS "Source", reason AS "Reason"
FROM dead_letters
WHERE time BETWEEN $__timeFrom() AND $__timeTo()
ORDER BY time DESC
LIMIT 100
