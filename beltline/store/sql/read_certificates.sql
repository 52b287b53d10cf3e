SELECT kind, revision, issued_at, why, document
FROM certificates
WHERE (line, name) = (%s, %s) AND kind = coalesce(%s, kind)
ORDER BY revision
