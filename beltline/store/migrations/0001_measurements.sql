-- TimescaleDB is used where the server has it loaded. Every statement works without it too.
DO $$
BEGIN
    IF current_setting('timescaledb.restoring', true) IS NOT NULL
        OR current_setting('timescaledb.disable_load', true) IS NOT NULL THEN
        CREATE EXTENSION IF NOT EXISTS timescaledb;
    END IF;
END $$;

CREATE PROCEDURE partition_by_time(relation regclass, time_column name, chunk interval)
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        PERFORM create_hypertable(
            relation, time_column, chunk_time_interval => chunk, create_default_indexes => false
        );
    END IF;
END $$;

-- The plant file, as far as queries need it. The sink writes both tables when it starts.
CREATE TABLE plant (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name text NOT NULL,
    time_zone text NOT NULL,
    simulated boolean NOT NULL
);

CREATE TABLE lines (
    line text PRIMARY KEY,
    targets text[] NOT NULL,
    basis text NOT NULL CHECK (basis IN ('mass', 'count'))
);

-- The record of what was counted. It is no hypertable, so that its key holds no time: a file that
-- is sent again counts once even if it is given another time. It is never pruned.
CREATE TABLE results (
    line text NOT NULL,
    run text NOT NULL,
    sequence bigint NOT NULL CHECK (sequence >= 0),
    first_row bigint NOT NULL,
    end_row bigint NOT NULL CHECK (end_row >= first_row),
    started_at timestamptz NOT NULL,
    ended_at timestamptz NOT NULL CHECK (ended_at >= started_at),
    stored_at timestamptz NOT NULL DEFAULT now(),
    model text NOT NULL,
    PRIMARY KEY (line, run, sequence)
);
CREATE INDEX ON results (line, ended_at);

CREATE TABLE runs (
    line text NOT NULL,
    run text NOT NULL,
    counted int8multirange NOT NULL,  -- sequences
    last_sequence bigint,  -- known once the run's last strip is in
    whole boolean NOT NULL GENERATED ALWAYS AS (
        last_sequence IS NOT NULL AND counted @> int8range(0, last_sequence + 1)
    ) STORED,
    PRIMARY KEY (line, run)
);
CREATE INDEX ON runs (line) WHERE NOT whole;

-- An object longer than a message has a row for each part. Parts share (line, run, id).
CREATE TABLE objects (
    time timestamptz NOT NULL,
    line text NOT NULL,
    run text NOT NULL,
    id bigint NOT NULL,
    counted boolean NOT NULL,  -- false for every part but the first
    "row" double precision,
    "column" real,
    area_px integer,
    area_mm2 real CHECK (area_mm2 >= 0 AND area_mm2 < 'infinity'),
    mass_g real CHECK (mass_g >= 0 AND mass_g < 'infinity'),
    mass_assumed boolean NOT NULL,
    unusable_px integer,
    material text NOT NULL,
    best_guess text NOT NULL,
    confidence real NOT NULL CHECK (confidence BETWEEN 0 AND 1),
    novelty real NOT NULL
);
CREATE INDEX ON objects (line, time);
CALL partition_by_time('objects', 'time', '1 day');

CREATE VIEW whole_objects AS
SELECT
    line, run, id,
    max(time) AS time,
    (array_agg(material ORDER BY area_px DESC))[1] AS material,
    sum(area_px) AS area_px,
    sum(area_mm2) AS area_mm2,
    sum(mass_g) AS mass_g,
    bool_or(mass_assumed) AS mass_assumed
FROM objects
GROUP BY line, run, id;

-- Sums over five seconds. A Raman line has counts only, and zero area and mass.
CREATE TABLE compositions (
    line text NOT NULL,
    bucket timestamptz NOT NULL,
    model text NOT NULL,
    material text NOT NULL,
    objects bigint NOT NULL,
    area_mm2 double precision NOT NULL,
    mass_g double precision NOT NULL,
    assumed_mass_g double precision NOT NULL,
    PRIMARY KEY (line, bucket, model, material)
);
CALL partition_by_time('compositions', 'bucket', '7 days');

CREATE TABLE belt_time (
    line text NOT NULL,
    bucket timestamptz NOT NULL,
    measured_s double precision NOT NULL,
    stopped_s double precision NOT NULL,
    unmeasured_s double precision NOT NULL,
    PRIMARY KEY (line, bucket)
);
CALL partition_by_time('belt_time', 'bucket', '7 days');

CREATE TABLE dead_letters (
    source text NOT NULL,  -- topic/partition/offset, or a file
    time timestamptz NOT NULL,
    line text,
    reason text NOT NULL
);
CREATE UNIQUE INDEX ON dead_letters (md5(source || reason));
CREATE INDEX ON dead_letters (time);

-- Strips that are missing before or between counted ones. A gap at the start of a run has no
-- known start time. While it is `in_flight`, its strips are probably with another worker.
CREATE VIEW gaps AS
SELECT
    runs.line, runs.run,
    coalesce(before.end_row, 0) AS first_row,
    after.first_row AS end_row,
    before.ended_at AS started_at,
    after.started_at AS ended_at,
    after.stored_at > now() - interval '5 minutes' AS in_flight
FROM runs
CROSS JOIN unnest(int8multirange(int8range(0, upper(counted))) - counted) AS missing
LEFT JOIN results AS before
    ON (before.line, before.run, before.sequence) = (runs.line, runs.run, lower(missing) - 1)
JOIN results AS after
    ON (after.line, after.run, after.sequence) = (runs.line, runs.run, upper(missing))
WHERE NOT runs.whole;

-- Runs with no last strip: still going, or cut off with an unknown number of rows lost.
CREATE VIEW open_runs AS
SELECT runs.line, runs.run, newest.end_row, newest.ended_at, newest.stored_at
FROM runs
JOIN results AS newest
    ON (newest.line, newest.run, newest.sequence) = (runs.line, runs.run, upper(counted) - 1)
WHERE NOT runs.whole AND last_sequence IS NULL;

-- Before `complete_through`, nothing is in flight: what is missing there is a gap.
CREATE VIEW line_progress AS
SELECT
    lines.line,
    newest.ended_at AS last_data,
    least(newest.ended_at, waiting.since) AS complete_through
FROM lines
CROSS JOIN LATERAL (SELECT max(ended_at) AS ended_at FROM results WHERE line = lines.line) AS newest
CROSS JOIN LATERAL (
    SELECT min(coalesce(started_at, (
        SELECT coalesce(max(ended_at), gaps.ended_at - interval '1 hour') FROM results
        WHERE line = gaps.line AND ended_at <= gaps.ended_at
    ))) AS since
    FROM gaps WHERE line = lines.line AND in_flight
) AS waiting;
