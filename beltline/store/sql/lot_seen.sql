-- Corrected mass by material in each recent delivery, and outside any in the last window. A bucket
-- belongs to the lot that holds its middle, and counts only once all of it is before `through`.
WITH deliveries AS (
    SELECT name, pile, weighed_kg, started_at, coalesce(ended_at, 'infinity') AS ended_at
    FROM lots
    WHERE line = %(line)s AND kind = 'delivery' AND coalesce(ended_at, 'infinity') > %(since)s
), buckets AS NOT MATERIALIZED (
    SELECT *
    FROM compositions
    WHERE line = %(line)s AND bucket <= %(through)s - interval '5 seconds'
), seen AS (
    SELECT name, pile, weighed_kg, buckets.*
    FROM deliveries JOIN buckets
        ON bucket >= started_at - interval '2.5 seconds'
        AND bucket < ended_at - interval '2.5 seconds'
    UNION ALL
    SELECT NULL, %(feeds)s, NULL, buckets.*
    FROM buckets
    WHERE bucket >= %(through)s - %(window)s - interval '5 seconds' AND NOT EXISTS (
        SELECT FROM deliveries
        WHERE bucket >= started_at - interval '2.5 seconds'
            AND bucket < ended_at - interval '2.5 seconds'
    )
), tallied AS (
    SELECT name, pile, weighed_kg, max(bucket) AS last_seen, array_agg((
        NULL, model, material, objects, area_mm2, mass_g, assumed_mass_g, squares_mm4
    )::tally) AS tallies
    FROM seen
    GROUP BY name, pile, weighed_kg
)
SELECT name AS lot, pile, weighed_kg, last_seen, (
    SELECT coalesce(json_object_agg(material, mass_kg ORDER BY material), '{}')
    FROM (
        SELECT material, round(sum(amount)::numeric / 1000, 6)::float AS mass_kg
        FROM corrected(%(line)s, tallies)
        GROUP BY material
    ) AS materials
    WHERE mass_kg > 0
) AS mass_kg
FROM tallied
ORDER BY last_seen, name
