INSERT INTO pictures (line, slot, run, first_row, end_row, duration_s, columns, materials, picture)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %b)
ON CONFLICT (line, slot) DO UPDATE SET
    (stored_at, run, first_row, end_row, duration_s, columns, materials, picture) = (
        excluded.stored_at, excluded.run, excluded.first_row, excluded.end_row,
        excluded.duration_s, excluded.columns, excluded.materials, excluded.picture
    )
