INSERT INTO classes (line, model, material, validated, pool, g_per_mm2, mass_error, sorted_lot)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
ON CONFLICT (line, model, material) DO UPDATE SET
    g_per_mm2 = excluded.g_per_mm2, mass_error = excluded.mass_error
