"""A downloaded model, which the daemon serves by itself with the real llama.cpp."""

import json
import os
import signal
from pathlib import Path

import pytest
from support.hub import Hub
from support.terminal import Terminal
from support.world import has_exited

QUESTION = "What does a.txt say?"
ANSWER = "The file says marmalade."


@pytest.fixture(autouse=True)
def set_up(world):
    """As a user with no model does, at a terminal."""
    world.env = {name: value for name, value in world.env.items() if not name.startswith("SUBAGENTD_")}
    world.env["PATH"] += f":{Path(os.environ['LLAMA_SERVER']).parent}"
    world.write("a.txt", "marmalade\n")
    with Hub(Path(os.environ["MODEL_FILE"]).read_bytes()) as hub:
        world.env["HF_ENDPOINT"] = hub.url
        terminal = Terminal(world, "setup")
        terminal.expect("ANTHROPIC_API_KEY")
        terminal.expect("y/n")
        assert hub.requests == []
        terminal.type("y\n")
        terminal.expect("100%")
        terminal.expect("llama.cpp/Qwen3-4B-Q4_K_M called a tool")
        assert terminal.finish() == 0
    world.env["PATH"] = "/usr/bin:/bin"


def servers(world):
    def serves(process):
        try:
            return f"{world.data}/models".encode() in (process / "cmdline").read_bytes()
        except OSError:
            return False

    return [int(process.name) for process in Path("/proc").glob("[0-9]*") if serves(process)]


def ask(world):
    result = json.loads(world.cli("run", "--json", "--max-usd", "1", QUESTION).stdout)
    assert (result["status"], result["text"], result["usage"]["costUsd"]) == ("completed", ANSWER, 0)


def test_it_is_the_default_and_its_server_is_shared_and_restarted(world):
    [first] = servers(world)
    ask(world)
    assert servers(world) == [first]
    os.kill(first, signal.SIGKILL)
    assert has_exited(first)
    ask(world)
    [second] = servers(world)
    os.kill(world.daemon_pid(), signal.SIGKILL)
    assert has_exited(second)


def test_its_server_stops_when_idle_and_comes_back(world):
    [server] = servers(world)
    world.settings("providers: {llama.cpp: {keep_loaded_seconds: 1}}")
    ask(world)
    assert has_exited(server)
    assert not list(world.socket.parent.glob("llm*"))
    ask(world)
