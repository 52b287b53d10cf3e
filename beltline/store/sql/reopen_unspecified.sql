INSERT INTO lots_due
SELECT lot FROM verdicts JOIN lines USING (line)
WHERE verdict = 'no specification' AND specification IS NOT NULL
ON CONFLICT DO NOTHING
