import pytest
from click.testing import CliRunner
from psycopg.conninfo import make_conninfo

from beltline.cli import main
from beltline.dashboards.catalogue import query
from beltline.errors import BeltlineError, InputError
from beltline.store.database import connect, migrate
from tests.plants import write_plant
from tests.services.servers import account


def test_an_owner_can_make_the_tables_and_the_reader_sees_those_made_later(any_database):
    with connect(account(any_database, owner=True)) as owner, connect(any_database) as admin:
        admin.execute(query("reader"))
        migrate(owner)
        admin.execute("SET ROLE beltline_reader")
        assert admin.execute("SELECT * FROM lots, objects").fetchall() == []


def test_a_wrong_password_and_a_missing_right_are_explained(database):
    conninfo = account(database, owner=False)
    with pytest.raises(BeltlineError, match="PGPASSWORD"):
        connect(make_conninfo(conninfo, password="wrong"))
    with connect(conninfo) as connection, pytest.raises(InputError, match=r"denied.* owns"):
        migrate(connection)


@pytest.mark.parametrize("table", ["lots", "migrations"])
def test_a_database_with_another_programs_tables_is_refused_and_left_alone(database, table):
    with connect(database) as connection:
        connection.execute(f"CREATE TABLE {table} (theirs text)")
        with pytest.raises(InputError, match="Ask for an empty database"):
            migrate(connection)
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        assert tables.fetchall() == [{"tablename": table}]


@pytest.mark.parametrize("words", ["status {}", "letters list {}", "plan {} --out plan"])
def test_reading_before_the_first_start_says_what_to_do(tmp_path, database, words):
    path = write_plant(tmp_path, database=database)
    done = CliRunner().invoke(main, [word.format(path) for word in words.split()])
    assert (done.exit_code, "`beltline up` makes them" in done.output) == (1, True)
