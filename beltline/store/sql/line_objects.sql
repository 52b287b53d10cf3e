SELECT line, (
    SELECT coalesce(sum(objects), 0)::bigint FROM coarse_compositions
    WHERE line = lines.line AND width_s = (SELECT max(width_s) FROM widths)
) AS objects
FROM lines
