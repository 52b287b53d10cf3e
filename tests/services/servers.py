"""Kafka, PostgreSQL and TimescaleDB. Each starts when a test first asks for it."""

import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from beltline.infra.kafka import local_kafka
from beltline.infra.postgres import local_postgres
from tests.services.containers import DOCKER, kafka_container, timescaledb_container
from tests.services.needs import require

TIMESCALEDB = Path("/var/cache/beltline/timescaledb/usr/lib/postgresql/17/bin/postgres")


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The bootstrap address of a broker that all tests share. It creates no topic unasked."""
    folder = tmp_path_factory.mktemp("kafka")
    with kafka_container() if DOCKER else local_kafka(folder) as address:
        yield address


@pytest.fixture(scope="session")
def postgresql_server(tmp_path_factory):
    with local_postgres(tmp_path_factory.mktemp("postgresql")) as conninfo:
        yield conninfo


@pytest.fixture(scope="session")
def timescaledb_server(tmp_path_factory):
    advice = "no TimescaleDB: run tests/services/install-timescaledb as root"
    require(DOCKER or TIMESCALEDB.exists(), advice)
    folder = tmp_path_factory.mktemp("timescaledb")
    with timescaledb_container() if DOCKER else local_postgres(folder, TIMESCALEDB) as conninfo:
        yield conninfo


@pytest.fixture
def database(postgresql_server):
    """The conninfo of an empty database on plain PostgreSQL."""
    with empty_database(postgresql_server) as conninfo:
        yield conninfo


@pytest.fixture(params=["postgresql", "timescaledb"])
def any_database(request):
    """An empty database on each server. TimescaleDB's extension is available, not yet created."""
    with empty_database(request.getfixturevalue(f"{request.param}_server")) as conninfo:
        yield conninfo


@contextmanager
def empty_database(server):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    yield make_conninfo(server, dbname=name)
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def account(database, owner):
    """As plant IT hands one out: with a password, and no superuser."""
    user = f"plant_{uuid.uuid4().hex}"
    with psycopg.connect(database, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {user} LOGIN PASSWORD 'secret'")
        admin.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        if owner:
            admin.execute(f"ALTER DATABASE {admin.info.dbname} OWNER TO {user}")
            admin.execute(f"GRANT CREATE ON SCHEMA public TO {user}")
    return make_conninfo(database, user=user, password="secret")
