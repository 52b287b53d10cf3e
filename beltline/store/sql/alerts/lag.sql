-- A backlog that has not emptied for `lag_s`, and is no smaller than it was, is not catching up.
SELECT
    topic AS subject,
    CASE
        WHEN least_waiting < 100 THEN false
        WHEN least_waiting >= 200 AND latest >= 0.95 * earliest AND spanned >= lag / 2 THEN true
    END AS breached,
    format('%s %s are waiting, and the backlog is not shrinking.', latest, topic) AS message
FROM (VALUES ('strips'), ('spectra'), ('results')) AS topics (topic),
    (SELECT make_interval(secs => greatest((alerts->>'lag_s')::float8, 15)) AS lag FROM plant) AS settings,
    LATERAL (
        SELECT
            min(waiting / samples) AS least_waiting,
            (array_agg(waiting / samples ORDER BY bucket))[1] AS earliest,
            (array_agg(waiting / samples ORDER BY bucket DESC))[1] AS latest,
            max(bucket) - min(bucket) AS spanned
        FROM backlog WHERE topic = topics.topic AND bucket > now() - lag
    ) AS recent
