SELECT
    plans.id, plans.model, plans.made_at, plans.beltline_version, plans.document::text,
    CASE WHEN plans.id = latest_plan.id THEN stale_reason ELSE 'It is not the plan in force.' END
        AS stale_reason
FROM plans, latest_plan
WHERE plans.id = coalesce(%s, latest_plan.id)
