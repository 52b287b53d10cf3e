-- The lot may have been moved or removed while it was judged.
WITH unmoved AS (
    SELECT id FROM lots
    WHERE (line, kind, name, started_at, ended_at)
        = (%(line)s, %(kind)s, %(name)s, %(started_at)s, %(ended_at)s)
    FOR SHARE
), done AS (
    DELETE FROM lots_due USING unmoved WHERE lot = id AND %(verdict)s <> 'waiting'
)
INSERT INTO verdicts
SELECT
    id, %(line)s, %(since)s, %(until)s, %(judged_at)s, %(verdict)s, %(reason)s,
    %(share)s, %(low)s, %(high)s, %(raw)s, %(measured)s, %(sensor_kg)s
FROM unmoved
ON CONFLICT (lot) DO UPDATE SET
    (since, until, judged_at, verdict, reason, purity, low, high, raw, measured, sensor_kg) = (
        excluded.since, excluded.until, excluded.judged_at, excluded.verdict, excluded.reason,
        excluded.purity, excluded.low, excluded.high, excluded.raw, excluded.measured,
        excluded.sensor_kg
    )
