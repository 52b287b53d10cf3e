INSERT INTO dead_letters (source, time, line, reason)
VALUES (%(source)s, %(time)s, nullif(%(line)s, ''), %(reason)s)
ON CONFLICT DO NOTHING
