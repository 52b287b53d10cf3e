-- The margin is for a sink that had not committed when the lot was judged.
UPDATE verdicts SET due = true
FROM (
    SELECT line, min(bucket) AS first, max(bucket) + interval '5 seconds' AS last, max(stored_at) AS stored_at
    FROM arrivals GROUP BY line, floor_to(bucket, 30)
) AS arrived
WHERE verdicts.line = arrived.line AND until > first AND since < last AND NOT due
    AND judged_at < stored_at + interval '5 seconds'
