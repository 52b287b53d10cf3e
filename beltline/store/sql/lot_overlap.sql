SELECT line, kind, name, ended_at, next_name
FROM (
    SELECT *, lead(name) OVER by_time AS next_name, lead(started_at) OVER by_time AS next_start
    FROM lots
    WINDOW by_time AS (PARTITION BY line, kind ORDER BY started_at, id)
) AS neighbours
WHERE next_start < coalesce(ended_at, 'infinity')
LIMIT 1
