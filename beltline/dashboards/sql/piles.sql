SELECT
    pile AS "Pile", scrap_class AS "Class", source AS "Source", seen_kg AS "Seen, kg",
    stone_pct AS "Stone, %", oxide_pct AS "Oxide, %", organic_pct AS "Organic, %",
    non_ferrous_pct AS "Non-ferrous, %", to_char(copper_pct, 'FM90.000') AS "Copper, %",
    pct(metal_yield) AS "Yield, %", energy_kwh_per_t AS "Energy, kWh/t"
FROM plan_piles
WHERE plan = (SELECT id FROM latest_plan)
ORDER BY pile
