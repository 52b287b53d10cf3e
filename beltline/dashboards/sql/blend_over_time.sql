SELECT at AS time, metric, value
FROM melt_flow_blend(${line:sqlstring}, $__timeFrom(), $__timeTo(), step_for($__timeFrom(), $__timeTo())),
    LATERAL (VALUES ('Blend', rate), ('Low', low), ('High', high)) AS series (metric, value)
WHERE value IS NOT NULL
ORDER BY at
