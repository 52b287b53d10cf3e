"""The SQL as Grafana would send it: from the generated JSON, as the read-only account."""

import re
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.dashboards.answers import View, panel_rows
from beltline.dashboards.catalogue import DASHBOARDS, PANELS, query
from beltline.dashboards.grafana import dashboard_json, rule_group_json
from beltline.store.database import connect
from tests.dashboards.conftest import LINE, PROBE, SECONDS, at

COLUMNS = dict.fromkeys(["lines", "stack"], ("time", "metric", "value"))
COLUMNS |= dict.fromkeys(["columns", "rows"], ("label", "metric", "value"))
RANGE = at(-60), at(SECONDS + 60)


def expand(statement, line):
    """The browser fills in variables, and then the data source expands its macros."""
    statement = statement.replace("${line:sqlstring}", "'" + line.replace("'", "''") + "'")
    times = dict(zip(["timeFrom", "timeTo"], RANGE, strict=True))
    return re.sub(
        r"\$__(\w+)\(\)", lambda macro: f"'{times[macro[1]]:%Y-%m-%dT%H:%M:%SZ}'", statement
    )


@contextmanager
def reader(plant):
    with connect(plant.services.database) as connection:
        connection.execute(query("reader"))
        connection.execute("SET ROLE beltline_reader")
        yield connection


def answers(plant, line):
    """Every panel's and rule's rows, by name."""
    found = {}
    with reader(plant) as connection:
        for dashboard in DASHBOARDS:
            board = dashboard_json(dashboard, plant)
            for variable in board["templating"].get("list", []):
                assert {row["line"] for row in connection.execute(variable["query"])} == {
                    LINE,
                    PROBE,
                }
            for panel, drawn in zip(dashboard.panels, board["panels"], strict=True):
                cursor = connection.execute(expand(drawn["targets"][0]["rawSql"], line))
                names = tuple(column.name for column in cursor.description)
                assert names == COLUMNS.get(panel.kind, names)
                found[panel.name] = cursor.fetchall()
        for rule in rule_group_json(plant.alerts)["rules"]:
            found[rule["uid"]] = connection.execute(rule["data"][0]["model"]["rawSql"]).fetchall()
    return found


def by(rows, key, value):
    return {row[key]: row[value] for row in rows}


def test_every_query_runs_on_an_empty_database_and_claims_nothing(simulated, any_database):
    plant = simulated.plant(any_database)
    for line in (LINE, ""):
        found = answers(plant, line)
        assert {name for name in PANELS if found[name]} == {"lines_now", "sensors"}
        assert {(row["Status"], row["Purity, %"]) for row in found["lines_now"]} == {
            ("no data", None)
        }
        assert not any(row["value"] for name in found.keys() - PANELS for row in found[name])


def test_the_page_gets_the_same_rows_as_grafana_and_every_panel_has_some(filled):
    found = answers(filled, LINE)
    with connect(filled.services.database) as connection:
        for name, panel in PANELS.items():
            assert panel_rows(connection, panel, View(*RANGE, LINE)) == found[name] != [], name


@pytest.mark.parametrize("line", [LINE, PROBE])
def test_the_panels_give_the_simulators_truth(simulated, filled, line):
    found, truth = answers(filled, line), simulated.truth[line]
    (summary,), amounts = found["line_summary"], truth.mass_g or truth.objects
    shares = {name: 100 * amount / sum(amounts.values()) for name, amount in amounts.items()}
    assert summary["Objects"] == pytest.approx(truth.objects.total(), rel=0.03)
    assert summary["Purity, %"] == pytest.approx(shares[filled.line(line).target], abs=2)
    drawn = [row for row in found["composition_by_line"] if row["label"] == line]
    for measured in (by(found["materials"], "Material", "Share, %"), by(drawn, "metric", "value")):
        assert {name: measured.get(name, 0) for name in shares} == pytest.approx(shares, abs=2)
    totals = Counter()
    for row in found["composition"]:
        totals[row["time"]] += row["value"]
    assert list(totals.values()) == pytest.approx([100] * (SECONDS // 5), abs=0.05)
    if line == LINE:
        mass_kg = sum(truth.mass_g.values()) / 1000
        assert summary["Mass, kg"] == pytest.approx(mass_kg, rel=0.05)
        assert np.mean([row["value"] for row in found["throughput"]]) == pytest.approx(
            mass_kg * 3600 / SECONDS, rel=0.05
        )
        assert sum(row["value"] for row in found["sizes"]) == summary["Objects"]
        assert found["blend"][0]["Rate, g/10 min"] == pytest.approx(
            np.exp(np.log(simulated.melt_flows).mean()), rel=0.1
        )
        assert by(found["sensors"], "Line", "Measured, %")[LINE] == 100
    else:
        assert {row["value"] for row in found["throughput"]} == {60}


def test_the_upset_shows_raises_one_alert_fails_one_bale_and_clears(filled):
    found = answers(filled, LINE)
    purity = by([row for row in found["purity_by_line"] if row["metric"] == LINE], "time", "value")
    assert (
        np.mean([purity[at(s)] for s in range(45, 70, 5)])
        < 85
        < 94
        < np.mean([purity[at(s)] for s in range(0, 40, 5)])
    )
    assert [(row["Where"], row["State"], row["What"][:6]) for row in found["alerts"]] == [
        (LINE, "cleared", "Purity")
    ]
    assert by(found["lots"], "Lot", "Verdict") == {
        "before": "pass",
        "upset": "fail",
        "after": "pass",
    }
    assert by(found["suppliers"], "Supplier", "Failed") == {"Acme": 1}
    assert by(found["lines_now"], "Line", "Status")[LINE] == "in specification"
    assert by(found["beltline-purity"], "subject", "value") == {LINE: 0, PROBE: 0}


def test_the_furnace_panels_add_up_to_the_plan(filled):
    found = answers(filled, LINE)
    (plan,), heats = found["plan"], found["heats"]
    assert plan["Heats"] == len(heats) == 4
    assert plan["Energy, MWh"] == pytest.approx(
        sum(heat["Energy, MWh"] for heat in heats), rel=1e-3
    )
    assert sum(row["value"] for row in found["charges"]) == pytest.approx(
        sum(heat["Scrap, t"] for heat in heats)
    )
    assert "over" not in {row["Status"] for row in found["elements"]}


def test_the_reader_cannot_write(filled):
    with reader(filled) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute("DELETE FROM lots")


def test_any_range_is_tiled_exactly_by_buckets_that_fit_its_steps(filled):
    @given(st.integers(0, 10**6), st.integers(1, 10**7), st.booleans())
    def check(first, seconds, stepped):
        since, until = at(first), at(first + seconds)
        (row,) = connection.execute("SELECT step_for(%s, %s)", [since, until])
        step_s = row["step_for"] if stepped else None
        statement = "SELECT * FROM tiles(%s, %s, %s) ORDER BY during_from"
        edge = since - timedelta(seconds=first % 5)
        for tile in connection.execute(statement, [since, until, step_s]):
            assert tile["during_from"] == edge
            edge = tile["during_to"]
            spans = tile["during_from"].timestamp(), edge.timestamp(), step_s or 0
            assert not any(span % tile["width_s"] for span in spans)
        assert timedelta(0) <= edge - until < timedelta(seconds=5)
        assert seconds / row["step_for"] <= 120

    with connect(filled.services.database) as connection:
        check()
