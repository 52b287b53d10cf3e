"""The files in deploy/."""

import os
import re
import secrets
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from beltline.cli.run import ROLES
from beltline.dashboards.catalogue import DASHBOARDS
from beltline.dashboards.grafana import UID
from beltline.infra.postgres import find_server
from beltline.infra.service import free_ports
from beltline.store.database import connect, migrate
from tests import belts
from tests.plants import write_plant
from tests.services.containers import DEPLOY, DOCKER, SERVICES
from tests.services.processes import eventually
from tests.services.web import get

UNITS = sorted(unit.name.replace("@.", "@sink.") for unit in DEPLOY.glob("systemd/*.service"))


def test_compose_runs_every_role_with_pinned_images_and_no_default_password():
    commands = [service.get("command", []) for service in SERVICES.values()]
    assert {command[1] for command in commands if command[:1] == ["run"]} == set(ROLES)
    for service in SERVICES.values():
        assert service["image"].partition(":")[2].count(".") == 2
        assert all(
            port.startswith("${PUBLISH_ON:-127.0.0.1}:") for port in service.get("ports", [])
        )
        settings = service.get("environment", {}).items()
        assert all(":?" in value for name, value in settings if "PASSWORD" in name)
    assert SERVICES["sink"]["image"] == f"beltline:{version('beltline')}"


def test_compose_accepts_the_file_once_the_passwords_are_set(tmp_path):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"]).returncode:
        pytest.skip("no Docker Compose on PATH")
    example, filled = DEPLOY / "env.example", tmp_path / "env"
    filled.write_text(example.read_text().replace("=\n", f"={tmp_path}\n"))
    for file, accepted in {example: False, filled: True}.items():
        argv = [*compose, "--env-file", file, "--profile=planner", "config", "--quiet"]
        assert (subprocess.run(argv, cwd=DEPLOY).returncode == 0) == accepted


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd-analyze on PATH")
def test_systemd_finds_no_fault_in_the_units(tmp_path):
    shutil.copytree(DEPLOY / "systemd", tmp_path, dirs_exist_ok=True)
    for unit in tmp_path.glob("*.service"):
        unit.write_text(
            unit.read_text().replace("/opt/beltline/bin", str(Path(sys.executable).parent))
        )
    environment = os.environ | {"SYSTEMD_UNIT_PATH": f"{tmp_path}:"}
    done = subprocess.run(
        ["systemd-analyze", "verify", *UNITS], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert str(tmp_path) not in done.stderr


def test_grafana_s_account_reads_later_tables_and_cannot_write(database):
    scripts = [mount for mount in SERVICES["timescaledb"]["volumes"] if "initdb.d" in mount]
    with connect(database) as db:
        psql = find_server(db.info.server_version // 10_000, {}).with_name("psql")
        password = secrets.token_hex(16)
        argv = [psql, "--set=ON_ERROR_STOP=1", database]
        argv += [f"--file={DEPLOY / mount.split(':')[0]}" for mount in scripts]
        subprocess.run(argv, env=os.environ | {"BELTLINE_READER_PASSWORD": password}, check=True)
        migrate(db)
    with connect(make_conninfo(database, user="beltline_reader", password=password)) as grafana:
        assert grafana.execute("SELECT * FROM line_progress, lately()").fetchall() == []
        grafana.execute("SET default_transaction_read_only = off")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            grafana.execute("DELETE FROM results")


@pytest.mark.skipif(not DOCKER, reason="no Docker engine")
@pytest.mark.timeout(1800)  # it builds the image
def test_the_compose_file_measures_a_capture_and_grafana_shows_every_dashboard(
    tmp_path, monkeypatch, browser_page
):
    from testcontainers.compose import DockerCompose

    database = "postgresql://beltline@timescaledb/beltline"
    path = write_plant(tmp_path / "plant", kafka="kafka:9092", database=database)
    text = re.sub(r"port = \d+", 'host = "0.0.0.0"', path.read_text())
    path.write_text(f'data = "/var/lib/beltline"\n{text}')
    belts.write_capture(path.parent / "inbox/belt/first", belts.record(belts.scatter(240)))
    subprocess.run(["chmod", "-R", "a+rX", path.parent], check=True)
    password, (page_port, grafana_port) = secrets.token_hex(16), free_ports(2)
    settings = {f"{name}_PASSWORD": password for name in ("DATABASE", "PAGE", "GRAFANA", "READER")}
    settings |= {"PLANT_FOLDER": path.parent, "LINE": "belt", "PUBLISH_ON": "127.0.0.1"}
    settings |= {"PAGE_PORT": page_port, "GRAFANA_PORT": grafana_port}
    # Its end removes the project's volumes, which must never be those of a real plant.
    settings["COMPOSE_PROJECT_NAME"] = f"beltline-test-{secrets.token_hex(4)}"
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))

    with DockerCompose(DEPLOY, build=True, env_file=os.devnull):
        counted = 'beltline_objects_total{line="belt"} 40.0'
        eventually(lambda: counted in get(page_port, "/metrics", f"beltline:{password}")[1])
        grafana, page = f"http://127.0.0.1:{grafana_port}", browser_page.context.browser.new_page()
        assert page.request.post(
            f"{grafana}/login", data={"user": "admin", "password": password}
        ).ok
        page.set_viewport_size({"width": 1600, "height": 4000})  # panels load once in view
        answers = []
        page.on("response", lambda each: "/api/ds/query" in each.url and answers.append(each))
        for dashboard in DASHBOARDS:
            answers.clear()
            page.goto(f"{grafana}/d/{UID}-{dashboard.name}")
            page.get_by_text(dashboard.panels[-1].title).first.wait_for()
            page.wait_for_load_state("networkidle")
            assert {answer.status for answer in answers} == {200}
