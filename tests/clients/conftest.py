import pytest
from scenario import Scenario


@pytest.fixture
def scenario(world):
    made = Scenario(world)
    yield made
    made.gate.set()
