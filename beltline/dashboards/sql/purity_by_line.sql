SELECT at AS time, line AS metric, 100 * purity AS value
FROM lines, LATERAL (
    SELECT at, sum(amount * (material = ANY (targets))::int) / nullif(sum(amount), 0) AS purity
    FROM corrected(line, tallies(line, $__timeFrom(), $__timeTo(), step_for($__timeFrom(), $__timeTo())))
    GROUP BY at
) AS steps
WHERE NOT retired
ORDER BY 1, 2
