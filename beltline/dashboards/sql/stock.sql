SELECT to_char(day, 'FMDD Mon') AS label, pile AS metric, left_t AS value
FROM plan_stock
WHERE plan = (SELECT id FROM latest_plan)
ORDER BY day, pile
