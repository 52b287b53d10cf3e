SELECT model, material, sum(area_mm2) AS area_mm2
FROM unnest(%s::tally[])
GROUP BY model, material
