import pytest

pytest.register_assert_rewrite("support")

from support.mcp import Site, command, set_up  # noqa: E402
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


@pytest.fixture(params=[f"{era} {transport}" for era in ("legacy", "modern") for transport in ("stdio", "http")])
def mcp_server(request, world):
    """One of each era and transport, set up in the user's settings. Gives its definition."""
    era, transport = request.param.split()
    with Site(era) as site:
        definition = {"url": site.url} if transport == "http" else command(world, era)
        set_up(world, definition)
        yield definition
