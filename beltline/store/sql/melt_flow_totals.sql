SELECT grade, share, estimated_share, rate, low, high, no_value_share
FROM melt_flow_blend(%(line)s, %(since)s, %(until)s)
JOIN melt_flow_grades(%(line)s, %(since)s, %(until)s) USING (at)
ORDER BY place
