-- A plan's document and piles stay for good. Its other rows follow from the document.
WITH old AS (
    SELECT max(id) AS id
    FROM plans
    WHERE made_at < now() - interval '1 day' AND id < (SELECT id FROM latest_plan)
),
heats AS (DELETE FROM plan_heats WHERE plan <= (SELECT id FROM old)),
charges AS (DELETE FROM plan_charges WHERE plan <= (SELECT id FROM old)),
elements AS (DELETE FROM plan_elements WHERE plan <= (SELECT id FROM old))
DELETE FROM plan_stock WHERE plan <= (SELECT id FROM old)
