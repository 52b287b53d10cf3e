SELECT count(*) AS items, (
    SELECT count(*) FROM objects
    WHERE line = %(line)s AND material = ANY (%(materials)s) AND counted
        AND time >= %(since)s AND time < %(until)s
) AS kept
FROM forbidden_items(%(line)s, %(since)s, %(until)s, %(materials)s, %(over_g)s)
