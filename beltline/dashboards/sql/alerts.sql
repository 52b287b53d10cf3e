SELECT
    CASE WHEN cleared_at IS NULL THEN 'open' ELSE 'cleared' END AS "State",
    subject AS "Where", message AS "What", raised_at AS "Raised"
FROM alerts
WHERE cleared_at IS NULL OR (cleared_at >= $__timeFrom() AND raised_at <= $__timeTo())
ORDER BY cleared_at IS NOT NULL, raised_at DESC
LIMIT 100
