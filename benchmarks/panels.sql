-- Ninety days of rows for every line, in the order of time, as a sink writes them.
CREATE TEMP VIEW steps AS
SELECT width_s, bucket
FROM widths, generate_series(
    floor_to(now() - CASE WHEN width_s <= 30 THEN {fine} ELSE interval '90 days' END, width_s),
    now(), make_interval(secs => width_s)
) AS bucket;

CREATE TEMP VIEW amounts AS
SELECT width_s, line, bucket, model, material, n::bigint AS objects, 3000 * n AS area_mm2, 3 * n AS mass_g
FROM (SELECT * FROM steps ORDER BY bucket) AS steps, classes,
    LATERAL (SELECT width_s * CASE material WHEN 'PP' THEN 150 ELSE 1 END * (0.8 + 0.4 * random()) AS n) AS drawn;
INSERT INTO compositions
SELECT line, bucket, model, material, objects, area_mm2, mass_g, 0, 4000 * area_mm2 FROM amounts WHERE width_s = 5
ON CONFLICT DO NOTHING;
INSERT INTO coarse_compositions SELECT *, 0, 4000 * area_mm2 FROM amounts WHERE width_s > 5
ON CONFLICT DO NOTHING;

INSERT INTO belt_time SELECT line, bucket, 5, 0, 0, 50, 20 FROM steps, lines WHERE width_s = 5
ON CONFLICT DO NOTHING;
INSERT INTO coarse_belt_time
SELECT width_s, line, bucket, width_s, 0, 0, 10 * width_s, 4 * width_s FROM steps, lines WHERE width_s > 5
ON CONFLICT DO NOTHING;

CREATE TEMP VIEW samples AS
SELECT width_s, topic, bucket, width_s / 5 AS samples, width_s AS waiting
FROM steps, unnest(ARRAY['strips', 'spectra', 'results']) AS topic;
INSERT INTO backlog SELECT topic, bucket, samples, waiting FROM samples WHERE width_s = 5;
INSERT INTO coarse_backlog SELECT * FROM samples WHERE width_s > 5;

-- One line has melt flow, with something in every bin.
CREATE TEMP VIEW rates AS
SELECT width_s, 'line 0' AS line, bucket, grading, bin, width_s * (1 + random()) AS mass_g
FROM steps, gradings, generate_subscripts(usual, 1) AS bin;
INSERT INTO melt_flows SELECT line, bucket, grading, bin, mass_g, mass_g, 0 FROM rates WHERE width_s = 5
ON CONFLICT DO NOTHING;
INSERT INTO coarse_melt_flows SELECT *, mass_g, 0 FROM rates WHERE width_s > 5 ON CONFLICT DO NOTHING;

-- Ten results and a hundred objects a second on each line for the last five minutes; before that,
-- one of each every ten minutes.
CREATE TEMP VIEW strips AS
SELECT row_number() OVER (ORDER BY at) - 1 AS sequence, at FROM (
    SELECT generate_series(now() - interval '90 days', now() - interval '10 minutes', '10 minutes')
    UNION ALL SELECT generate_series(now() - interval '5 minutes', now(), '0.1 seconds')
) AS times (at);
INSERT INTO results
SELECT line, 'run', sequence, 64 * sequence, 64 * sequence + 64, at, at, at, 'model'
FROM strips, lines WHERE sequence % 500 <> 499;
INSERT INTO runs (line, run, counted)
SELECT line, run, range_agg(int8range(sequence, sequence + 1)) FROM results WHERE run = 'run' GROUP BY 1, 2;
INSERT INTO objects (time, line, run, id, counted, area_mm2, mass_g, mass_assumed, material, best_guess, confidence, novelty)
SELECT at, line, 'run', 10 * sequence + n, true, 100 + 6000 * random(), 3, false, (ARRAY['PP', 'PP', 'PP', 'HDPE', 'PET', 'PS', 'PP', 'PP', 'ABS', 'PVC'])[n], 'PP', 1, 0
FROM strips, lines, generate_series(1, CASE WHEN at > now() - interval '6 minutes' THEN 10 ELSE 1 END) AS n;
INSERT INTO arrivals SELECT line, bucket FROM belt_time WHERE bucket > now() - interval '6 minutes'
ON CONFLICT DO NOTHING;

-- A bale every quarter of an hour, and an alert and a dead letter for every tenth.
INSERT INTO lots (line, kind, name, started_at, ended_at, supplier, weighed_kg)
SELECT line, 'bale', at::text, at, at + interval '15 minutes', 'supplier ' || floor(20 * random()), 400
FROM generate_series(now() - interval '90 days', now() - interval '15 minutes', '15 minutes') AS at, lines;
INSERT INTO verdicts
SELECT id, line, started_at, ended_at, ended_at, 'pass', 'Purity is 96%.', 0.96, 0.95, 0.97, 0.96, 1, 390 FROM lots;
DELETE FROM lots_due;
INSERT INTO alerts (kind, subject, message, raised_at, cleared_at, sent)
SELECT 'purity', line, 'Purity is 90%.', started_at, ended_at, 'cleared' FROM lots WHERE id % 11 = 0;
INSERT INTO dead_letters (source, time, line, reason)
SELECT id::text, started_at, line, 'It is damaged.' FROM lots WHERE id % 11 = 0;
