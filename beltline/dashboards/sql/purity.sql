SELECT at AS time, metric, value
FROM (
    SELECT
        at, max((specification->>'least_purity_pct')::float8) AS least_pct,
        sum(share * (material = ANY (targets))::int) AS share,
        sum(raw * (material = ANY (targets))::int) AS raw
    FROM lines, shares_over_time(line, $__timeFrom(), $__timeTo())
    WHERE line = ${line:sqlstring}
    GROUP BY at
) AS steps, LATERAL (
    VALUES ('Corrected', pct(share)), ('Raw', pct(raw)), ('Limit', least_pct)
) AS series (metric, value)
WHERE value IS NOT NULL
ORDER BY 1, 2
