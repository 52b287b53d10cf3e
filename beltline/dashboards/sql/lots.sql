SELECT
    verdict AS "Verdict", name AS "Lot", kind AS "Kind", supplier AS "Supplier",
    started_at AS "Started", pct(purity) AS "Purity, %", pct(measured) AS "Measured, %",
    coalesce(weighed_kg, sensor_kg * factor) AS "Mass, kg", reason AS "Reason"
FROM judged_lots, (SELECT factor FROM mass_factors WHERE line = ${line:sqlstring} OFFSET 0) AS scale
WHERE line = ${line:sqlstring} AND started_at <= $__timeTo() AND coalesce(ended_at, 'infinity') >= $__timeFrom()
ORDER BY started_at DESC
LIMIT 100
