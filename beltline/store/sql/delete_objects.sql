-- Line by line and in the index's order, so that the rows that stay are never read.
DELETE FROM objects WHERE ctid = ANY (ARRAY(
    SELECT old.ctid FROM lines, LATERAL (
        SELECT ctid FROM objects
        WHERE line = lines.line AND time < now() - %(keep)s
        ORDER BY time LIMIT %(batch)s
    ) AS old
    LIMIT %(batch)s
))
