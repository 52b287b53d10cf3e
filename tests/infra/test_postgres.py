import stat
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from beltline.errors import BeltlineError
from beltline.infra import postgres
from beltline.infra.postgres import local_postgres
from tests.services.processes import (
    alive,
    eventually,
    hosts_listened_on,
    killed_afterwards,
    listener,
)

OWNER = """
import pathlib, sys
from beltline.infra.postgres import local_postgres
with local_postgres(pathlib.Path(sys.argv[1])) as conninfo:
    print(conninfo)
    input()
"""


def ask(conninfo, query):
    with psycopg.connect(conninfo) as connection:
        return connection.execute(query).fetchone()[0]


def server_of(conninfo):
    return listener(int(conninfo_to_dict(conninfo)["port"]))


def test_rows_survive_a_killed_owner_a_killed_server_and_a_clean_stop(tmp_path):
    folder = tmp_path / "Werk Süd: it's"
    tmp_path.chmod(0o700)
    with killed_afterwards(OWNER, folder) as conninfo, psycopg.connect(conninfo) as connection:
        connection.execute("CREATE TABLE bales AS SELECT 'grün' AS colour")

    def colour():
        with suppress(psycopg.OperationalError):
            return ask(conninfo, "SELECT colour FROM bales")

    with local_postgres(folder) as conninfo:
        first = server_of(conninfo)
        first.kill()
        eventually(lambda: not alive(first))
        assert eventually(colour) == "grün"
        family = [server_of(conninfo), *server_of(conninfo).children()]
    assert not any(map(alive, family))

    with local_postgres(folder) as conninfo:
        assert colour() == "grün"
        with pytest.raises(BeltlineError, match="is in use"), local_postgres(folder):
            pass
        assert colour() == "grün"
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700

    (folder / "cluster/data/postgresql.conf").write_text("no_such_setting = 1\n")
    with pytest.raises(BeltlineError, match="no_such_setting"), local_postgres(folder):
        pass
    (folder / "passfile").unlink()
    with pytest.raises(BeltlineError, match="password, is missing"), local_postgres(folder):
        pass


def test_only_loopback_and_the_private_passfile_let_a_client_in(postgresql_server):
    assert hosts_listened_on(server_of(postgresql_server)) == {"127.0.0.1"}
    assert "password" not in conninfo_to_dict(postgresql_server)
    passfile = Path(conninfo_to_dict(postgresql_server)["passfile"])
    assert stat.S_IMODE(passfile.stat().st_mode) == 0o600
    methods = "SELECT array_agg(DISTINCT auth_method) FROM pg_hba_file_rules"
    assert ask(postgresql_server, methods) == ["scram-sha-256"]
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(postgresql_server, password="mistyped")


def test_old_data_gets_its_own_major_version(monkeypatch, tmp_path):
    (tmp_path / "cluster/data").mkdir(parents=True)
    (tmp_path / "cluster/data/PG_VERSION").write_text("99\n")

    def refuse(versions, cache):
        raise BeltlineError(f"asked for postgresql {versions['postgresql']}")

    monkeypatch.setattr(postgres, "from_conda_forge", refuse)
    with pytest.raises(BeltlineError, match="asked for postgresql 99"), local_postgres(tmp_path):
        pass


def test_a_test_database_is_empty_and_in_utf8(any_database):
    assert ask(any_database, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == 0
    assert ask(any_database, "SHOW server_encoding") == "UTF8"


@pytest.mark.parametrize("any_database", ["timescaledb"], indirect=True)
def test_timescaledb_is_loaded_where_the_server_has_it(any_database):
    with psycopg.connect(any_database) as connection:
        connection.execute("CREATE EXTENSION timescaledb")
        connection.execute("CREATE TABLE objects (at timestamptz NOT NULL)")
        connection.execute("SELECT create_hypertable('objects', 'at')")
    assert ask(any_database, "SELECT count(*) FROM timescaledb_information.hypertables") == 1
