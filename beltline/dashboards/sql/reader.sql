-- The account that Grafana reads with. Run this in Beltline's database as a superuser, and then
-- give the account a password with psql's `\password beltline_reader`.
DO $$ BEGIN
    CREATE ROLE beltline_reader LOGIN;
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;
ALTER ROLE beltline_reader SET default_transaction_read_only = on;
ALTER ROLE beltline_reader SET statement_timeout = '30s';
ALTER ROLE beltline_reader SET jit = off;  -- compiling takes longer than the panels' queries
GRANT USAGE ON SCHEMA public TO beltline_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO beltline_reader;

-- Tables that are still to come are made by Beltline's account, which may not be this one.
DO $$ BEGIN
    EXECUTE format(
        'ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA public GRANT SELECT ON TABLES TO beltline_reader',
        coalesce(
            (SELECT relowner FROM pg_class WHERE oid = to_regclass('migrations')),
            (SELECT datdba FROM pg_database WHERE datname = current_database())
        )::regrole
    );
END $$;
