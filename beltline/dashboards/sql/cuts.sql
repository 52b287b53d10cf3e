WITH cuts AS (SELECT * FROM melt_flow_cuts(${line:sqlstring}, $__timeFrom(), $__timeTo()))
SELECT
    threshold AS "Cut at, g/10 min",
    pct(below.yield) AS "Yield below, %", below.rate AS "Rate below, g/10 min",
    pct(below.on_grade_share) AS "Truly below, %",
    pct(above.yield) AS "Yield above, %", above.rate AS "Rate above, g/10 min",
    pct(above.on_grade_share) AS "Truly above, %"
FROM (SELECT * FROM cuts WHERE side = 'below') AS below
JOIN (SELECT * FROM cuts WHERE side = 'above') AS above USING (threshold)
ORDER BY threshold
