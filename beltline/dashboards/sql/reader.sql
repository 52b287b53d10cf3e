-- The account that Grafana reads with. Run this as the owner of Beltline's tables, and then give
-- it a password with psql's `\password beltline_reader`.
DO $$ BEGIN
    CREATE ROLE beltline_reader LOGIN;
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;
ALTER ROLE beltline_reader SET default_transaction_read_only = on;
ALTER ROLE beltline_reader SET statement_timeout = '30s';
ALTER ROLE beltline_reader SET jit = off;  -- compiling takes longer than the panels' queries
GRANT USAGE ON SCHEMA public TO beltline_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO beltline_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO beltline_reader;
