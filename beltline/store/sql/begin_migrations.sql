SELECT pg_advisory_xact_lock(hashtext('beltline migrations'));

CREATE TABLE IF NOT EXISTS migrations (
    number integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);
