SELECT at AS time, material AS metric, pct(share) AS value
FROM lines, shares_over_time(line, $__timeFrom(), $__timeTo())
WHERE line = ${line:sqlstring} AND material <> ALL (targets) AND share > 0
ORDER BY 1, 2
