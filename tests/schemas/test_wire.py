from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.schemas.records import Readings
from beltline.schemas.wire import decode_readings, decode_result, decode_strip, encode
from tests import belts


@pytest.fixture(scope="module")
def strip():
    return belts.cut(belts.record(belts.scatter(48)))[0]


def test_records_come_back_as_they_went(strip):
    (result,) = belts.results([strip])
    readings = Readings(strip.span, np.arange(5.0), np.ones((2, 5), np.float32))
    for record, decode in [(strip, decode_strip), (readings, decode_readings)]:
        np.testing.assert_equal(vars(decode(encode(record))), vars(record))
    assert decode_result(encode(result)).objects == result.objects


def test_foreign_messages_are_refused_with_the_cause(strip):
    message = encode(strip)
    causes = {
        None: "single-object encoding",
        b'{"json": 1}': "single-object encoding",
        message[:2] + bytes(8) + message[10:]: "no version of a strip",
        message[:-9]: "damaged",
        encode(replace(strip, columns=20)): "outside the mask",
        encode(replace(strip, runs=strip.runs[::-1])): "out of order",
        encode(replace(strip, reflectance=strip.reflectance[:, 1:])): "do not match its mask",
    }
    for bad, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            decode_strip(bad)


@given(st.lists(st.tuples(st.integers(0, 4000), st.integers(0, 255)), min_size=1, max_size=4))
@settings(max_examples=300)
def test_a_corrupt_strip_is_refused_or_read_in_full(strip, faults):
    message = bytearray(encode(strip))
    for place, value in faults:
        message[place] = value
    with suppress(InputError):
        decoded = decode_strip(bytes(message))
        assert sum(p.area_px for p in belts.pieces([decoded])) == decoded.reflectance.shape[1]
