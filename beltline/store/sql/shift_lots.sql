SELECT line, kind, name, supplier, started_at, ended_at, verdict, purity, reason
FROM judged_lots
WHERE ended_at > %(since)s AND ended_at <= %(until)s
ORDER BY line, ended_at
