INSERT INTO gradings VALUES (
    %(grading)s, %(model)s, %(thresholds)s, %(grades)s, %(samples)s,
    %(edges)s, %(response)s, %(usual)s, %(usual_mean)s, %(usual_sd)s, %(scatter)s
)
ON CONFLICT DO NOTHING
