SELECT at AS time, line AS metric, mean_delay_s AS value
FROM lines, belt_times(line, $__timeFrom(), $__timeTo(), step_for($__timeFrom(), $__timeTo()))
WHERE NOT retired
ORDER BY 1, 2
