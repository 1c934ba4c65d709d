"""One browser for all, and one window for all the tests that need no first run."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scenario import Scenario
from support.model import Model
from support.world import World

from .workbench import install_daemon, install_extension, open_window

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync".split()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture(scope="session")
def extensions(tmp_path_factory):
    return install_extension(tmp_path_factory.mktemp("code-server"))


@pytest.fixture(scope="session")
def play():
    """The scenario of the shared window."""
    world = World(Model())
    install_daemon(world)
    yield Scenario(world)
    world.remove()
    world.model.stop()
    assert not world.model.faults


@pytest.fixture(scope="session")
def shared_window(browser, extensions, play):
    with open_window(browser, extensions, play.world, "--disable-workspace-trust") as window:
        window.widen()
        expect(window.button("scripted")).to_be_visible()
        yield window


@pytest.fixture
def window(shared_window, play, request):
    """With a new chat, and the workspace as the scenario made it."""
    failures = request.session.testsfailed
    yield shared_window
    if request.session.testsfailed > failures:
        shared_window.snap(request.node.name)
    play.gate.set()
    client = play.world.connect()
    for session in client.call("session/list")["sessions"]:
        if session["status"] == "running":
            client.call("session/cancel", sessionId=session["sessionId"])
    play.gate.clear()
    shared_window.tidy()
    play.world.git("reset", "--hard")
    play.world.git("clean", "-fd")
