SELECT
    ARRAY(SELECT DISTINCT material FROM classes) AS materials,
    (SELECT max(last_data) FROM line_progress WHERE line = ANY (%(lines)s)) AS last_data,
    (SELECT count(*) FROM alerts WHERE cleared_at IS NULL) AS open_alerts,
    step_for(%(since)s, %(until)s) AS step_s,
    EXISTS (
        SELECT FROM unnest(%(lines)s::text[]) AS line, belt_times(line, %(since)s, %(until)s)
    ) AS has_data
