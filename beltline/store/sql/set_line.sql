INSERT INTO lines (line, targets, basis, specification) VALUES (%s, %s, %s, %s)
ON CONFLICT (line) DO UPDATE SET
    targets = excluded.targets, basis = excluded.basis, specification = excluded.specification
