-- Classes of the diameter of a disc with the object's area, two to each doubling.
SELECT
    round(2 ^ (class / 2)::numeric, (class < 6)::int) || '–'
        || round(2 ^ ((class + 1) / 2)::numeric, (class < 5)::int) AS label,
    material AS metric, count(*) AS value
FROM (
    SELECT
        min(material) AS material,
        floor(2 * ln(2 * sqrt(sum(area_mm2::float8) / pi())) / ln(2)) AS class
    FROM (
        SELECT run, id, material, area_mm2 FROM objects
        WHERE line = ${line:sqlstring} AND time BETWEEN $__timeFrom() AND $__timeTo()
        ORDER BY time DESC LIMIT 10000
    ) AS parts
    WHERE area_mm2 > 0
    GROUP BY run, id
) AS whole
GROUP BY class, material
ORDER BY class, material
