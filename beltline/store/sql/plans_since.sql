SELECT count(*) FROM plans WHERE made_at >= %s
