SELECT kind AS "Kind", unnest(notes.words) AS "Note"
FROM latest_plan, LATERAL (
    VALUES
        ('Out of date', array_remove(ARRAY[stale_reason], NULL)),
        ('Conflict', conflict), ('Repair', repairs), ('Binding', binding), ('Note', latest_plan.notes)
) AS notes (kind, words)
