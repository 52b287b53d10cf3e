SELECT
    line AS "Line", state AS "State", last_data AS "Last data",
    complete_through AS "Complete through",
    pct(measured_s / total_s) AS "Measured, %", pct(stopped_s / total_s) AS "Stopped, %",
    pct(unmeasured_s / total_s) AS "Not measured, %",
    -- A camera starts a new run with each reference.
    (
        SELECT extract(epoch FROM last_data - first.started_at) / 3600
        FROM results AS newest JOIN results AS first USING (line, run)
        WHERE line = lines.line AND newest.ended_at = last_data AND first.sequence = 0
            AND basis = 'mass'
        LIMIT 1
    ) AS "White reference's age, h"
FROM lines JOIN line_states USING (line) JOIN line_progress USING (line)
LEFT JOIN LATERAL belt_times(line, $__timeFrom(), $__timeTo()) ON true
CROSS JOIN LATERAL (SELECT nullif(measured_s + stopped_s + unmeasured_s, 0) AS total_s) AS total
ORDER BY lower(line)
