WITH new AS (
    INSERT INTO results (line, run, sequence, first_row, end_row, started_at, ended_at, model)
    SELECT * FROM unnest(
        %(line)s::text[], %(run)s::text[], %(sequence)s::bigint[],
        %(first_row)s::bigint[], %(end_row)s::bigint[],
        %(started_at)s::timestamptz[], %(ended_at)s::timestamptz[], %(model)s::text[]
    )
    ON CONFLICT DO NOTHING
    RETURNING line, run, sequence
), counted AS (
    INSERT INTO runs (line, run, counted, last_sequence)
    SELECT line, run, range_agg(int8range(sequence, sequence + 1)), max(sequence) FILTER (WHERE last)
    FROM new
    JOIN unnest(%(line)s::text[], %(run)s::text[], %(sequence)s::bigint[], %(last)s::boolean[])
        AS batch (line, run, sequence, last) USING (line, run, sequence)
    GROUP BY line, run
    ORDER BY line, run
    ON CONFLICT (line, run) DO UPDATE SET
        counted = runs.counted + excluded.counted,
        last_sequence = coalesce(runs.last_sequence, excluded.last_sequence)
)
SELECT line, run, sequence FROM new
