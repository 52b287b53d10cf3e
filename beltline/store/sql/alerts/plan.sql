SELECT
    'planner' AS subject,
    reason IS NOT NULL AS breached,
    'The plan is out of date. ' || reason AS message
FROM planner, coalesce((SELECT stale_reason FROM latest_plan), failure) AS reason
