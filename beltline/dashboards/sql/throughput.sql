SELECT
    at AS time,
    CASE basis WHEN 'mass' THEN 'kg/h' ELSE 'objects/min' END AS metric,
    CASE basis
        WHEN 'mass' THEN coalesce(amount, 0) * factor * 3.6 / nullif(measured_s + stopped_s, 0)
        ELSE amount * 60 / step_s
    END AS value
FROM step_for($__timeFrom(), $__timeTo()) AS step_s
CROSS JOIN belt_times(${line:sqlstring}, $__timeFrom(), $__timeTo(), step_s)
LEFT JOIN (
    SELECT at, sum(amount) AS amount
    FROM corrected(${line:sqlstring}, tallies(${line:sqlstring}, $__timeFrom(), $__timeTo(), step_for($__timeFrom(), $__timeTo())))
    GROUP BY at
) AS steps USING (at)
JOIN (lines JOIN mass_factors USING (line)) ON line = ${line:sqlstring}
ORDER BY 1
