SELECT at AS time, metric, value
FROM (
    SELECT
        at, sum(share * (material = 'unknown')::int) AS share,
        sum(raw * (material = 'unknown')::int) AS raw
    FROM shares_over_time(${line:sqlstring}, $__timeFrom(), $__timeTo())
    GROUP BY at
) AS steps, LATERAL (VALUES ('Foreign', pct(share)), ('Raw', pct(raw))) AS series (metric, value)
ORDER BY 1, 2
