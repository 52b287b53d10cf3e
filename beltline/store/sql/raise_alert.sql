INSERT INTO alerts (kind, subject, message) VALUES (%(kind)s, %(subject)s, %(message)s)
ON CONFLICT DO NOTHING
