SELECT floor_to(bucket, step_s) AS time, topic AS metric, sum(waiting) / sum(samples) AS value
FROM step_for($__timeFrom(), $__timeTo()) AS step_s,
    tiles($__timeFrom(), $__timeTo(), step_s) AS tile,
    LATERAL (
        SELECT * FROM (SELECT 5 AS width_s, * FROM backlog UNION ALL TABLE coarse_backlog) AS sums
        WHERE topic IN ('strips', 'spectra', 'results') AND width_s = tile.width_s
            AND bucket >= during_from AND bucket < during_to
        OFFSET 0
    ) AS sums
GROUP BY 1, 2
ORDER BY 1, 2
