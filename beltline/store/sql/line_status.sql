SELECT
    line, last_data, complete_through,
    (SELECT count(*) FROM gaps WHERE line = progress.line AND NOT in_flight) AS gaps,
    (SELECT coalesce(sum(end_row - first_row), 0)::bigint FROM gaps
        WHERE line = progress.line AND NOT in_flight) AS missing_rows,
    (SELECT count(*) FROM open_runs
        WHERE line = progress.line AND stored_at < now() - interval '5 minutes') AS runs_cut_off,
    (SELECT count(*) FROM dead_letters WHERE line = progress.line) AS dead_letters
FROM line_progress AS progress
ORDER BY line
