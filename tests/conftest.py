import os
from pathlib import Path

import pytest
from hypothesis import settings

import ipyreflect as ir

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Reference values and other people's data, which the repository may not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("This test needs the reference data in ../shared.")
    return folder


@pytest.fixture
def experiment():
    return ir.examples.two_layers()


@pytest.fixture
def sample(experiment):
    return experiment.sample
