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
    """Where scripts/suites/mcp has installed them. Their servers listen on every interface, so it must be in use."""
    return Path(os.environ["MCP_PEERS"]) / "node_modules/.bin"
