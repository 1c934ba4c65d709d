import pytest

pytest.register_assert_rewrite("support")

from support.model import Model  # noqa: E402
from support.world import World  # noqa: E402


@pytest.fixture
def model():
    server = Model()
    yield server
    server.stop()
    assert not server.faults


@pytest.fixture
def world(model):
    made = World(model)
    yield made
    made.remove()
