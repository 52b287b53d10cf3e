SELECT
    line AS label, material AS metric,
    pct(sum(amount) / sum(sum(amount)) OVER (PARTITION BY line)) AS value
FROM lines, corrected(line, tallies(line, $__timeFrom(), $__timeTo()))
WHERE NOT retired AND amount > 0
GROUP BY line, material
ORDER BY lower(line), value DESC
