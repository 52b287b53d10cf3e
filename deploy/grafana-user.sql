-- Whoever edits a panel can run any SQL as this user, so it may only read. Run it with psql 15 or later.
\getenv password GRAFANA_DATABASE_PASSWORD
CREATE ROLE grafana LOGIN PASSWORD :'password';
ALTER ROLE grafana SET statement_timeout = '30s';
GRANT SELECT ON ALL TABLES IN SCHEMA public TO grafana;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO grafana;
