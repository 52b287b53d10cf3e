UPDATE alerts SET cleared_at = now()
WHERE (kind, subject) = (%(kind)s, %(subject)s) AND cleared_at IS NULL
