SELECT id, kind, subject, message, state, at
FROM alerts, LATERAL (VALUES ('raised', raised_at), ('cleared', cleared_at)) AS news (state, at)
WHERE sent IS DISTINCT FROM 'cleared' AND at IS NOT NULL AND (sent IS NULL OR state = 'cleared')
ORDER BY at, id, state DESC
LIMIT 20
