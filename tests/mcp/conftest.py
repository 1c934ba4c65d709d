import os
import runpy
import sys
from pathlib import Path

import pytest

E2E = Path(__file__).parents[1] / "e2e"
sys.path.insert(0, str(E2E))
shared = runpy.run_path(str(E2E / "conftest.py"))
model, world = shared["model"], shared["world"]


@pytest.fixture(scope="session")
def programs():
    """Only scripts/suites/mcp sets this, and it keeps their servers off the network."""
    return Path(os.environ["MCP_PROGRAMS"])
