"""Every Prometheus metric. A name that ends in `_total` is a counter, and the others are gauges."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    help: str
    label: str | None = None


# Of the plant, served by the page.
SERVICE_UP = Metric("beltline_service_up", "1 if the service answered this scrape.", "service")
LAG = Metric("beltline_lag_messages", "Messages that wait in a topic.", "topic")
LAST_DATA = Metric("beltline_last_data_timestamp_seconds", "When the newest data ended.", "line")
GAPS = Metric("beltline_gaps", "Stretches of a run that are missing.", "line")
MISSING_ROWS = Metric("beltline_missing_rows", "Camera rows in those gaps.", "line")
RUNS_CUT_OFF = Metric("beltline_runs_cut_off", "Runs whose end never came.", "line")
OBJECTS = Metric("beltline_objects_total", "Objects counted.", "line")
DEAD_LETTERS = Metric("beltline_dead_letters_total", "Messages and files that were refused.")
PLAN_AGE = Metric("beltline_plan_age_seconds", "Time since the plan in force was made.")
PLAN_STALE = Metric("beltline_plan_stale", "1 if the planner has failed or is not running.")

# Of one process, served on its `--monitor` port.
ROLE_HEALTHY = Metric("beltline_role_healthy", "1 if the role has started and not stalled.", "role")
