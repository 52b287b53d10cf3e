INSERT INTO plant (name, time_zone, simulated, alerts) VALUES (%s, %s, %s, %s)
ON CONFLICT (only_row) DO UPDATE SET
    name = excluded.name, time_zone = excluded.time_zone, simulated = excluded.simulated,
    alerts = excluded.alerts
