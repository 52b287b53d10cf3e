"""Every dashboard and its panels, for Grafana and for the built-in page alike.

A panel's query is `sql/NAME.sql`. It may use Grafana's `$__timeFrom()`, `$__timeTo()` and
`${line:sqlstring}`. Its kind says which columns it gives:

    lines, stack     time, metric, value
    columns, rows    label, metric, value: bars, upright or lying, stacked by metric
    table, cards     any; a name such as "Mass, kg" carries its unit
    stats            as a table, with one row
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from beltline.schemas.plant import Plant

Kind = Literal["lines", "stack", "columns", "rows", "table", "cards", "stats"]
SINCE, UNTIL, LINE = "$__timeFrom()", "$__timeTo()", "${line:sqlstring}"

# The words that are coloured wherever they fill a cell.
WORDS = {
    "good": ("pass", "in specification", "running", "cleared", "optimal", "feasible", "within"),
    "warning": ("too close to call", "near the limit", "not measured", "stopped", "at the limit"),
    "bad": ("fail", "out of specification", "silent", "open", "infeasible", "stale", "over"),
    "quiet": ("waiting", "on the belt", "no specification", "no data", "idle"),
}


@cache
def query(name: str) -> str:
    return files(__package__).joinpath("sql", f"{name}.sql").read_text("utf-8")


@dataclass(frozen=True)
class Panel:
    name: str
    title: str
    kind: Kind
    width: int = 6  # of 12
    unit: str = ""
    note: str = ""
    empty: str = "Nothing was measured in this range."
    graded: bool = False  # its metrics are grades, from the lowest

    @property
    def query(self) -> str:
        return query(self.name)


@dataclass(frozen=True)
class Dashboard:
    name: str
    title: str
    panels: tuple[Panel, ...]

    def uses(self, macro: str) -> bool:
        return any(macro in panel.query for panel in self.panels)

    def lines(self, plant: Plant) -> list[str]:
        """Those that it has something to say about."""
        graded = [name for name, line in plant.lines.items() if line.melt_flow]
        return graded if self.name == "melt-flow" and graded else list(plant.lines)


CORRECTED = "Corrected for the model's confusions. By mass, or by count on a Raman line."
NO_LOTS = "No lots in this range. Mark them with `beltline lot`."
NO_PLAN = "No plan yet. Plans need a [planner] table in the plant file."
NO_WEEK = "There is no plan yet, or it has none of these."
ESTIMATE = "A camera's estimate in g/10 min, not an ISO 1133 test. Shares are by mass."
NO_MELT_FLOW = "No melt flow was estimated on this line in this range."

# fmt: off
PLAN = Panel("plan", "Latest plan", "stats", 12, empty=NO_PLAN)
DASHBOARDS = (
    Dashboard("overview", "Plant overview", (
        Panel("lines_now", "Lines", "cards", 12, note="The last minutes of data in the range."),
        Panel("purity_by_line", "Purity", "lines", unit="%", note=CORRECTED),
        Panel("composition_by_line", "Composition", "rows", unit="%", note=CORRECTED),
        Panel("alerts", "Alerts", "table", empty="No alert is open, and none was in this range."),
        Panel("latest_lots", "Latest lots", "table", empty=NO_LOTS),
        PLAN,
    )),
    Dashboard("line", "Line", (
        Panel("line_summary", "In this range", "stats", 12),
        Panel("purity", "Purity", "lines", unit="%", note=CORRECTED),
        Panel("contaminants", "Contaminants", "stack", unit="%", note=CORRECTED,
              empty="No contaminant was seen in this range."),
        Panel("composition", "Composition", "stack", unit="%", note=CORRECTED),
        Panel("materials", "Materials", "table", note="Raw, count and area are uncorrected."),
        Panel("throughput", "Throughput", "lines", 4),
        Panel("unknown", "Unknown", "lines", 4, unit="%",
              note="Foreign: more than validation explains."),
        Panel("sizes", "Object sizes", "columns", 4, unit="objects",
              note="Diameter in mm, of the last 10,000.",
              empty="No object with a size was seen in this range."),
        Panel("lots", "Lots", "table", 12, empty=NO_LOTS),
        Panel("suppliers", "Suppliers", "table", 12,
              empty="No judged lot in this range names a supplier."),
    )),
    Dashboard("melt-flow", "Melt flow", (
        Panel("blend", "Blend", "stats", 12, note=ESTIMATE, empty=NO_MELT_FLOW),
        Panel("rates", "Distribution", "columns", unit="%", note="By rate, in g/10 min.",
              empty=NO_MELT_FLOW),
        Panel("grades_over_time", "Distribution over time", "stack", unit="%",
              note="By grade, in g/10 min.", empty=NO_MELT_FLOW, graded=True),
        Panel("blend_over_time", "The blend's rate", "lines", unit="g/10 min",
              note="With its 90% interval.", empty=NO_MELT_FLOW),
        Panel("grades", "Grades", "table", empty=NO_MELT_FLOW),
        Panel("cuts", "What a cut would give", "table", 12,
              note="If the line were sorted on the estimates.", empty=NO_MELT_FLOW),
    )),
    Dashboard("furnace", "Furnace", (
        PLAN,
        Panel("charges", "Charges", "columns", 12, unit="t", note="The next 24 heats.",
              empty=NO_PLAN),
        Panel("heats", "Heats", "table", 12, empty=NO_PLAN),
        Panel("elements", "Elements against limits", "table",
              note="Each grade's worst heat.", empty=NO_WEEK),
        Panel("stock", "Stock", "columns", unit="t", note="At the end of each day.", empty=NO_WEEK),
        Panel("piles", "Pile quality", "table", 12,
              note="Dirt is blank where the declared values stand.", empty=NO_WEEK),
        Panel("plan_notes", "About the plan", "table", 12, empty="Nothing to note."),
    )),
    Dashboard("health", "Health", (
        Panel("sensors", "Sensors", "table", 12, note="Belt time is over the range."),
        Panel("lag", "Lag", "lines", unit="messages", note="Waiting in Kafka.",
              empty="The alerts role has sampled no lag in this range."),
        Panel("latency", "Latency", "lines", unit="s", note="From sensor to database."),
        Panel("gaps", "Gaps", "table", empty="Nothing is missing in this range."),
        Panel("dead_letters", "Dead letters", "table", empty="None in this range."),
        Panel("models", "Models", "table", 12),
    )),
)
# fmt: on

PANELS = {panel.name: panel for dashboard in DASHBOARDS for panel in dashboard.panels}
