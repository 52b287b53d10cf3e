-- Melt flow rates, in g/10 min. Sums hold the rates as estimated, and queries undo the model's error.

ALTER TABLE objects
    ADD melt_flow real,
    ADD melt_flow_low real,  -- with the next, a 90% interval
    ADD melt_flow_high real,
    ADD grade text,  -- `unknown` outside the model's domain, and NULL for other materials
    ADD finish text;

-- A model with a set of thresholds. From `edges` on, rates are natural logarithms.
CREATE TABLE gradings (
    grading text PRIMARY KEY,
    model text NOT NULL,
    thresholds float8[] NOT NULL,
    grades text[] NOT NULL,
    samples integer NOT NULL,  -- that the model's error was measured on
    edges float8[] NOT NULL,  -- of the bins
    response float8[] NOT NULL,  -- [estimated bin][true bin]: where the estimates of a rate fall
    usual float8[] NOT NULL,  -- the training samples' share in each bin
    usual_mean float8 NOT NULL,
    usual_sd float8 NOT NULL,
    scatter float8 NOT NULL  -- of one estimate, once the pull to the mean is undone
);

CREATE TABLE melt_flows (
    line text NOT NULL,
    bucket timestamptz NOT NULL,
    grading text NOT NULL,
    bin smallint NOT NULL,  -- of the estimate, from 1; 0 holds the objects with no value
    mass_g float8 NOT NULL,
    squares_g2 float8 NOT NULL,  -- of the objects' masses
    off_centre_g float8 NOT NULL,  -- mass times the log rate's distance from the bin's centre
    PRIMARY KEY (line, bucket, grading, bin)
);
CALL partition_by_time('melt_flows', 'bucket', '7 days');

CREATE TABLE coarse_melt_flows (
    width_s integer, LIKE melt_flows, PRIMARY KEY (line, width_s, bucket, grading, bin)
);

-- Richardson-Lucy deconvolution, from the usual mix. Each round shares out every bin's estimated
-- mass among the true rates that could have given it. Many rounds would only amplify noise.
CREATE FUNCTION unblur(estimated float8[], response float8[], usual float8[], rounds integer)
RETURNS float8[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bins CONSTANT integer := cardinality(usual);
    guess float8[] := usual;
    better float8[];
    chances float8[];
    total float8;
    j integer;
BEGIN
    FOR round IN 1..rounds LOOP
        better := array_fill(0, ARRAY[bins]);
        j := 0;
        FOREACH chances SLICE 1 IN ARRAY response LOOP
            j := j + 1;
            CONTINUE WHEN estimated[j] = 0;
            total := 0;
            FOR k IN 1..bins LOOP total := total + chances[k] * guess[k]; END LOOP;
            total := estimated[j] / total;
            FOR k IN 1..bins LOOP better[k] := better[k] + total * chances[k] * guess[k]; END LOOP;
        END LOOP;
        guess := better;
    END LOOP;
    RETURN guess;
END $$;

-- The mass in each bin, as estimated, for each step and grading. The arguments are as for `tallies`.
CREATE FUNCTION melt_flow_tallies(of_line text, since timestamptz, until timestamptz, step_s integer)
RETURNS TABLE (
    at timestamptz, grading text, estimated float8[],
    mass_g float8, no_value_g float8, squares_g2 float8, off_centre_g float8
) LANGUAGE sql STABLE ROWS 100 AS $$
    WITH bins AS (
        SELECT
            coalesce(floor_to(bucket, step_s), since) AS at, grading, bin,
            sum(mass_g) AS mass_g, sum(squares_g2) AS squares_g2, sum(off_centre_g) AS off_centre_g
        FROM tiles(since, until, step_s) AS tile, LATERAL (
            SELECT * FROM (SELECT 5 AS width_s, * FROM melt_flows UNION ALL TABLE coarse_melt_flows) AS s
            WHERE (line, width_s) = (of_line, tile.width_s)
                AND bucket >= during_from AND bucket < during_to
            OFFSET 0
        ) AS sums
        GROUP BY 1, grading, bin
    ), steps AS (
        SELECT
            at, grading, array_agg(bin) AS bins, array_agg(mass_g) AS masses,
            coalesce(sum(mass_g) FILTER (WHERE bin > 0), 0) AS mass_g,
            coalesce(sum(mass_g) FILTER (WHERE bin = 0), 0) AS no_value_g,
            sum(squares_g2) FILTER (WHERE bin > 0) AS squares_g2, sum(off_centre_g) AS off_centre_g
        FROM bins GROUP BY at, grading
    )
    SELECT
        at, grading,
        ARRAY(
            SELECT coalesce(masses[array_position(bins, bin::smallint)], 0)
            FROM generate_subscripts(usual, 1) AS bin ORDER BY bin
        ),
        mass_g, no_value_g, squares_g2, off_centre_g
    FROM steps JOIN gradings USING (grading)
$$;

-- A row for each bin, with its limits as log rates, and its mass as estimated and as corrected.
CREATE FUNCTION melt_flow_bins(of_line text, since timestamptz, until timestamptz, step_s integer)
RETURNS TABLE (at timestamptz, low float8, high float8, estimated_g float8, mass_g float8)
LANGUAGE sql STABLE AS $$
    SELECT at, edges[bin], edges[bin + 1], estimated[bin], true_g
    FROM melt_flow_tallies(of_line, since, until, step_s) JOIN gradings USING (grading),
        unnest(unblur(estimated, response, usual, 8)) WITH ORDINALITY AS bins (true_g, bin)
    WHERE mass_g > 0
$$;

CREATE FUNCTION share_within(low float8, high float8, range_low float8, range_high float8)
RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN greatest(least(high, range_high) - greatest(low, range_low), 0) / (high - low);

-- The thresholds that were last in use in a range.
CREATE FUNCTION last_grading(of_line text, since timestamptz, until timestamptz) RETURNS gradings
LANGUAGE sql STABLE AS $$
    SELECT gradings.* FROM gradings WHERE grading = (
        SELECT grading FROM melt_flows
        WHERE line = of_line AND bucket >= floor_to(since, 5) AND bucket < until
        ORDER BY bucket DESC LIMIT 1
    )
$$;

-- In all that follows, shares are of the mass that has a value.

-- On one ladder for every model: two rungs for each doubling of the rate.
CREATE FUNCTION melt_flow_distribution(
    of_line text, since timestamptz, until timestamptz, step_s integer DEFAULT NULL
) RETURNS TABLE (
    at timestamptz, low float8, high float8, mass_g float8, share float8, estimated_share float8
) LANGUAGE sql STABLE SET jit = off AS $$
    SELECT
        at, 2 ^ (rung / 2.0), 2 ^ ((rung + 1) / 2.0), sum(part * mass_g),
        sum(part * mass_g) / sum(sum(part * mass_g)) OVER step,
        sum(part * estimated_g) / sum(sum(part * mass_g)) OVER step
    FROM melt_flow_bins(of_line, since, until, step_s), ln(sqrt(2::float8)) AS width,
        generate_series(floor(low / width)::integer, ceil(high / width)::integer - 1) AS rung,
        share_within(low, high, rung * width, (rung + 1) * width) AS part
    GROUP BY at, rung WINDOW step AS (PARTITION BY at) ORDER BY at, rung
$$;

CREATE FUNCTION melt_flow_grades(
    of_line text, since timestamptz, until timestamptz, step_s integer DEFAULT NULL
) RETURNS TABLE (
    at timestamptz, place integer, grade text, mass_g float8, share float8, estimated_share float8
) LANGUAGE sql STABLE SET jit = off AS $$
    WITH grades AS MATERIALIZED (
        SELECT place, grades[place] AS grade,
            ln(thresholds[place - 1]) AS grade_low, ln(thresholds[place]) AS grade_high
        FROM last_grading(of_line, since, until), generate_subscripts(grades, 1) AS place
    ), bins AS MATERIALIZED (SELECT * FROM melt_flow_bins(of_line, since, until, step_s))
    SELECT
        at, place, grade, sum(part * mass_g),
        sum(part * mass_g) / sum(sum(part * mass_g)) OVER step,
        sum(part * estimated_g) / sum(sum(part * mass_g)) OVER step
    FROM bins, grades, share_within(low, high, grade_low, grade_high) AS part
    GROUP BY at, place, grade WINDOW step AS (PARTITION BY at) ORDER BY at, place
$$;

-- Rates mix by the mass-weighted mean of their logarithms. The 90% interval allows for the scatter
-- of the objects, for the few samples that the model's error was measured on, and for a tenth of
-- the distance from their mean, which a correction that stops early may leave.
CREATE FUNCTION melt_flow_blend(
    of_line text, since timestamptz, until timestamptz, step_s integer DEFAULT NULL
) RETURNS TABLE (
    at timestamptz, rate float8, low float8, high float8, mass_g float8, no_value_share float8
) LANGUAGE sql STABLE SET jit = off AS $$
    WITH parts AS MATERIALIZED (
        SELECT at, mass_g, no_value_g, squares_g2, samples, usual_mean, usual_sd, scatter, (
            SELECT (sum(true_g * (edges[bin] + edges[bin + 1]) / 2) + off_centre_g) / nullif(mass_g, 0)
            FROM unnest(unblur(estimated, response, usual, 8)) WITH ORDINALITY AS bins (true_g, bin)
        ) AS mean
        FROM melt_flow_tallies(of_line, since, until, step_s) JOIN gradings USING (grading)
    ), steps AS (
        SELECT
            at, sum(mass_g) AS mass_g, sum(no_value_g) AS no_value_g,
            sum(mass_g * mean) / nullif(sum(mass_g), 0) AS mean,
            1.7 * sqrt(sum(
                scatter ^ 2 * (squares_g2 + mass_g ^ 2 * (1 + (shift / usual_sd) ^ 2) / samples)
                + (0.1 * shift * mass_g / 1.7) ^ 2
            )) / nullif(sum(mass_g), 0) AS reach
        FROM parts, abs(mean - usual_mean) AS shift GROUP BY at
    )
    SELECT
        at, exp(mean), exp(mean - reach), exp(mean + reach), mass_g + no_value_g,
        no_value_g / nullif(mass_g + no_value_g, 0)
    FROM steps ORDER BY at
$$;

-- What a sorter would get by cutting at a threshold on the estimates: each side's yield, the true
-- rate of its blend, and the share of it that truly lies on that side.
CREATE FUNCTION melt_flow_cuts(of_line text, since timestamptz, until timestamptz)
RETURNS TABLE (threshold float8, side text, yield float8, rate float8, on_grade_share float8)
LANGUAGE sql STABLE SET jit = off AS $$
    WITH guesses AS MATERIALIZED (
        SELECT grading, edges, response, estimated, off_centre_g / mass_g AS off_centre,
            unblur(estimated, response, usual, 7) AS guess
        FROM melt_flow_tallies(of_line, since, until, NULL) JOIN gradings USING (grading)
        WHERE mass_g > 0
    ), joint AS MATERIALIZED (  -- the eighth round, kept apart by estimated bin
        SELECT
            edges[j] AS estimated_low, edges[j + 1] AS estimated_high,
            edges[k] AS low, edges[k + 1] AS high, off_centre,
            estimated[j] * response[j][k] * guess[k]
                / sum(response[j][k] * guess[k]) OVER (PARTITION BY grading, j) AS mass_g
        FROM guesses, generate_subscripts(guess, 1) AS j, generate_subscripts(guess, 1) AS k
    ), sides AS MATERIALIZED (
        SELECT threshold, side.*
        FROM last_grading(of_line, since, until), unnest(thresholds) AS threshold, LATERAL (
            VALUES ('below', NULL, ln(threshold)), ('above', ln(threshold), NULL)
        ) AS side (side, side_low, side_high)
    ), taken AS (
        SELECT threshold, side, (low + high) / 2 + off_centre AS log_rate,
            mass_g * share_within(estimated_low, estimated_high, side_low, side_high) AS mass_g,
            share_within(low, high, side_low, side_high) AS on_grade
        FROM joint, sides
    )
    SELECT
        threshold, side, sum(mass_g) / sum(sum(mass_g)) OVER (PARTITION BY threshold),
        exp(sum(mass_g * log_rate) / nullif(sum(mass_g), 0)),
        sum(mass_g * on_grade) / nullif(sum(mass_g), 0)
    FROM taken GROUP BY threshold, side ORDER BY threshold, side DESC
$$;
