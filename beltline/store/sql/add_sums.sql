WITH batch AS (
    SELECT * FROM json_populate_recordset(NULL::{table}, %s)
), fine AS (
    INSERT INTO {table} AS old (bucket, {labels}, {sums})
    SELECT bucket, {labels}, {sums} FROM batch ORDER BY bucket, {labels}
    ON CONFLICT (bucket, {labels}) DO UPDATE SET {additions}
)
INSERT INTO {coarse} AS old (width_s, bucket, {labels}, {sums})
SELECT width_s, floor_to(bucket, width_s), {labels}, {totals}
FROM batch, widths
WHERE width_s > 5
GROUP BY 1, 2, {labels}
ORDER BY 1, 2, {labels}
ON CONFLICT (width_s, bucket, {labels}) DO UPDATE SET {additions}
