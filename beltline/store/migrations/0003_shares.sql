-- Sums over any range of time, and the shares that follow from them.

ALTER TABLE plant
    ADD alerts jsonb NOT NULL DEFAULT '{}',  -- the plant file's table, without the webhook
    ADD started_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE lines
    ADD specification jsonb,
    ADD retired boolean NOT NULL DEFAULT false;  -- no longer in the plant file
ALTER TABLE compositions ADD squares_mm4 double precision NOT NULL DEFAULT 0;  -- of objects' areas
ALTER TABLE belt_time
    ADD results bigint NOT NULL DEFAULT 0,
    ADD delay_s double precision NOT NULL DEFAULT 0;  -- from sensor to sink, over all results
CREATE INDEX ON objects (line, material, time);

-- The alerts role samples how many messages wait in each topic.
CREATE TABLE backlog (
    topic text NOT NULL,
    bucket timestamptz NOT NULL,
    samples bigint NOT NULL,
    waiting bigint NOT NULL,  -- over all samples
    PRIMARY KEY (topic, bucket)
);

-- Each table of five-second sums has a coarse twin with the wider buckets. A width divides the next.
CREATE VIEW widths (width_s) AS VALUES (5), (30), (120), (600), (3600), (21600);

CREATE TABLE coarse_compositions (
    width_s integer, LIKE compositions, PRIMARY KEY (line, width_s, bucket, model, material)
);
CREATE TABLE coarse_belt_time (width_s integer, LIKE belt_time, PRIMARY KEY (line, width_s, bucket));
CREATE TABLE coarse_backlog (width_s integer, LIKE backlog, PRIMARY KEY (topic, width_s, bucket));

-- When each bucket last got data. The alerts role removes the rows that it has dealt with.
CREATE TABLE arrivals (
    line text,
    bucket timestamptz,
    stored_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (line, bucket)
);

-- A ring of each line's latest strips, for the live page.
CREATE UNLOGGED TABLE pictures (
    line text,
    slot integer,
    stored_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    run text NOT NULL,
    first_row bigint NOT NULL,
    end_row bigint NOT NULL,
    duration_s double precision NOT NULL,
    columns integer NOT NULL,
    materials text[] NOT NULL,
    picture bytea NOT NULL,
    PRIMARY KEY (line, slot)
);
ALTER TABLE pictures ALTER picture SET STORAGE EXTERNAL;

CREATE FUNCTION floor_to(at timestamptz, width_s integer) RETURNS timestamptz
LANGUAGE sql IMMUTABLE RETURN date_bin(make_interval(secs => width_s), at, 'epoch');

CREATE FUNCTION ceil_to(at timestamptz, width_s integer) RETURNS timestamptz
LANGUAGE sql STABLE RETURN floor_to(at + make_interval(secs => width_s - 1e-6), width_s);

-- A step that draws the range in at most about 120 points.
CREATE FUNCTION step_for(since timestamptz, until timestamptz) RETURNS integer
LANGUAGE sql STABLE RETURN (
    SELECT max(width_s) * ceil(needed / max(width_s))
    FROM greatest(5, extract(epoch FROM until - since) / 120) AS needed, widths
    WHERE width_s <= needed
    GROUP BY needed
);

-- The fewest buckets that tile a range, rounded outwards to five seconds. None straddles a step.
CREATE FUNCTION tiles(since timestamptz, until timestamptz, step_s integer)
RETURNS TABLE (width_s integer, during_from timestamptz, during_to timestamptz)
LANGUAGE sql STABLE ROWS 8 AS $$
    SELECT width_s, lower(part), upper(part)
    FROM (
        SELECT width_s, fits - coalesce(lead(fits) OVER (ORDER BY width_s), '{}') AS parts
        FROM widths,
            ceil_to(floor_to(since, 5), width_s) AS a,
            floor_to(ceil_to(until, 5), width_s) AS b,
            tstzmultirange(tstzrange(a, greatest(a, b))) AS fits
        WHERE a < b AND (step_s IS NULL OR step_s % width_s = 0)
    ) AS tiers, unnest(parts) AS part
$$;

-- What one model called one material in one step of time.
CREATE TYPE tally AS (
    at timestamptz, model text, material text,
    objects float8, area_mm2 float8, mass_g float8, assumed_mass_g float8, squares_mm4 float8
);

-- With no step, the whole range is one and `at` is its start. `OFFSET 0` keeps each tile an index
-- scan, whatever the planner guesses.
CREATE FUNCTION tallies(
    of_line text, since timestamptz, until timestamptz, step_s integer DEFAULT NULL
) RETURNS tally[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN RETURN ARRAY(
    SELECT (
        coalesce(floor_to(bucket, step_s), since), model, material,
        sum(objects::float8), sum(area_mm2), sum(mass_g), sum(assumed_mass_g), sum(squares_mm4)
    )::tally
    FROM tiles(since, until, step_s) AS tile, LATERAL (
        SELECT * FROM (SELECT 5 AS width_s, * FROM compositions UNION ALL TABLE coarse_compositions) AS s
        WHERE (line, width_s) = (of_line, tile.width_s) AND bucket >= during_from AND bucket < during_to
        OFFSET 0
    ) AS sums
    GROUP BY floor_to(bucket, step_s), model, material
); END $$;

CREATE FUNCTION belt_times(
    of_line text, since timestamptz, until timestamptz, step_s integer DEFAULT NULL
) RETURNS TABLE (
    at timestamptz, measured_s float8, stopped_s float8, unmeasured_s float8, mean_delay_s float8
) LANGUAGE sql STABLE AS $$
    SELECT
        coalesce(floor_to(bucket, step_s), since), sum(measured_s), sum(stopped_s),
        sum(unmeasured_s), sum(delay_s) / nullif(sum(results), 0)
    FROM tiles(since, until, step_s) AS tile, LATERAL (
        SELECT * FROM (SELECT 5 AS width_s, * FROM belt_time UNION ALL TABLE coarse_belt_time) AS s
        WHERE (line, width_s) = (of_line, tile.width_s) AND bucket >= during_from AND bucket < during_to
        OFFSET 0
    ) AS sums
    GROUP BY 1
$$;

-- What is known of each model's mistakes. `unknown` is a class, which is always called unknown.
CREATE TABLE classes (
    line text,
    model text,
    material text,
    validated double precision NOT NULL,  -- the objects behind its row of confusions
    pool integer NOT NULL,  -- shared by classes that the model cannot tell apart
    g_per_mm2 double precision NOT NULL,  -- 1 where shares are by count
    mass_error double precision NOT NULL,  -- its relative standard error in one lot
    sorted_lot text,  -- where the confusions come from, if not from training
    PRIMARY KEY (line, model, material)
);

CREATE TABLE confusions (
    line text,
    model text,
    material text,
    answer text,
    rate double precision NOT NULL,  -- the share of the material that gets the answer
    weight double precision NOT NULL,  -- the inverse: what a unit of the answer adds to the material
    PRIMARY KEY (line, model, answer, material),
    FOREIGN KEY (line, model, material) REFERENCES classes ON DELETE CASCADE
);

-- `raw` and `amount` are grams, or objects where shares are by count. A mistake keeps an object's
-- area, not its mass, so it is `size` that is corrected: square millimetres, or objects.
CREATE FUNCTION corrected(of_line text, seen tally[])
RETURNS TABLE (at timestamptz, model text, material text, raw float8, amount float8, size float8)
LANGUAGE sql STABLE AS $$
    SELECT
        at, model, material, raw,
        size * coalesce(raw / nullif(raw_size, 0), (
            SELECT g_per_mm2 FROM classes
            WHERE (line, model, material) = (of_line, sums.model, sums.material)
        ), 0),
        size
    FROM (
        SELECT
            at, answers.model, coalesce(confusions.material, answer) AS material,
            coalesce(sum(amount) FILTER (WHERE confusions.material <> answer IS NOT TRUE), 0) AS raw,
            sum(size) FILTER (WHERE confusions.material <> answer IS NOT TRUE) AS raw_size,
            greatest(sum(size * coalesce(weight, 1)), 0) AS size
        FROM (
            SELECT
                at, model, material AS answer,
                CASE basis WHEN 'mass' THEN area_mm2 ELSE objects END AS size,
                CASE basis WHEN 'mass' THEN mass_g ELSE objects END AS amount
            FROM unnest(seen), lines WHERE line = of_line
        ) AS answers
        LEFT JOIN (
            SELECT * FROM confusions WHERE line = of_line AND (weight <> 0 OR material = answer)
            OFFSET 0
        ) AS confusions USING (model, answer)
        GROUP BY 1, 2, 3
    ) AS sums
$$;

-- The share of some materials, from 0 to 1, with a 90% interval. docs/quality.md gives the method.
-- All is NULL where nothing was seen, and the interval is NULL for a model that `classes` lacks.
CREATE FUNCTION share_of(
    of_line text, seen tally[], materials text[],
    OUT share float8, OUT low float8, OUT high float8, OUT raw float8
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    WITH found AS (
        SELECT model, material, sum(raw) AS raw, sum(amount) AS amount, sum(size) AS size
        FROM corrected(of_line, seen) GROUP BY 1, 2
    ), whole AS MATERIALIZED (
        SELECT
            total, coalesce(wanted, 0) / total AS share, coalesce(raw_wanted, 0) / raw_total AS raw,
            objects, basis = 'count' AS sampled,
            CASE basis WHEN 'mass' THEN typical_mm2 ELSE 1 END AS typical
        FROM (
            SELECT
                nullif(sum(amount), 0) AS total, nullif(sum(raw), 0) AS raw_total,
                sum(amount) FILTER (WHERE material = ANY (materials)) AS wanted,
                sum(raw) FILTER (WHERE material = ANY (materials)) AS raw_wanted
            FROM found
        ) AS sums, (
            SELECT sum(objects) AS objects, sum(squares_mm4) / nullif(sum(area_mm2), 0) AS typical_mm2
            FROM unnest(seen)
        ) AS sizes, lines
        WHERE line = of_line
    ), known AS MATERIALIZED (
        SELECT
            model, material, validated, pool, mass_error, material = ANY (materials) AS wanted,
            coalesce(size, 0) AS size, coalesce(amount, 0) / total AS part,
            coalesce(found.raw, 0) > 0 AS answered,
            coalesce(amount / nullif(size, 0), g_per_mm2)
                * ((material = ANY (materials))::int - whole.share) / total AS slope
        FROM classes LEFT JOIN found USING (model, material), whole
        WHERE line = of_line AND model IN (SELECT model FROM found)
    ), cells AS MATERIALIZED (
        -- `effect` is how far a unit of the answer moves the share.
        SELECT
            model, material, answer, rate, size, validated,
            sum(slope * weight) OVER (PARTITION BY model, answer) AS effect,
            bool_or(answered AND material = answer) OVER (PARTITION BY model, answer) AS answered
        FROM known JOIN confusions USING (model, material)
        WHERE line = of_line
    ), by_class AS (
        -- Its answers vary by chance, in validation and here. It may also make one mistake that
        -- validation never met, among the answers that were given: one that lowers the estimate
        -- puts the truth above it.
        SELECT
            greatest(sum(rate * effect ^ 2) - sum(rate * effect) ^ 2, 0)
                * (size ^ 2 / validated + size * typical) AS variance,
            size / validated * greatest(sum(rate * effect) - min(effect) FILTER (WHERE answered), 0) AS up,
            size / validated * greatest(max(effect) FILTER (WHERE answered) - sum(rate * effect), 0) AS down
        FROM cells, whole
        WHERE material <> 'unknown'
        GROUP BY model, material, size, validated, typical
    ), chance AS (
        -- One more object of any answer keeps the interval open where a count is zero.
        SELECT
            variance + weighing + down + (typical * least_effect) ^ 2 AS down,
            variance + weighing + up + (typical * most_effect) ^ 2 AS up,
            sampled::int * abs(whole.share * (1 - whole.share)) / greatest(objects, 1) AS sampling
        FROM (SELECT sum(variance) AS variance, sum(down ^ 2) AS down, sum(up ^ 2) AS up FROM by_class) AS a,
            (SELECT min(effect) AS least_effect, max(effect) AS most_effect FROM cells) AS b,
            (
                SELECT sum(error ^ 2) AS weighing
                FROM (SELECT sum(slope * size * mass_error) AS error FROM known GROUP BY material) AS errors
            ) AS c,
            whole
        WHERE NOT EXISTS (SELECT model FROM found EXCEPT SELECT model FROM known)
    ), pooled AS (
        -- Within a pool, any object could be of any class.
        SELECT coalesce(sum(inside), 0) AS down, coalesce(sum(outside), 0) AS up
        FROM (
            SELECT sum(part) FILTER (WHERE wanted) AS inside, sum(part) FILTER (WHERE NOT wanted) AS outside
            FROM known GROUP BY model, pool HAVING count(DISTINCT wanted) = 2
        ) AS pools
    )
    SELECT
        whole.share,
        float8larger(whole.share - pooled.down - 1.645 * sqrt(chance.down + sampling), 0),
        float8smaller(whole.share + pooled.up + 1.645 * sqrt(chance.up + sampling), 1),
        whole.raw
    INTO share, low, high, raw
    FROM whole CROSS JOIN pooled LEFT JOIN chance ON true;
END $$;

CREATE FUNCTION shares_over_time(of_line text, since timestamptz, until timestamptz)
RETURNS TABLE (at timestamptz, material text, share float8, raw float8) LANGUAGE sql STABLE AS $$
    SELECT
        at, material,
        sum(amount) / nullif(sum(sum(amount)) OVER step, 0),
        sum(raw) / nullif(sum(sum(raw)) OVER step, 0)
    FROM corrected(of_line, tallies(of_line, since, until, step_for(since, until)))
    GROUP BY at, material
    WINDOW step AS (PARTITION BY at)
$$;

-- Each material's shares, beside its raw count and area.
CREATE FUNCTION breakdown(of_line text, seen tally[]) RETURNS TABLE (
    material text, share float8, low float8, high float8, raw float8,
    amount float8, objects bigint, area_m2 float8, mass_assumed boolean
) LANGUAGE sql STABLE AS $$
    SELECT
        material, share, low, high, raw, amount,
        coalesce(objects, 0), coalesce(area_mm2, 0) / 1e6, coalesce(assumed_g > 0, false)
    FROM (SELECT material, sum(amount) AS amount FROM corrected(of_line, seen) GROUP BY 1) AS found
    LEFT JOIN (
        SELECT material, sum(objects) AS objects, sum(area_mm2) AS area_mm2, sum(assumed_mass_g) AS assumed_g
        FROM unnest(seen) GROUP BY 1
    ) AS answered USING (material)
    CROSS JOIN share_of(of_line, seen, ARRAY[material])
    WHERE amount > 0 OR objects > 0
    ORDER BY share DESC, material
$$;

CREATE VIEW line_states AS
SELECT line, heard_at, CASE
    WHEN heard_at IS NULL THEN 'no data'
    WHEN heard_at < now() - make_interval(secs => (alerts->>'silent_s')::float8) THEN 'silent'
    WHEN heard_at < now() - interval '30 seconds' THEN 'idle'
    WHEN stopped_s > measured_s + unmeasured_s THEN 'stopped'
    WHEN unmeasured_s > measured_s THEN 'not measured'
    ELSE 'running'
END AS state
FROM plant, lines
LEFT JOIN LATERAL (
    SELECT stored_at AS heard_at, bucket FROM arrivals WHERE line = lines.line
    ORDER BY stored_at DESC LIMIT 1
) AS heard ON true
LEFT JOIN LATERAL (
    SELECT measured_s, stopped_s, unmeasured_s FROM belt_time
    WHERE (line, bucket) = (lines.line, heard.bucket) LIMIT 1
) AS belt ON true
WHERE NOT retired;

-- Each line as it was last seen before `until`: over the alerts' window, or from `since` if later.
CREATE FUNCTION lately(since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity')
RETURNS TABLE (line text, seen_from timestamptz, seen_to timestamptz, seen tally[], objects float8)
LANGUAGE sql STABLE ROWS 10 AS $$
    SELECT line, seen_from, seen_to, seen, (SELECT coalesce(sum(objects), 0) FROM unnest(seen))
    FROM plant, lines JOIN line_progress USING (line),
        LATERAL (
            SELECT max(ended_at) + interval '1 microsecond' AS seen_to FROM results
            WHERE line = lines.line AND ended_at BETWEEN since AND least(until, complete_through)
        ) AS newest,
        greatest(since, seen_to - make_interval(secs => (alerts->>'window_s')::float8)) AS seen_from,
        tallies(line, seen_from, seen_to) AS seen
    WHERE NOT retired
$$;

CREATE FUNCTION pct(share float8) RETURNS float8
LANGUAGE sql IMMUTABLE RETURN round(100 * share::numeric, 2);
