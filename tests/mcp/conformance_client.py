"""What the conformance suite runs: the real binary, with a scripted model and a user who accepts defaults."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

from support.mcp import offered, set_up, tool  # noqa: E402
from support.model import Model, call  # noqa: E402
from support.world import World  # noqa: E402

SAMPLES = {"number": 2, "integer": 2, "string": "text", "boolean": True, "object": {}, "array": []}


def calls_for(request):
    """What the scenario asks for; else a call of every tool that the model was offered."""
    schemas = {each["function"]["name"]: each["function"]["parameters"] for each in request.body["tools"]}
    if wanted := json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}")).get("toolCalls"):
        return [tool(each["name"], **each["arguments"]) for each in wanted]
    if "mcp__s__json_schema_echo" in schemas:
        return [tool("json_schema_echo", schema=schemas["mcp__s__json_schema_2020_12_tool"])]

    def arguments(schema):
        return {name: SAMPLES.get(schema["properties"][name].get("type")) for name in schema.get("required", [])}

    return [call(name, **arguments(schemas[name])) for name in offered(request)] or "It has no tools."


def drive(world):
    set_up(world, {"url": sys.argv[-1]})
    world.model.on("go", calls_for, "done")
    client, _ = world.start("go")
    answered = 0
    while not client.seen("turn.finished"):
        client.receive()
        for question in client.seen("question.asked")[answered:]:
            answered += 1
            answer = {"answer": "Continue"} if "Continue" in question["options"] else {}
            client.send("question/respond", questionId=question["questionId"], **answer)
    print(*client.seen("notice"), *client.seen("tool.finished"), sep="\n")
    assert client.wait_for("turn.finished")["result"]["status"] == "completed"
    assert not any("has failed" in notice["text"] for notice in client.seen("notice"))


if __name__ == "__main__":
    made = World(Model())
    try:
        drive(made)
    finally:
        made.remove()
