SELECT
    supplier AS "Supplier", count(*) AS "Lots",
    count(*) FILTER (WHERE verdict = 'pass') AS "Passed",
    count(*) FILTER (WHERE verdict = 'too close to call') AS "Too close",
    count(*) FILTER (WHERE verdict = 'fail') AS "Failed",
    sum(mass_kg) AS "Mass, kg",
    pct(coalesce(sum(purity * mass_kg) / nullif(sum(mass_kg), 0), avg(purity))) AS "Purity, %",
    pct(min(purity)) AS "Worst lot, %"
FROM judged_lots,
    (SELECT factor FROM mass_factors WHERE line = ${line:sqlstring} OFFSET 0) AS scale,
    LATERAL (SELECT coalesce(weighed_kg, sensor_kg * factor) AS mass_kg) AS mass
WHERE line = ${line:sqlstring} AND started_at <= $__timeTo() AND ended_at >= $__timeFrom()
    AND supplier IS NOT NULL AND purity IS NOT NULL AND verdict <> 'waiting'
GROUP BY supplier
ORDER BY "Purity, %"
LIMIT 100
