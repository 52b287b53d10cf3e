INSERT INTO belt_time AS old (line, bucket, measured_s, stopped_s, unmeasured_s)
VALUES (%s, %s, %s, %s, %s)
ON CONFLICT (line, bucket) DO UPDATE SET
    measured_s = old.measured_s + excluded.measured_s,
    stopped_s = old.stopped_s + excluded.stopped_s,
    unmeasured_s = old.unmeasured_s + excluded.unmeasured_s
