import shutil

import pytest
from support.mcp import listed, set_up, tool
from support.model import KEY


@pytest.fixture(params=["stdio", "streamableHttp"])
def everything(request, world, programs):
    command = [shutil.which("node"), str(programs / "mcp-server-everything"), request.param]
    if request.param == "stdio":
        return set_up(world, {"command": command, "wait_seconds": 100})
    server = world.spawn(*command[1:], binary=command[0], env={"PORT": "3001", "SUBAGENTD_API_KEY": None})
    assert any("listening" in line for line in server.stderr)
    set_up(world, {"url": "http://127.0.0.1:3001/mcp"})


def test_its_tools_work(world, model, everything):
    echo, total, image, links, weather, long, variables = world.use(
        tool("echo", message="你好"),
        tool("get-sum", a=2, b=3),
        tool("get-tiny-image"),
        tool("get-resource-links", count=2),
        tool("get-structured-content", location="Chicago"),
        tool("trigger-long-running-operation", duration=0.1, steps=2),
        tool("get-env"),
    )

    assert echo == "Echo: 你好" and "is 5" in total
    assert "[An image: image/png" in image and len(model.requests[-1].images) == 1
    assert links.count("[A link to demo://") == 2 and "temperature" in weather and "completed" in long
    assert "PATH" in variables and KEY not in variables
    server = listed(world)[0]
    assert (server["state"], server["protocolVersion"]) == ("ready", "2025-11-25")
    assert server["notes"] == ['Its tool "simulate-research-query" is left out: it can only be run as an MCP task.']


def test_its_form_is_put_to_the_user(world, model, everything):
    model.on("go", tool("trigger-elicitation-request"), "done")
    client, _ = world.start("go")
    question = client.wait_for("question.asked")
    client.call("question/respond", questionId=question["questionId"], answer="Decline")
    assert "declined" in client.wait_for("tool.finished")["output"]
