-- A line's latest arrival stays, to tell how long it has been silent.
DELETE FROM arrivals
USING plant, (SELECT line, max(stored_at) AS latest FROM arrivals GROUP BY line) AS lines
WHERE arrivals.line = lines.line AND stored_at < latest
    AND stored_at < now() - make_interval(secs => (alerts->>'window_s')::float8 + 60)
