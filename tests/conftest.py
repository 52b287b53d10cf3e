"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from beltline.infra.supervisor import ONE_THREAD
from tests.services.browser import browser_page  # noqa: F401
from tests.services.servers import (  # noqa: F401
    any_database,
    database,
    kafka,
    postgresql_server,
    timescaledb_server,
)

os.environ.update(ONE_THREAD)  # before any test imports NumPy

settings.register_profile(
    "beltline",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("beltline")
# Hypothesis also draws constants from the modules imported so far, which vary from run to run.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no reference data in ../shared/data")
    return folder
