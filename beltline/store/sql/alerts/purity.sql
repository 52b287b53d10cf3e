-- It is raised only further under the limit than so many objects would stray by chance.
SELECT
    line AS subject,
    CASE
        WHEN least_share IS NULL OR share >= least_share THEN false
        WHEN share < least_share - 1.645 * sqrt(least_share * (1 - least_share) / objects)
            AND objects >= 20 THEN true
    END AS breached,
    format('Purity is %s%%, under its limit of %s%%.', round(pct(share)::numeric, 1), pct(least_share)) AS message
FROM (SELECT line, seen, nullif(objects, 0) AS objects FROM lately()) AS lately
JOIN lines USING (line),
    share_of(line, seen, targets),
    LATERAL (SELECT (specification->>'least_purity_pct')::float8 / 100) AS spec (least_share)
