SELECT
    heat AS "Heat", start AS "Start", grade AS "Grade", state AS "State",
    nullif(repeats, 1) AS "Repeats",
    (
        SELECT string_agg(
            coalesce(round(grabs::numeric, 1)::float8 || ' × ', round(mass_t::numeric, 1) || ' t ') || pile,
            ', ' ORDER BY mass_t DESC, pile
        )
        FROM plan_charges WHERE (plan, heat) = (plan_heats.plan, plan_heats.heat)
    ) AS "Charge",
    scrap_t AS "Scrap, t", liquid_t AS "Steel, t", cost AS "Cost",
    energy_kwh / 1000 AS "Energy, MWh", co2_t AS "CO₂, t"
FROM plan_heats
WHERE plan = (SELECT id FROM latest_plan)
ORDER BY state = 'charged', start, heat
