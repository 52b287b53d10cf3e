SELECT heat AS label, pile AS metric, mass_t AS value
FROM (
    SELECT plan, heat, start FROM plan_heats
    WHERE plan = (SELECT id FROM latest_plan) AND state <> 'charged'
    ORDER BY start, heat LIMIT 24
) AS next
JOIN plan_charges USING (plan, heat)
ORDER BY start, heat, pile
