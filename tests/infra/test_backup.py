from click.testing import CliRunner
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from beltline.bus.progress import lag
from beltline.bus.publisher import Publisher
from beltline.bus.topics import Bus
from beltline.cli import main
from beltline.consumers import sink
from beltline.infra import backup
from beltline.schemas.plant import read_plant
from beltline.schemas.wire import encode
from beltline.store.database import connect
from beltline.store.retention import objects_in_chunks
from tests import belts
from tests.plants import contents, count, in_thread, write_plant
from tests.services.processes import eventually
from tests.services.servers import account, empty_database


def beltline(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code, done.output


def store(plant, run):
    """Forty objects, through Kafka and the sink."""
    bus = Bus.of(plant.services)
    with Publisher(bus) as publisher:
        for result in belts.results(
            belts.cut(belts.record(belts.scatter(240)), belts.cutter(run=run))
        ):
            publisher.send(bus.results, encode(result))
    with in_thread(sink, plant):
        eventually(lambda: not lag(bus)["results"])


def test_a_restore_brings_back_every_row_and_kafka_adds_the_rest(tmp_path, kafka, any_database):
    path, file = write_plant(tmp_path, kafka=kafka, database=any_database), tmp_path / "dump"
    plant = read_plant(path)
    store(plant, "before")
    assert beltline("lot", "start", path, "belt", "first")[0] == 0
    assert beltline("backup", path, file)[0] == 0
    with connect(any_database) as db:
        saved, in_chunks = contents(db), objects_in_chunks(db)
    store(plant, "after")
    assert file.stat().st_mode & 0o077 == 0
    assert "exists" in beltline("backup", path, file)[1]
    assert "not empty" in beltline("restore", path, file)[1]

    with empty_database(any_database) as new:
        write_plant(tmp_path, kafka=kafka, database=new, topic_prefix=plant.services.topic_prefix)
        (tmp_path / "cut").write_bytes(file.read_bytes()[:-200])
        assert beltline("restore", path, path)[0] == 2
        assert beltline("restore", path, tmp_path / "cut")[0] != 0
        status, output = beltline("restore", path, file)
        assert status == 0, output
        with connect(new) as db:
            assert (contents(db), objects_in_chunks(db)) == (saved, in_chunks)
        plant = read_plant(path)
        with in_thread(sink, plant):
            eventually(lambda: not lag(Bus.of(plant.services))["results"])
        assert (count(plant, "objects"), count(plant, "runs WHERE whole")) == (80, 2)


def test_a_superuser_restores_timescaledb_for_the_plants_account(
    tmp_path, kafka, timescaledb_server
):
    file = tmp_path / "dump"
    with empty_database(timescaledb_server) as old, empty_database(timescaledb_server) as new:
        owner = account(old, owner=True)
        path = write_plant(tmp_path, kafka=kafka, database=owner)
        store(read_plant(path), "before")
        assert beltline("backup", path, file)[0] == 0
        with connect(new) as db:
            db.execute(
                f"ALTER DATABASE {db.info.dbname} OWNER TO {conninfo_to_dict(owner)['user']}"
            )
            owner = make_conninfo(owner, dbname=db.info.dbname)
        status, output = beltline(
            "restore", write_plant(tmp_path, kafka=kafka, database=owner), file
        )
        assert (status, "only a superuser" in output) == (2, True)
        status, output = beltline("restore", write_plant(tmp_path, kafka=kafka, database=new), file)
        assert status == 0, output
        plant = read_plant(write_plant(tmp_path, kafka=kafka, database=owner))
        store(plant, "after")
        assert count(plant, "objects") == 80


def test_a_password_in_the_address_stays_out_of_the_command_line(tmp_path, database, monkeypatch):
    address = conninfo_to_dict(database)
    with connect(database) as db:
        password = db.info.password
    address.pop("passfile", None)
    path = write_plant(tmp_path, database=make_conninfo(**address | {"password": password}))
    commands, run_step = [], backup.run_step

    def watched(purpose, argv, **options):
        commands.append(argv)
        return run_step(purpose, argv, **options)

    monkeypatch.setattr(backup, "run_step", watched)
    assert beltline("backup", path, tmp_path / "dump")[0] == 0
    assert len(commands) == 1
    assert password not in str(commands)
