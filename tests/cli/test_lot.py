import json

import pytest
from click.testing import CliRunner

from beltline.cli import main
from tests.plants import write_plant
from tests.yards import small_yard

TABLE = """Line;Name;Start;End;Supplier;Pile;Weighed_kg
belt;D1;07.01.2030 08:00;07.01.2030 08:30;Müller & Söhne;p01;21500,5
belt;D2;07.01.2030 08:30;07.01.2030 09:00;;;
"""


@pytest.fixture
def lot(tmp_path, database):
    small_yard(tmp_path / "yard")
    path = write_plant(tmp_path, '[planner]\nline = "belt"\nyard = "yard"', database=database)
    path.write_text('time_zone = "Europe/Vienna"\n' + path.read_text())

    def run(verb, *arguments, status=0):
        words = ["lot", verb, *map(str, (path, *arguments))]
        done = CliRunner().invoke(main, words, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout)["lots"] if "--json" in arguments else done.output

    return run


def test_a_lot_is_started_and_ended_on_the_plants_clock(lot):
    lot("start", "belt", "D1", "--at=2030-01-07 08:00", "--supplier=O'Neil", "--pile=p02")
    lot("start", "belt", "B1", "--at=2030-01-07 08:10", "--kind=bale")
    assert "End the first" in lot("start", "belt", "D2", "--at=2030-01-07 08:20", status=2)
    lot("end", "belt", "--at=2030-01-07 08:30", "--weighed-kg=900")
    bale, delivery = lot("list", "--json")
    assert bale["ended_at"] is None
    assert delivery == {
        "line": "belt", "kind": "delivery", "name": "D1", "supplier": "O'Neil", "pile": "P02",
        "started_at": "2030-01-07T07:00:00+00:00", "ended_at": "2030-01-07T07:30:00+00:00",
        "weighed_kg": 900,
    }  # fmt: skip
    assert "To end the bale 'B1', give --kind bale" in lot("end", "belt", status=2)
    lot("remove", "belt", "D1")
    assert lot("list") == "belt: bale B1, 2030-01-07 08:10:00 to now\n"
    lot("remove", "belt", "B1")
    assert lot("list", "--json") == []


def test_a_table_imported_again_adds_nothing_and_a_bad_one_saves_nothing(lot, tmp_path):
    table = tmp_path / "lots.csv"
    table.write_text(TABLE + "belt;D3;07.01.2030 08:50;07.01.2030 09:10;;;", "utf-8")
    assert "'D2' would overlap 'D3'" in lot("import", table, status=2)
    assert lot("list", "--json") == []
    table.write_text(TABLE, "utf-8")
    lot("import", table)
    lot("import", table)
    _, first = lot("list", "--json")
    assert (first["supplier"], first["pile"], first["weighed_kg"]) == (
        "Müller & Söhne",
        "P01",
        21500.5,
    )


def test_mistakes_are_refused(lot):
    times = "--start=2030-01-07 08:00", "--end=2030-01-07 09:00"
    assert "no data from that time (Europe/Vienna)" in lot("add", "belt", "D1", *times)
    for arguments, message in [
        (["bell", "D2", *times], "There is no line 'bell'"),
        (["belt", "D2", times[0]], "either --start and --end, or --capture"),
        (["belt", "D2", *times, "--capture=."], "either --start and --end, or --capture"),
        (["belt", "D2", *times, "--pile=P9"], "has no pile 'P9'"),
        (["belt", "D2", *times, "--weighed-kg=nan"], "must weigh"),
        (["belt", "D2", *times, "--end=2030-01-07 07:00"], "must end after it starts"),
        (["belt", "D2", *times, "--end=1/2/2030 07:00"], "is ambiguous"),
        (["belt", "D1", "--start=2030-01-08 08:00", "--end=2030-01-08 09:00"], "at another time"),
    ]:
        assert message in lot("add", *arguments, status=2)
    assert len(lot("list", "--json")) == 1
