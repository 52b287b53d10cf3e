-- A camera covers its strips, and a second of jitter between neighbours in one run. A probe's
-- reading covers the silence that would raise no alert.
WITH reach AS (
    SELECT make_interval(secs => CASE basis WHEN 'count' THEN (alerts->>'silent_s')::float8 / 2 ELSE 0 END) AS reach
    FROM plant, lines WHERE line = %(line)s
), strips AS (
    SELECT started_at - reach AS since, CASE
        WHEN lead(sequence) OVER run = sequence + 1
            AND lead(started_at) OVER run BETWEEN ended_at AND ended_at + interval '1 second'
        THEN lead(started_at) OVER run
        ELSE ended_at + reach
    END AS until
    FROM reach, LATERAL (
        SELECT * FROM results
        WHERE line = %(line)s AND ended_at BETWEEN %(since)s - reach - interval '1 minute'
            AND %(until)s + reach + interval '1 minute'
        OFFSET 0
    ) AS near
    WINDOW run AS (PARTITION BY run ORDER BY sequence)
)
SELECT
    (
        SELECT coalesce(extract(epoch FROM sum(upper(part) - lower(part))), 0)::float8
        FROM unnest(
            (SELECT range_agg(tstzrange(since, until)) FROM strips)
                * tstzmultirange(tstzrange(%(since)s, %(until)s))
        ) AS part
    ) AS covered_s,
    coalesce(sum(stopped_s), 0) AS stopped_s,
    coalesce(sum(unmeasured_s), 0) AS unmeasured_s
FROM belt_times(%(line)s, %(since)s, %(until)s)
