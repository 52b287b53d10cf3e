SELECT
    line AS "Line", model AS "Model", objects AS "Objects", first AS "From", last AS "To",
    CASE
        WHEN validated IS NULL THEN 'not known: shares are raw'
        ELSE coalesce('sorted lot ' || sorted_lot, 'training')
    END AS "Confusions",
    round(validated) AS "Validated on, objects"
FROM lines, step_for($__timeFrom(), $__timeTo()) AS step_s, LATERAL (
    SELECT
        model, sum(objects) AS objects, min(at) AS first,
        least(max(at) + make_interval(secs => step_s), $__timeTo()) AS last
    FROM unnest(tallies(line, $__timeFrom(), $__timeTo(), step_s))
    GROUP BY model
) AS used, LATERAL (
    SELECT sum(validated) AS validated, max(sorted_lot) AS sorted_lot FROM classes
    WHERE (line, model) = (lines.line, used.model) AND material <> 'unknown'
) AS known
ORDER BY lower(line), last DESC
