import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.formats.exports import read_plain


@given(st.sampled_from("\t;, "), st.sampled_from(["\n", "\r\n"]), st.integers(0, 2))
def test_plain_pairs_are_read_however_they_are_parted(separator, ending, empty_rows):
    text = ending.join(f"{600 + row}{separator}-{row}e1" for row in range(5)) + empty_rows * ending
    found = read_plain(text.encode())
    assert found.axis.tolist() == [600, 601, 602, 603, 604]
    assert found.values.tolist() == [[0, -10, -20, -30, -40]]


@pytest.mark.parametrize("rows", [b"601,2,602\n3", b"601\n2,602,3", b"601,2\r3", b"601,\n602,3"])
def test_uneven_rows_are_never_taken_for_pairs(rows):
    assert read_plain(b"600,1\n" + rows + b"\n603,4\n") is None
