SELECT
    material AS "Material", pct(share) AS "Share, %", pct(low) AS "Low, %", pct(high) AS "High, %",
    pct(raw) AS "Raw, %",
    pct((objects / nullif(sum(objects) OVER (), 0))::float8) AS "Count, %",
    pct(area_m2 / nullif(sum(area_m2) OVER (), 0)) AS "Area, %"
FROM breakdown(${line:sqlstring}, tallies(${line:sqlstring}, $__timeFrom(), $__timeTo()))
ORDER BY share DESC, material
