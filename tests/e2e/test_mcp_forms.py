"""Forms that a server wants filled in while it works on a call."""

import json
import os

from support.mcp import command, set_up, tool
from support.mcp_server import READS

FORM = {
    "message": "Who is it for?",
    "requestedSchema": {
        "type": "object",
        "properties": {
            "age": {"type": "integer", "maximum": 150},
            "colour": {"type": "string", "enum": ["red", "blue"], "default": "blue"},
            "sure": {"type": "boolean", "title": "Sure?"},
        },
        "required": ["age"],
    },
}


def answer(client, *answers):
    for each in answers:
        count = len(client.seen("question.answered")) + 1
        question = client.wait_for_all("question.asked", count)[-1]
        client.call("question/respond", questionId=question["questionId"], **({"answer": each} if each else {}))
        client.wait_for_all("question.answered", count)


def set_up_with_pause(world, *names, **settings):
    """Gives a function that lets the server go on."""
    pipe = world.root / "go on"
    os.mkfifo(pipe)
    tools = [{"name": name, "annotations": READS} for name in names]
    set_up(world, command(world, tools=tools, go_on=str(pipe)) | settings)
    return lambda: pipe.write_text("")


def test_a_form_is_put_to_the_user_field_by_field(world, model, mcp_server):
    model.on("go", tool("form", **FORM), "done")
    client, _ = world.start("go")
    answer(client, "Continue", "old", "200", "7", None, "no", "Continue")

    content = {"age": 7, "colour": "blue", "sure": False}
    assert json.loads(client.wait_for("tool.finished")["output"]) == {"action": "accept", "content": content}
    questions = client.seen("question.asked")
    assert [each["question"].removeprefix('From the MCP server "s": ') for each in questions] == [
        "Who is it for?",
        "age (a whole number)",
        "That does not fit. age (a whole number)",
        "That does not fit: it must be at most 150. age (a whole number)",
        'colour (no answer means "blue")',
        "Sure?",
        'Send these answers? {"age":7,"colour":"blue","sure":false}',
    ]
    assert questions[0]["question"].startswith("From the MCP") and questions[4]["options"] == ["red", "blue"]
    assert json.loads(world.use(tool("form", **FORM))[0]) == {"action": "cancel"}, "no one is there to ask"


def test_the_answers_can_be_changed_or_kept_back(world, model):
    set_up(world, command(world))
    model.on("go", tool("form", **FORM), tool("form", **FORM), "done")
    client, _ = world.start("go")
    answer(client, "Continue", "7", "red", None, "Change", "8", None, None, "Continue")
    answer(client, "Continue", "7", "red", None, "Decline")

    assert [json.loads(each["output"]) for each in client.wait_for_all("tool.finished", 2)] == [
        {"action": "accept", "content": {"age": 8, "colour": "blue"}},
        {"action": "decline"},
    ]


def test_a_form_outlasts_a_call_that_it_was_not_about(world, model):
    go_on = set_up_with_pause(world, "ask", "bystander")
    model.on("go", tool("ask", message="May I?"), "done")
    model.on("stand by", tool("bystander"), "done")
    asker, _ = world.start("go")
    asker.wait_for("tool.output")
    bystander, _ = world.start("stand by")
    bystander.wait_for("question.asked")
    go_on()

    answer(asker, "Continue")
    assert json.loads(asker.wait_for("tool.finished")["output"]) == {"action": "accept", "content": {}}


def test_a_form_that_the_server_withdraws_is_taken_away_and_the_clock_runs_again(world, model):
    go_on = set_up_with_pause(world, "withdraw", timeout_seconds=2)
    model.on("go", tool("withdraw", message="May I?"), "done")
    client, _ = world.start("go")
    client.wait_for("question.asked")
    go_on()

    assert "did not answer within 2 seconds" in client.wait_for("tool.finished")["output"]
    assert client.seen("question.answered")
