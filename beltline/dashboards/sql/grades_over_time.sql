SELECT at AS time, grade AS metric, pct(share) AS value
FROM melt_flow_grades(${line:sqlstring}, $__timeFrom(), $__timeTo(), step_for($__timeFrom(), $__timeTo()))
ORDER BY at, place
