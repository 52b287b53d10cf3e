INSERT INTO planner (ran_at, every_s, failure) VALUES (now(), %s, %s)
ON CONFLICT (only_row) DO UPDATE
SET ran_at = excluded.ran_at, every_s = excluded.every_s, failure = excluded.failure
