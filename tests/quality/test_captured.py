from dataclasses import replace

import pytest
import xxhash

from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.quality import captured
from beltline.simulator.materials import WHITE_PP
from beltline.simulator.pieces import Load
from beltline.simulator.recording import record, write_capture
from tests.lots import at


def test_a_lot_takes_the_times_of_a_capture_that_is_whole_and_alone(
    make_belt, tmp_path, monkeypatch
):
    monkeypatch.setattr(captured, "WAIT_S", 1)
    belt, folder = make_belt("to_baler_s = 45"), tmp_path / "bale"
    write_capture(record(Load({WHITE_PP: 1}, (30, 90), 0.25), rows=8, seed=1), folder)
    run = xxhash.xxh3_128_hexdigest(open_capture(folder).files[0].read_bytes())

    def times(kind):
        return captured.captured_times(belt.connection, belt.plant, "belt", kind, folder)

    first, last = belt.result(10, [], run, 0), belt.result(11, [], run, 1)
    belt.store([first, belt.result(9, [], "before", 0), belt.result(12, [], "after", 0)])
    with pytest.raises(InputError, match="has not measured all"):
        times("bale")
    belt.store([replace(last, span=replace(last.span, last=True))])
    assert (times("delivery"), times("bale")) == ((at(10), at(12)), (at(55), at(57)))
    belt.store([belt.result(11.5, [], "copied along", 0)])
    with pytest.raises(InputError, match="other data from that time"):
        times("bale")
