import socket

import pytest
from subagentd import Subagentd


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    """Left to find a model itself, the daemon must meet no server but the test's own."""
    # Where their modules are loaded, the kernel puts these idle tunnels into every network namespace.
    tunnels = ("erspan", "gre", "ip6", "ip_vti", "sit", "tunl")
    if [name for _, name in socket.if_nameindex() if not name.startswith(tunnels)] != ["lo"]:
        pytest.exit("These tests need a network namespace of their own. Run them with scripts/test.", returncode=2)


@pytest.fixture
def daemon(tmp_path):
    return Subagentd(tmp_path)
