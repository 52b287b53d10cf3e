SELECT time, line, source, reason FROM dead_letters ORDER BY time DESC LIMIT %s
