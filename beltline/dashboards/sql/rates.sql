SELECT
    concat_ws('–', round(low::numeric, (low < 10)::int), round(high::numeric, (high < 10)::int)) AS label,
    'Share' AS metric, pct(share) AS value
FROM melt_flow_distribution(${line:sqlstring}, $__timeFrom(), $__timeTo())
ORDER BY low
