SELECT
    pct(share) AS "Purity, %",
    round(100 * low::numeric, 1) || ' to ' || round(100 * high::numeric, 1) AS "90% interval, %",
    pct(raw) AS "Raw, %",
    (specification->>'least_purity_pct')::float8 AS "Limit, %",
    basis AS "Shares by",
    objects AS "Objects",
    CASE basis WHEN 'mass' THEN mass_g * factor / 1000 END AS "Mass, kg",
    CASE
        WHEN basis = 'count' THEN NULL
        WHEN calibrated THEN 'calibrated'
        WHEN assumed THEN 'assumed'
        ELSE 'estimated'
    END AS "Mass is"
FROM lines JOIN mass_factors USING (line),
    tallies(line, $__timeFrom(), $__timeTo()) AS seen,
    share_of(line, seen, targets),
    LATERAL (SELECT sum(objects) AS objects, sum(assumed_mass_g) > 0.05 * sum(mass_g) AS assumed FROM unnest(seen)) AS a,
    LATERAL (SELECT sum(amount) AS mass_g FROM corrected(line, seen)) AS b
WHERE line = ${line:sqlstring} AND share IS NOT NULL
