-- Past the line's complete time, a stretch waits while the sensor may yet speak, while earlier data
-- is arriving, and while Kafka is behind.
SELECT coalesce(complete_through, '-infinity') < %(until)s AND (
    now() < %(until)s + make_interval(secs => (alerts->>'silent_s')::float8)
    OR complete_through < last_data
    OR EXISTS (SELECT FROM arrivals WHERE line = %(line)s AND stored_at > now() - interval '10 seconds')
    OR EXISTS (SELECT FROM alerts WHERE kind = 'lag' AND cleared_at IS NULL)
) AS in_flight
FROM plant, line_progress
WHERE line = %(line)s
