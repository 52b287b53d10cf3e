-- The margin is for a sink that had not committed when the lot was judged.
INSERT INTO lots_due
SELECT lot
FROM (
    SELECT line, min(bucket) AS first, max(bucket) AS last, max(stored_at) AS stored_at
    FROM arrivals GROUP BY line, floor_to(bucket, 30)
) AS arrived, LATERAL (
    SELECT lot FROM verdicts
    WHERE line = arrived.line AND until > first AND since < last + interval '5 seconds'
        AND judged_at < stored_at + interval '5 seconds'
    OFFSET 0
) AS outdated
ON CONFLICT DO NOTHING
