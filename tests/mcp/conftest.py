import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def programs():
    """Only scripts/suites/mcp sets this, and it keeps their servers off the network."""
    return Path(os.environ["MCP_PROGRAMS"])
