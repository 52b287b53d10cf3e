SELECT subject, message, raised_at, cleared_at
FROM alerts
WHERE raised_at < %(until)s AND coalesce(cleared_at, 'infinity') > %(since)s
ORDER BY raised_at
