INSERT INTO arrivals (line, bucket) VALUES (%s, %s)
ON CONFLICT (line, bucket) DO UPDATE SET stored_at = excluded.stored_at
