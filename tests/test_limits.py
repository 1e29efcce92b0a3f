"""Input past each limit, under a cap on memory. benchmarks/refusals.py holds the times to 1 s."""

import sys

import pytest

from oversized import CASES, refusals


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_each_limit_is_refused_with_our_own_error(tmp_path):
    found = refusals(tmp_path)
    assert list(found) == list(CASES)
    for name, (message, _) in found.items():
        assert "limit" in message or "at most" in message, (name, message)
