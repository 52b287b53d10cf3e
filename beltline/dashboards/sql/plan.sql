SELECT
    CASE WHEN stale THEN 'stale' ELSE status END AS "Status",
    heats AS "Heats", liquid_t AS "Steel, t", cost / nullif(liquid_t, 0) AS "Cost, per t",
    energy_kwh / 1000 AS "Energy, MWh", co2_t AS "CO₂, t",
    pct(bad_heat_chance) AS "Chance of a bad heat, %", made_at AS "Made"
FROM latest_plan
