from hypothesis import given
from hypothesis import strategies as st

from beltline.streams.ledger import Ledger


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 8))))
def test_no_offset_is_committed_past_a_message_that_is_not_done(messages):
    ledger, done = Ledger(), {"a": set(), "b": set()}
    for partition, offset in messages:
        if ledger.record(partition, offset):
            done[partition].add(offset)
        for each, committed in ledger.take_offsets().items():
            assert done[each] == set(range(committed))


def test_work_goes_on_from_where_another_worker_left_it():
    ledger = Ledger()
    assert not ledger.record("a", 5)
    ledger.start_at("a", 5)
    assert ledger.record("a", 5)
    assert (ledger.take_offsets(), ledger.take_offsets()) == ({"a": 6}, {})
