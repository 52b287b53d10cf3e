-- The alerts role keeps a row for each lot that has ended. Shares are from 0 to 1.
CREATE TABLE verdicts (
    lot bigint PRIMARY KEY REFERENCES lots ON DELETE CASCADE,
    line text NOT NULL,
    since timestamptz NOT NULL,  -- at the sensor
    until timestamptz NOT NULL,
    judged_at timestamptz NOT NULL,
    verdict text NOT NULL,
    reason text NOT NULL,
    purity double precision,
    low double precision,
    high double precision,
    raw double precision,
    measured double precision,  -- of its time
    sensor_kg double precision  -- before any scale
);
CREATE INDEX ON verdicts (line, until);
CREATE INDEX ON lots (line, ended_at) WHERE weighed_kg IS NOT NULL;
CREATE INDEX ON lots (started_at);

-- The lots that are new or moved, wait for results, or have got more since they were judged.
CREATE TABLE lots_due (lot bigint PRIMARY KEY REFERENCES lots ON DELETE CASCADE);
INSERT INTO lots_due SELECT id FROM lots;

CREATE FUNCTION judge_anew() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (old.started_at, old.ended_at) IS DISTINCT FROM (new.started_at, new.ended_at) THEN
        DELETE FROM verdicts WHERE lot = new.id;
        INSERT INTO lots_due VALUES (new.id) ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER judge_anew AFTER INSERT OR UPDATE ON lots FOR EACH ROW EXECUTE FUNCTION judge_anew();

-- What the scale says a kilogram of the camera's is, from the last ten weighed lots seen whole.
CREATE VIEW mass_factors AS
SELECT line, coalesce(factor, 1) AS factor, factor IS NOT NULL AS calibrated
FROM lines, LATERAL (
    SELECT sum(weighed_kg * measured) / sum(sensor_kg) AS factor
    FROM (
        SELECT weighed_kg, measured, sensor_kg FROM lots JOIN verdicts ON lot = id
        WHERE lots.line = lines.line AND weighed_kg IS NOT NULL AND measured >= 0.95 AND sensor_kg > 0
        ORDER BY ended_at DESC LIMIT 10
    ) AS weighed
) AS scale;

CREATE VIEW judged_lots AS
SELECT
    lots.*, reason, purity, low, high, raw, measured, sensor_kg,
    coalesce(verdict, CASE WHEN ended_at IS NULL THEN 'on the belt' ELSE 'waiting' END) AS verdict
FROM lots LEFT JOIN verdicts ON lot = id;

-- The parts of a cut object are weighed together, even those that lie just outside the range.
CREATE FUNCTION forbidden_items(
    of_line text, since timestamptz, until timestamptz, materials text[], over_g float8
) RETURNS TABLE (seen_at timestamptz, material text, mass_g float8) LANGUAGE sql STABLE AS $$
    SELECT max(time), min(material), sum(mass_g)
    FROM (SELECT DISTINCT unnest(materials) AS forbidden) AS wanted, LATERAL (
        SELECT * FROM objects
        WHERE line = of_line AND material = forbidden
            AND time >= since - interval '10 seconds' AND time < until + interval '10 seconds'
        OFFSET 0
    ) AS parts
    GROUP BY run, id
    HAVING bool_or(time >= since AND time < until) AND (over_g = 0 OR sum(mass_g) > over_g)
$$;

-- A certificate outlives its lot, and is never changed. `document` has a format version.
CREATE TABLE certificates (
    line text,
    kind text,
    name text,
    revision integer,
    issued_at timestamptz NOT NULL DEFAULT now(),
    why text CHECK ((why IS NULL) = (revision = 1)),
    document json NOT NULL,
    PRIMARY KEY (line, kind, name, revision)
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'An issued certificate is corrected only by a new revision.';
END $$;
CREATE TRIGGER frozen BEFORE UPDATE OR DELETE OR TRUNCATE ON certificates
EXECUTE FUNCTION refuse_change();

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    subject text NOT NULL,  -- a line, a topic or the planner
    message text NOT NULL,
    raised_at timestamptz NOT NULL DEFAULT now(),
    cleared_at timestamptz,
    sent text CHECK (sent IN ('raised', 'cleared'))  -- the last that the webhook was told
);
CREATE UNIQUE INDEX ON alerts (kind, subject) WHERE cleared_at IS NULL;
CREATE INDEX ON alerts (id) WHERE sent IS DISTINCT FROM 'cleared';
