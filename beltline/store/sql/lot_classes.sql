-- The classes of each model that measured a stretch. `found` is the share that validation named.
WITH used AS (SELECT DISTINCT model FROM unnest(%(seen)s::tally[]))
SELECT
    model, material, validated, pool, sorted_lot,
    min(CASE WHEN pooled THEN 0 ELSE rate END) OVER (PARTITION BY material) AS found,
    count(*) OVER (PARTITION BY material) = (SELECT count(*) FROM used) AS in_every_model,
    pooled
FROM (SELECT *, count(*) OVER (PARTITION BY line, model, pool) > 1 AS pooled FROM classes) AS classes
JOIN used USING (model)
JOIN confusions USING (line, model, material)
WHERE line = %(line)s AND answer = material
ORDER BY model, material
