SELECT
    rate AS "Rate, g/10 min",
    round(low::numeric, 1) || ' to ' || round(high::numeric, 1) AS "90% interval, g/10 min",
    mass_g * factor / 1000 AS "Mass, kg",
    pct(no_value_share) AS "Outside the model's domain, %"
FROM melt_flow_blend(${line:sqlstring}, $__timeFrom(), $__timeTo()), (SELECT factor FROM mass_factors WHERE line = ${line:sqlstring}) AS scale
