SELECT DISTINCT ON (grade, element)
    grade AS "Grade", element AS "Element",
    CASE
        WHEN with_margin_pct > limit_pct + 1e-6 THEN 'over'
        WHEN with_margin_pct > 0.98 * limit_pct THEN 'at the limit'
        ELSE 'within'
    END AS "Status",
    to_char(expected_pct, 'FM90.000') AS "Expected, %",
    to_char(with_margin_pct, 'FM90.000') AS "With margin, %",
    to_char(limit_pct, 'FM90.000') AS "Limit, %"
FROM plan_elements JOIN plan_heats USING (plan, heat)
WHERE plan = (SELECT id FROM latest_plan)
ORDER BY grade, element, with_margin_pct - limit_pct DESC
