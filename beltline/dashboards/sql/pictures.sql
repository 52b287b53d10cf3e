SELECT
    line, slot, stored_at, run, first_row, end_row, duration_s, columns, materials,
    encode(picture, 'base64') AS picture
FROM pictures
WHERE line = ANY (%s) AND stored_at > %s
ORDER BY stored_at
