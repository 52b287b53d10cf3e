-- A stretch of one line's time. Lots of one kind do not overlap on a line.
CREATE TABLE lots (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    line text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('delivery', 'bale')),
    name text NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz CHECK (ended_at > started_at),  -- NULL while it is on the belt
    supplier text,
    pile text,
    weighed_kg double precision CHECK (weighed_kg > 0 AND weighed_kg < 'infinity'),
    UNIQUE (line, kind, name)
);
CREATE INDEX ON lots (line, kind, started_at);

-- Totals cover every heat on the schedule, started or not.
CREATE TABLE plans (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    made_at timestamptz NOT NULL,
    data_through timestamptz,  -- the scrap line's
    model text NOT NULL CHECK (model IN ('week', 'fixed recipe')),
    status text NOT NULL CHECK (status IN ('optimal', 'feasible', 'infeasible')),
    heats integer,
    cost double precision,
    energy_kwh double precision,
    co2_t double precision,
    liquid_t double precision,
    gap double precision,
    bad_heat_chance double precision,  -- the mean over open heats
    binding text[] NOT NULL,
    conflict text[] NOT NULL,
    repairs text[] NOT NULL,
    notes text[] NOT NULL,
    beltline_version text NOT NULL,
    document json NOT NULL  -- inputs and result; json keeps the order of keys, jsonb would not
);
CREATE INDEX ON plans (made_at);

-- A fixed recipe has one row for each steel, which stands for `repeats` heats.
CREATE TABLE plan_heats (
    plan bigint REFERENCES plans ON DELETE CASCADE,
    heat text,
    start timestamptz,
    grade text NOT NULL,
    state text NOT NULL CHECK (state IN ('planned', 'frozen', 'charged')),
    repeats integer NOT NULL DEFAULT 1,
    scrap_t double precision NOT NULL,
    liquid_t double precision,
    volume_m3 double precision,
    lime_t double precision,
    coal_t double precision,
    cost double precision,
    energy_kwh double precision NOT NULL,
    co2_t double precision,
    bad_heat_chance double precision,
    PRIMARY KEY (plan, heat)
);

CREATE TABLE plan_charges (
    plan bigint REFERENCES plans ON DELETE CASCADE,
    heat text,
    pile text,
    grabs double precision,  -- whole, unless a reported weight says otherwise
    mass_t double precision NOT NULL,
    PRIMARY KEY (plan, heat, pile)
);

CREATE TABLE plan_elements (
    plan bigint REFERENCES plans ON DELETE CASCADE,
    heat text,
    element text,
    expected_pct double precision NOT NULL,
    with_margin_pct double precision NOT NULL,
    limit_pct double precision NOT NULL,
    PRIMARY KEY (plan, heat, element)
);

-- On the first day, `arrived_t` is the stock when the plan was made.
CREATE TABLE plan_stock (
    plan bigint REFERENCES plans ON DELETE CASCADE,
    pile text,
    day date,
    arrived_t double precision NOT NULL,
    used_t double precision NOT NULL,
    left_t double precision NOT NULL,
    PRIMARY KEY (plan, pile, day)
);

-- Piles as the plan took them. Dirt is NULL where the declared values stand.
CREATE TABLE plan_piles (
    plan bigint REFERENCES plans ON DELETE CASCADE,
    pile text,
    scrap_class text NOT NULL,
    source text NOT NULL,
    seen_kg double precision NOT NULL,
    stone_pct double precision,
    oxide_pct double precision,
    organic_pct double precision,
    non_ferrous_pct double precision,
    loose_copper_pct double precision,
    copper_pct double precision,
    metal_yield double precision,
    lime_t_per_t double precision,
    energy_kwh_per_t double precision,
    worth_per_t double precision,
    PRIMARY KEY (plan, pile)
);

-- The planner's last run.
CREATE TABLE planner (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    ran_at timestamptz NOT NULL,
    every_s double precision NOT NULL,
    failure text
);

-- The plan in force: the last good one, or while there has been none, the last infeasible one.
CREATE VIEW latest_plan AS
SELECT
    id, made_at, ran_at AS checked_at, data_through, model, status, heats, cost, energy_kwh, co2_t,
    liquid_t, gap, bad_heat_chance, binding, conflict, repairs, notes,
    stale_reason IS NOT NULL AS stale, stale_reason
FROM plans, planner, LATERAL coalesce(failure, CASE
    WHEN now() > ran_at + (2 * every_s + 120) * interval '1 second' THEN 'The planner is not running.'
END) AS stale_reason
WHERE id = coalesce(
    (SELECT max(id) FROM plans WHERE status <> 'infeasible'), (SELECT max(id) FROM plans)
);
