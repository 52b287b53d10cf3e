from contextlib import ExitStack

import pytest

from tests.lots import Belt


@pytest.fixture
def make_belt(tmp_path, database):
    with ExitStack() as stack:

        def make(*arguments, **options):
            belt = Belt(tmp_path, database, *arguments, **options)
            stack.enter_context(belt.connection)
            return belt

        yield make
