SELECT
    line AS "Line",
    CASE
        WHEN share IS NULL THEN 'no data'
        WHEN least_pct IS NULL THEN 'no specification'
        WHEN 100 * low >= least_pct THEN 'in specification'
        WHEN 100 * high < least_pct THEN 'out of specification'
        ELSE 'near the limit'
    END AS "Status",
    pct(share) AS "Purity, %", pct(low) AS "Low, %", pct(high) AS "High, %", pct(raw) AS "Raw, %",
    least_pct AS "Limit, %",
    array_to_string(targets, ', ') AS "Target",
    basis AS "By",
    mass_g * factor * 3.6 / nullif(measured_s + stopped_s, 0) AS "Throughput, kg/h",
    objects AS "Objects",
    state AS "State",
    (SELECT count(*) FROM alerts WHERE subject = line AND cleared_at IS NULL) AS "Open alerts",
    seen_to AS "As of"
FROM lately($__timeFrom(), $__timeTo()) AS lately
JOIN lines USING (line)
JOIN line_states USING (line)
JOIN mass_factors USING (line)
CROSS JOIN share_of(line, seen, targets)
CROSS JOIN LATERAL (SELECT sum(amount) AS mass_g FROM corrected(line, seen)) AS mass
CROSS JOIN LATERAL (SELECT (specification->>'least_purity_pct')::float8 AS least_pct) AS spec
LEFT JOIN LATERAL belt_times(line, seen_from, seen_to) ON true
ORDER BY lower(line)
