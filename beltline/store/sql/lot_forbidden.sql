SELECT count(*) AS items
FROM forbidden_items(%(line)s, %(since)s, %(until)s, %(materials)s, %(over_g)s)
