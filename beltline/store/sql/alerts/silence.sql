-- After a restart, a sensor is given the full time again.
SELECT
    line AS subject,
    CASE WHEN heard_at > due THEN false WHEN started_at < due THEN true END AS breached,
    coalesce(
        'No data has arrived since '
            || to_char(heard_at AT TIME ZONE time_zone, 'YYYY-MM-DD HH24:MI:SS') || '.',
        'No data has arrived yet.'
    ) AS message
FROM plant, lines,
    LATERAL (SELECT now() - make_interval(secs => (alerts->>'silent_s')::float8) AS due) AS settings,
    LATERAL (SELECT max(stored_at) AS heard_at FROM arrivals WHERE line = lines.line) AS heard
WHERE NOT retired
