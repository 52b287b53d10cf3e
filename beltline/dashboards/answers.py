"""Runs the catalogue's queries for the built-in page."""

import threading
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from beltline.dashboards.catalogue import LINE, SINCE, UNTIL, Dashboard, Panel, query
from beltline.dashboards.palette import palette, shades
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, connect

LONGEST_QUERY_S = 20


@dataclass(frozen=True)
class View:
    since: datetime
    until: datetime
    line: str


def panel_rows(connection: Connection, panel: Panel, view: View) -> list[dict[str, Any]]:
    """Where Grafana writes values into the query, they are bound."""
    statement = panel.query.replace("%", "%%")
    for macro, name in {SINCE: "since", UNTIL: "until", LINE: "line"}.items():
        statement = statement.replace(macro, f"%({name})s")
    return connection.execute(statement.encode(), vars(view), prepare=False).fetchall()


class Answers:
    """Holds one read-only connection, which any thread may use."""

    def __init__(self, plant: Plant) -> None:
        self._plant, self._lock = plant, threading.Lock()
        self._connection: Connection | None = None

    def dashboard(self, dashboard: Dashboard, view: View) -> dict[str, Any]:
        connection = self._connected()
        lines = [view.line] if dashboard.uses(LINE) else list(self._plant.lines)
        (context,) = connection.execute(query("context").encode(), vars(view) | {"lines": lines})
        materials, panels = context.pop("materials"), {}
        for panel in dashboard.panels:
            rows = panel_rows(connection, panel, view)
            metrics = list(dict.fromkeys(row["metric"] for row in rows if "metric" in row))
            colours = (
                shades(metrics) if panel.graded else palette(materials, self._plant.lines, metrics)
            )
            panels[panel.name] = {"rows": rows, "colours": colours}
        return vars(view) | context | {"panels": panels, "colours": palette(materials)}

    def pictures(self, lines: list[str], after: datetime) -> list[dict[str, Any]]:
        return self._connected().execute(query("pictures").encode(), [lines, after]).fetchall()

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _connected(self) -> Connection:
        with self._lock:
            if self._connection is None or self._connection.closed:
                self._connection = connect(self._plant.services.database)
                self._connection.execute("SET default_transaction_read_only = on; SET jit = off")
                self._connection.execute(f"SET statement_timeout = '{LONGEST_QUERY_S}s'")
            return self._connection
