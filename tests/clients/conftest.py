import runpy
import sys
from pathlib import Path

import pytest

E2E = Path(__file__).parents[1] / "e2e"
sys.path.insert(0, str(E2E))
shared = runpy.run_path(str(E2E / "conftest.py"))
model, world = shared["model"], shared["world"]

from scenario import Scenario  # noqa: E402


@pytest.fixture
def scenario(world):
    made = Scenario(world)
    yield made
    made.gate.set()
