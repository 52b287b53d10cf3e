SELECT
    grade AS "Grade in g/10 min", pct(share) AS "Share, %", pct(estimated_share) AS "Raw, %",
    mass_g * factor / 1000 AS "Mass, kg"
FROM melt_flow_grades(${line:sqlstring}, $__timeFrom(), $__timeTo()), (SELECT factor FROM mass_factors WHERE line = ${line:sqlstring}) AS scale
ORDER BY place
