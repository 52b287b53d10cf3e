-- Whole buckets come from the sums, and the ragged ends from the objects.
SELECT CASE WHEN a < b THEN tallies(%(line)s, a, b) END || ARRAY(
    SELECT (
        a, coalesce(model, ''), material, sum(objects),
        sum(area_mm2), sum(mass_g), sum(assumed_mass_g), sum(squares_mm4)
    )::tally
    FROM (
        SELECT
            floor_to(time, 5) AS bucket, material, sum(counted::int) AS objects,
            coalesce(sum(area_mm2::float8), 0) AS area_mm2,
            coalesce(sum(mass_g::float8), 0) AS mass_g,
            coalesce(sum(mass_g::float8) FILTER (WHERE mass_assumed), 0) AS assumed_mass_g,
            coalesce(sum(area_mm2::float8 ^ 2), 0) AS squares_mm4
        FROM (VALUES (%(since)s, a), (b, %(until)s)) AS ends (since, until), LATERAL (
            SELECT * FROM objects WHERE line = %(line)s AND time >= since AND time < until OFFSET 0
        ) AS objects
        GROUP BY 1, 2
    ) AS ragged
    LEFT JOIN LATERAL (
        SELECT model FROM compositions
        WHERE (line, bucket, material) = (%(line)s, ragged.bucket, ragged.material)
        ORDER BY objects DESC LIMIT 1
    ) AS answered ON true
    GROUP BY model, material
) AS seen
FROM least(ceil_to(%(since)s, 5), %(until)s) AS a, greatest(floor_to(%(until)s, 5), a) AS b
