"""The plant's state in Prometheus' text format. It is read afresh for each scrape."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import psycopg
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.core import Metric as Family
from prometheus_client.registry import Collector

from beltline.bus.progress import lag
from beltline.bus.topics import Bus
from beltline.errors import BeltlineError
from beltline.schemas import metrics
from beltline.schemas.metrics import Metric
from beltline.schemas.plant import Plant
from beltline.store.database import connect, sql

log = logging.getLogger(__name__)

PATIENCE_S = 3  # a scrape has 10 s

Samples = dict[Metric, dict[str, float]]  # by the label's value


def plant_metrics(plant: Plant) -> bytes:
    return generate_latest(PlantCollector(plant))


@dataclass(frozen=True)
class PlantCollector(Collector):
    plant: Plant

    def collect(self) -> Iterator[Family]:
        samples: Samples = {metrics.SERVICE_UP: {}}
        for service, read in {"database": self._database, "kafka": self._kafka}.items():
            try:
                samples |= read()
                samples[metrics.SERVICE_UP][service] = 1
            except (BeltlineError, psycopg.Error) as error:
                log.warning("No metrics from %s: %s", service, error)
                samples[metrics.SERVICE_UP][service] = 0
        for metric, values in samples.items():
            kind = CounterMetricFamily if metric.name.endswith("_total") else GaugeMetricFamily
            family = kind(metric.name, metric.help, labels=[metric.label] if metric.label else [])
            for label, value in values.items():
                family.add_metric([label], value)
            yield family

    def _kafka(self) -> Samples:
        return {metrics.LAG: dict(lag(Bus.of(self.plant.services), PATIENCE_S))}

    def _database(self) -> Samples:
        with connect(self.plant.services.database) as connection:
            status = connection.execute(sql("line_status")).fetchall()
            totals = connection.execute(sql("line_objects")).fetchall()
            (letters,) = connection.execute("SELECT count(*) FROM dead_letters")
            plans = connection.execute("SELECT now() - made_at AS age, stale FROM latest_plan")
            plan = plans.fetchone()
        lines = {row["line"]: row for row in status if row["line"] in self.plant.lines}
        return {
            metrics.LAST_DATA: {
                name: row["last_data"].timestamp() if row["last_data"] else 0
                for name, row in lines.items()
            },
            metrics.GAPS: {name: row["gaps"] for name, row in lines.items()},
            metrics.MISSING_ROWS: {name: row["missing_rows"] for name, row in lines.items()},
            metrics.RUNS_CUT_OFF: {name: row["runs_cut_off"] for name, row in lines.items()},
            metrics.OBJECTS: {row["line"]: row["objects"] for row in totals},
            metrics.DEAD_LETTERS: {"": letters["count"]},
            metrics.PLAN_AGE: {"": plan["age"].total_seconds()} if plan else {},
            metrics.PLAN_STALE: {"": plan["stale"]} if plan else {},
        }
