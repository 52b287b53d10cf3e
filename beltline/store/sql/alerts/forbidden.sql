-- It goes by when data was stored, so that no item slips by in a backlog or a large file.
WITH arrived AS (
    SELECT line, unnest(range_agg(tstzrange(bucket, bucket + interval '5 seconds'))) AS during
    FROM arrivals, plant
    WHERE stored_at > now() - make_interval(secs => (alerts->>'window_s')::float8)
    GROUP BY line
)
SELECT
    line AS subject,
    material IS NOT NULL AS breached,
    format(
        'A forbidden item passed at %s: %s.',
        to_char(seen_at AT TIME ZONE time_zone, 'YYYY-MM-DD HH24:MI:SS'),
        concat_ws(', ', material, round(mass_g::numeric, 1) || ' g')
    ) AS message
FROM plant, lines
LEFT JOIN LATERAL (
    SELECT item.*
    FROM arrived,
        jsonb_each(specification->'forbidden') AS rules,
        jsonb_to_record(rules.value) AS rule (materials text[], over_g float8),
        forbidden_items(arrived.line, lower(during), upper(during), materials, over_g) AS item
    WHERE arrived.line = lines.line
    ORDER BY seen_at DESC LIMIT 1
) AS latest ON true
WHERE NOT retired
