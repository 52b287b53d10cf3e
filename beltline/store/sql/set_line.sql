INSERT INTO lines (line, targets, basis) VALUES (%s, %s, %s)
ON CONFLICT (line) DO UPDATE SET targets = excluded.targets, basis = excluded.basis
