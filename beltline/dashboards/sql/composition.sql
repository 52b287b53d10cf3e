SELECT at AS time, material AS metric, pct(share) AS value
FROM shares_over_time(${line:sqlstring}, $__timeFrom(), $__timeTo())
WHERE share > 0
ORDER BY 1, 2
