-- An object ends no earlier than its strip starts, so these latencies are upper bounds.
SELECT
    sum(end_row - first_row)::bigint AS lines,
    (SELECT count(*) FROM objects WHERE run IN (
        SELECT run FROM results WHERE stored_at > %(since)s
    )) AS objects,
    extract(epoch FROM max(stored_at) - %(since)s)::float AS seconds,
    percentile_cont(ARRAY[0.5, 0.99])
        WITHIN GROUP (ORDER BY extract(epoch FROM stored_at - started_at)) AS latency_s
FROM results
WHERE stored_at > %(since)s
