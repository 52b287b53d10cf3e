"""What a test needs of the machine."""

import os

import pytest


def require(present, reason):
    """Skip the test where something optional is missing. In CI nothing is optional."""
    if present:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
