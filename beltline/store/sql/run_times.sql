-- Of a run that is wholly stored. `shared` is whether another run of the line has any of its time.
SELECT since, until, EXISTS (
    SELECT FROM results
    WHERE line = runs.line AND run <> runs.run AND started_at < until
        AND ended_at > since AND ended_at < until + interval '1 minute'
) AS shared
FROM runs, LATERAL (
    SELECT min(started_at) AS since, max(ended_at) AS until
    FROM results WHERE (line, run) = (runs.line, runs.run)
) AS span
WHERE (line, run) = (%s, %s) AND whole
