"""The page's login and its metrics."""

import socket
import ssl
from contextlib import contextmanager

import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families

from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.dashboards import metrics, page
from beltline.errors import InputError
from beltline.infra.service import free_ports
from beltline.schemas import metrics as names
from beltline.schemas.plant import Plant
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.store.results import store_results
from tests import belts
from tests.plants import in_thread
from tests.services.processes import eventually
from tests.services.web import get

LINE = {"target": "PP", "scanner": {"model": "m", "pixel_width_mm": 2, "belt_speed_m_s": 1.92}}
PATHS = ["/", "/static/page.js", "/api/plant", "/api/dashboards/overview", "/metrics", "/absent"]


def plant_with(page=None, **services):
    page = {"port": free_ports(1)[0]} | (page or {})
    return Plant(lines={"belt": LINE}, services=services, page=page)


@contextmanager
def serving(plant, context=None):
    with in_thread(page, plant) as role:
        eventually(lambda: role.done() or get(plant.page.port, "/", context=context)[0])
        yield plant.page.port


def samples(plant):
    families = text_string_to_metric_families(metrics.plant_metrics(plant).decode())
    found = [sample for family in families for sample in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in found}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example.com"])
def test_beyond_loopback_there_is_no_page_without_a_password(host, monkeypatch):
    monkeypatch.setenv("BELTLINE_PAGE_PASSWORD", "")
    with pytest.raises(InputError, match="BELTLINE_PAGE_PASSWORD"):
        page.application(plant_with({"host": host}))


def test_with_a_password_every_path_needs_it(database, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("BELTLINE_PAGE_PASSWORD", password := "Süd: 8 tonnes")
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    plant = plant_with({"certificate_file": tmp_path / "pem"}, database=database)
    with serving(plant, context) as port:
        for login in (None, "beltline:", "beltline:Süd", f"admin:{password}"):
            assert {get(port, path, login, context)[0] for path in PATHS} == {401}
        assert get(port, "/", context=context, Authorization="Basic é")[0] == 401
        assert get(port, "/api/plant", f"beltline:{password}", context)[0] == 200
    assert password not in caplog.text


def test_without_a_password_only_loopback_names_are_served(database, monkeypatch):
    monkeypatch.delenv("BELTLINE_PAGE_PASSWORD", raising=False)
    with serving(plant_with(database=database)) as port:
        hosts = {"localhost": 200, f"[::1]:{port}": 200, f"example.com:{port}": 403, "a:b": 403}
        assert {host: get(port, "/api/plant", Host=host)[0] for host in hosts} == hosts


def test_metrics_tell_what_is_stored_and_what_waits(kafka, database, monkeypatch):
    monkeypatch.setattr(metrics, "PATIENCE_S", 60)  # a new broker has yet to choose a coordinator
    plant = plant_with(kafka=kafka, database=database, topic_prefix="metrics")
    strips = belts.cut(belts.record(belts.scatter(240)))
    first, lost, *rest = belts.results(strips)
    with Publisher(Bus.of(plant.services)) as publisher, connect(database) as db:
        publisher.publish(strips[1])
        prepare(db, plant)
        store_results(db, [first, *rest])
        db.execute("UPDATE results SET stored_at = now() - interval '1 hour'")
        db.execute("INSERT INTO dead_letters VALUES ('a.txt', now(), NULL, 'It is empty.')")
        db.execute("INSERT INTO planner (ran_at, every_s) VALUES (now() - interval '1 hour', 60)")
        db.execute(
            "INSERT INTO plans (made_at, model, status, binding, conflict, repairs, notes, "
            "beltline_version, document) VALUES (now() - interval '2 hours', 'week', 'optimal', "
            "'{}', '{}', '{}', '{}', '', '{}')"
        )
    assert samples(plant) == {
        (names.SERVICE_UP.name, "kafka"): 1,
        (names.SERVICE_UP.name, "database"): 1,
        (names.LAG.name, "strips"): 1,
        (names.LAG.name, "spectra"): 0,
        (names.LAG.name, "results"): 0,
        (names.LAST_DATA.name, "belt"): rest[-1].span.ended_at.timestamp(),
        (names.GAPS.name, "belt"): 1,
        (names.MISSING_ROWS.name, "belt"): lost.span.end_row - lost.span.first_row,
        (names.RUNS_CUT_OFF.name, "belt"): 0,
        (names.OBJECTS.name, "belt"): 40 - len(lost.objects),
        (names.DEAD_LETTERS.name,): 1,
        (names.PLAN_AGE.name,): pytest.approx(7200, abs=600),
        (names.PLAN_STALE.name,): 1,
    }


def test_services_that_are_down_show_as_such(monkeypatch):
    monkeypatch.setattr(metrics, "PATIENCE_S", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*deaf.getsockname())
        found = samples(plant_with(kafka=address, database=f"postgresql://{address}"))
    assert found == {(names.SERVICE_UP.name, service): 0 for service in ("kafka", "database")}
