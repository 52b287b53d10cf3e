INSERT INTO certificates (line, kind, name, revision, why, document)
VALUES (%(line)s, %(kind)s, %(name)s, %(revision)s, %(why)s, %(document)s)
ON CONFLICT DO NOTHING
