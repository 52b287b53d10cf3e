-- The corrected share leaves out what the model called unknown in validation too.
SELECT
    line AS subject,
    CASE
        WHEN objects < 20 THEN NULL
        WHEN pct(share) > most_pct AND coalesce(pct(low), 100) > most_pct / 2 THEN true
        WHEN pct(share) < 0.8 * most_pct THEN false
    END AS breached,
    format(
        '%s%% of the material is unlike anything that the model knows. Check the lamps and the '
        'white reference, or train on the new material.', round(pct(raw))
    ) AS message
FROM lately(), share_of(line, seen, '{unknown}'),
    (SELECT (alerts->>'unfamiliar_pct')::float8 AS most_pct FROM plant) AS settings
