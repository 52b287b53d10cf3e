"""The catalogue and the alerts as Grafana's JSON."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from grafana_foundation_sdk.builders import alerting, barchart, common, stat, table, timeseries
from grafana_foundation_sdk.builders import dashboard as boards
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.alerting import RelativeTimeRange

from beltline.dashboards.catalogue import LINE, WORDS, Dashboard, Panel
from beltline.dashboards.palette import TONES, palette, shades
from beltline.errors import InputError
from beltline.formats.colours import USUAL
from beltline.quality.alerts import KINDS, Kind
from beltline.quality.models import model_header
from beltline.schemas.melt_flow import USUAL_THRESHOLDS, grade_names
from beltline.schemas.plant import Plant
from beltline.schemas.quality import Alerts

UID, FOLDER = "beltline", "Beltline"  # of the folder, the rule group and the data source
SOURCE = styles.DataSourceRef("grafana-postgresql-datasource", UID)
EVALUATE_EVERY_S = 10


@dataclass
class Query(Dataquery, Builder["Query"]):
    """The SDK has no builder for PostgreSQL."""

    fields: dict[str, Any]

    @classmethod
    def of(cls, statement: str, series: bool = False) -> Self:
        form = "time_series" if series else "table"
        raw = {"rawSql": statement, "rawQuery": True, "editorMode": "code", "format": form}
        return cls({"refId": "A", "datasource": SOURCE} | raw)

    def build(self) -> Self:
        return self

    def to_json(self) -> dict[str, Any]:
        return self.fields


def dashboard_json(dashboard: Dashboard, plant: Plant | None) -> dict[str, Any]:
    simulated = " (simulated data)" if plant and plant.simulated else ""
    tabs = boards.DashboardLink("Beltline").type(models.DashboardLinkType.DASHBOARDS).tags([UID])
    board = (
        boards.Dashboard(dashboard.title + simulated)
        .uid(f"{UID}-{dashboard.name}")
        .tags([UID])
        .timezone(plant.time_zone.key if plant else "browser")
        .time("now-1h", "now")
        .refresh("10s")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(tabs.keep_time(True).include_vars(True))
    )
    if dashboard.uses(LINE):
        graded_first = "EXISTS (SELECT FROM coarse_melt_flows WHERE line = lines.line) DESC, "
        order = graded_first * (dashboard.name == "melt-flow") + "lower(line)"
        board.with_variable(
            boards.QueryVariable("line")
            .label("Line")
            .datasource(SOURCE)
            .query(f"SELECT line FROM lines WHERE NOT retired ORDER BY {order}")
            .refresh(models.VariableRefresh.ON_DASHBOARD_LOAD)
        )
    for number, panel in enumerate(dashboard.panels, start=1):
        board.with_panel(_panel(panel, plant).id(number))
    return _plain(board)


def rule_group_json(settings: Alerts) -> dict[str, Any]:
    rules = [_rule(kind, settings) for kind in KINDS]
    return _plain(
        alerting.RuleGroup(UID).folder_uid(UID).interval(EVALUATE_EVERY_S).rules([*rules])
    )


def _panel(panel: Panel, plant: Plant | None) -> Any:
    drawn: Any
    match panel.kind:
        case "lines" | "stack":
            drawn = _coloured(_series(panel), panel, plant)
        case "columns" | "rows":
            drawn = _coloured(_bars(panel), panel, plant)
        case "table" | "cards":
            text = table.Panel().cell_options(styles.TableColorTextCellOptions())
            drawn = _toned(text).height(8)
        case "stats":
            every_field = common.ReduceDataOptions().calcs(["lastNotNull"]).fields("/.*/")
            figures = (
                stat.Panel().reduce_options(every_field).graph_mode(styles.BigValueGraphMode.NONE)
            )
            drawn = _toned(figures).height(4)
    return (
        drawn.title(panel.title)
        .description(panel.note)
        .span(2 * panel.width)
        .datasource(SOURCE)
        .with_target(Query.of(panel.query, series=panel.kind in ("lines", "stack")))
    )


def _series(panel: Panel) -> timeseries.Panel:
    series = timeseries.Panel().line_width(2)
    if panel.kind == "stack":
        series.draw_style(styles.GraphDrawStyle.BARS).fill_opacity(100).line_width(0)
        series.bar_alignment(styles.BarAlignment.AFTER)
        series.stacking(common.StackingConfig().mode(styles.StackingMode.NORMAL))
    return series


def _bars(panel: Panel) -> barchart.Panel:
    fields = {"rowField": "label", "columnField": "metric", "valueField": "value"}
    wide = models.DataTransformerConfig("groupingToMatrix", options=fields | {"emptyValue": "null"})
    lying = panel.kind == "rows"
    return (
        barchart.Panel()
        .with_transformation(wide)
        .stacking(styles.StackingMode.NORMAL)
        .orientation(styles.VizOrientation.HORIZONTAL if lying else styles.VizOrientation.VERTICAL)
    )


def _coloured(chart: Any, panel: Panel, plant: Plant | None) -> Any:
    for name, colour in (_grades(plant) if panel.graded else _materials(plant)).items():
        fixed = {"mode": "fixed", "fixedColor": colour}
        # `byName` would do, but its option is a string, which the published schema refuses.
        matcher = models.MatcherConfig("byNames", options={"mode": "include", "names": [name]})
        chart.with_override(matcher, [models.DynamicConfigValue("color", fixed)])
    legend = common.VizLegendOptions().show_legend(True).display_mode(styles.LegendDisplayMode.LIST)
    return (
        chart.legend(legend.placement(styles.LegendPlacement.BOTTOM))
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI))
        .unit({"%": "percent", "s": "s", "": "none"}.get(panel.unit, f"suffix: {panel.unit}"))
        .height(9)
    )


def _toned(text: Any) -> Any:
    results = {
        word: models.ValueMappingResult(color=TONES[tone])
        for tone, words in WORDS.items()
        for word in words
    }
    ink = boards.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color("text")
    return text.mappings([models.ValueMap(options=results)]).color_scheme(ink)


def _materials(plant: Plant | None) -> dict[str, str]:
    """The page's colours. Without the plant's models, those that the usual materials mostly get."""
    classes = set()
    for line in plant.lines.values() if plant else ():
        with suppress(InputError):
            classes |= set(model_header(line)["classes"])
    if not classes:
        return {name: colour for family in USUAL for name, colour in palette(family).items()}
    return palette(classes, plant.lines if plant else ())


def _grades(plant: Plant | None) -> dict[str, str]:
    lines = plant.lines.values() if plant else ()
    ladders = [line.melt_flow.thresholds for line in lines if line.melt_flow] or [USUAL_THRESHOLDS]
    return {name: shade for each in ladders for name, shade in shades(grade_names(each)).items()}


def _rule(kind: Kind, settings: Alerts) -> alerting.Rule:
    """Where a condition gives no answer, the rule goes by the stored alert."""
    statement = (
        "SELECT subject, coalesce(breached, EXISTS (SELECT FROM alerts WHERE cleared_at IS NULL "
        f"AND kind = '{kind.name}' AND subject = found.subject))::int AS value\n"
        f"FROM (\n{kind.query.decode()}) AS found"
    )
    over_zero = [{"evaluator": {"type": "gt", "params": [0]}}]
    threshold = Query(
        {"refId": "B", "type": "threshold", "expression": "A", "conditions": over_zero}
    )
    read = alerting.Query("A").datasource_uid(UID).model(Query.of(statement))
    return (
        alerting.Rule(kind.title)
        .uid(f"{UID}-{kind.name}")
        .org_id(1)
        .folder_uid(UID)
        .rule_group(UID)
        .with_query(read.relative_time_range(RelativeTimeRange(600, 0)))
        .with_query(alerting.Query("B").datasource_uid("__expr__").model(threshold))
        .condition("B")
        .for_val(f"{kind.raise_after_s(settings):.0f}s")
        .keep_firing_for(f"{settings.clear_after_s:.0f}s")
        .no_data_state("OK")
        .exec_err_state("Error")
        .annotations({"summary": kind.title + ": {{ $labels.subject }}"})
    )


def _plain(builder: Builder[Any]) -> dict[str, Any]:
    return dict(json.loads(JSONEncoder().encode(builder.build())))
