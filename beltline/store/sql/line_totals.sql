SELECT
    line,
    coalesce(sum(objects), 0)::bigint AS objects,
    sum(amount * (material = ANY (targets))::int) / nullif(sum(amount), 0) AS purity
FROM lines
LEFT JOIN (SELECT * FROM compositions WHERE bucket >= %s) AS since USING (line)
CROSS JOIN LATERAL (SELECT CASE basis WHEN 'mass' THEN mass_g ELSE objects END) AS a (amount)
GROUP BY line
