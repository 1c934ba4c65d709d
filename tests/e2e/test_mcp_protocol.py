"""What passes between us and a server, in both eras and over both transports."""

import base64
import json

import pytest
from support.mcp import Site, command, listed, offered, set_up, started, tool, warnings_of
from support.model import Refusal, in_turn
from support.providers import PNG

ERAS = ["legacy", "modern"]
FORM = {
    "message": "Who is it for?",
    "requestedSchema": {
        "type": "object",
        "properties": {
            "age": {"type": "integer"},
            "colour": {"type": "string", "enum": ["red", "blue"], "default": "blue"},
            "sure": {"type": "boolean", "title": "Sure?"},
        },
        "required": ["age"],
    },
}


@pytest.fixture(params=[f"{era} {transport}" for era in ERAS for transport in ("stdio", "http")])
def server(request, world):
    era, transport = request.param.split()
    with Site(era) as site:
        definition = {"url": site.url} if transport == "http" else command(world, era)
        set_up(world, definition)
        yield definition


def test_tools_are_offered_by_name_and_called(world, model, server):
    failure = {"content": [{"type": "text", "text": "no such row"}], "isError": True}
    results = world.use(tool("echo", text="你好\n"), tool("echo"), tool("give", **failure), tool("meet"), tool("meet"))

    assert results[0] == "你好\n"
    assert results[1] == 'Error: The call to the MCP server "s" failed. It answered with error -32602: text is missing'
    assert results[2:] == ["Error: no such row", "met", "met"]
    request = model.requests[0]
    assert len(offered(request)) == 11 and offered(request) == sorted(offered(request)) == request.tools[-11:]
    assert "Echo sparingly." in request.system
    echo = request.body["tools"][request.tools.index("mcp__s__echo")]["function"]
    assert echo["description"] == "Says it back."
    assert echo["parameters"] == {"type": "object", "properties": {"text": {"type": "string"}}}


def test_progress_is_shown_and_cancelling_tells_the_server(world, model, server):
    model.on("go", tool("hang"))
    client, session = world.start("go")
    assert client.wait_for("tool.output")["text"] == "1 of 2: half\n"
    client.call("session/cancel", sessionId=session)

    finished = client.wait_for("tool.finished")
    assert finished["status"] == "cancelled" and "whether it took effect is unknown" in finished["output"]
    assert world.use(tool("cancelled")) == ["true"]


def test_a_call_has_a_time_limit(world, server):
    set_up(world, server | {"timeout_seconds": 1})
    assert "unknown. It did not answer within 1 seconds." in world.use(tool("hang"))[0]


def test_a_call_that_is_cut_off_is_not_repeated_and_the_next_one_works(world, server):
    crashed, echoed = world.use(tool("crash"), tool("echo", text="back"))

    assert "whether it took effect is unknown" in crashed and echoed == "back"
    if "command" in server:
        assert "exited with code 3" in crashed and "out of cheese" in crashed and len(started(world)) == 2


def test_a_form_is_put_to_the_user_field_by_field(world, model, server):
    model.on("go", tool("form", **FORM), "done")
    client, _ = world.start("go")
    for count, answer in enumerate([{"answer": "Continue"}, {"answer": "old"}, {"answer": "7"}, {}, {"answer": "no"}]):
        question = client.wait_for_all("question.asked", count + 1)[-1]
        client.call("question/respond", questionId=question["questionId"], **answer)

    content = {"age": 7, "colour": "blue", "sure": False}
    assert json.loads(client.wait_for("tool.finished")["output"]) == {"action": "accept", "content": content}
    questions = client.seen("question.asked")
    assert questions[0]["question"] == 'From the MCP server "s": Who is it for?'
    assert "does not fit" in questions[2]["question"] and questions[3]["options"] == ["red", "blue"]
    assert json.loads(world.use(tool("form", **FORM))[0]) == {"action": "cancel"}, "no one is there to ask"


def test_a_new_tool_is_offered_from_the_next_prompt(world, model, server):
    world.use(tool("grow"))
    assert model.requests[0].tools == model.requests[1].tools
    assert world.use(tool("grown")) == ["grown"]


def test_a_long_result_is_cut_and_an_endless_one_refused(world, server):
    long, endless, after = world.use(tool("flood", bytes=200_000), tool("flood", bytes=17 << 20), tool("pid"))

    assert len(long) < 34_000 and next(world.data.glob("output/*/*.txt")).read_text() == "x" * 200_000
    assert "over 16 MiB" in endless and after.isdigit()


def test_each_kind_of_content_reaches_the_model(world, model):
    set_up(world, command(world))
    image = {"type": "image", "mimeType": "image/jpeg", "data": base64.b64encode(PNG).decode()}
    blocks = [
        image | {"data": "bm90IGFuIGltYWdl"},
        image,
        image,
        {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"},
        {"type": "resource_link", "uri": "file:///a", "name": "a"},
        {"type": "resource", "resource": {"uri": "db://b", "text": "rows"}},
    ]

    mixed, structured = world.use(tool("give", content=blocks), tool("give", structuredContent={"n": 1}))

    assert mixed.splitlines() == [
        "[An image is left out. The image is damaged.]",
        "[An image: image/png, 1 by 1 pixels.]",
        "[A further image is left out.]",
        '[Data of type "audio/wav" cannot be shown.]',
        "[A link to file:///a: a]",
        "[db://b]",
        "rows",
    ]
    assert model.requests[-1].images == [image["data"]] and structured == '{"n":1}'


@pytest.mark.parametrize("probe, starts", [("exit", 2), ("ignore", 1)])
def test_an_old_server_that_cannot_take_the_probe_works(world, probe, starts):
    set_up(world, command(world, probe=probe, version="2024-11-05"))
    assert world.use(tool("echo", text="hi")) == ["hi"]
    assert len(started(world)) == starts and listed(world)[0]["protocolVersion"] == "2024-11-05"


def test_an_unknown_version_is_refused(world):
    set_up(world, command(world, version="1999-01-01"))
    assert 'version "1999-01-01"' in warnings_of(world)


def test_a_forgotten_session_is_begun_anew_and_the_last_is_ended(world):
    with Site("legacy") as site:
        set_up(world, {"url": site.url})
        world.use(tool("pid"))
        site.session = "second"
        assert world.use(tool("echo", text="again")) == ["again"] and site.mcp.calls == ["pid", "echo"]
        assert site.headers[-1]["MCP-Protocol-Version"] == "2025-11-25"
        world.cli("stop")
        assert "second" in site.deleted


def test_headers_follow_a_redirect_within_the_origin_alone(world):
    world.env["MY_TOKEN"] = "a-long-secret"
    with Site("modern") as site, Site("modern") as other:
        site.authorization = "Bearer a-long-secret"
        site.redirects = {"/mcp": "/mcp/", "/away": other.url}
        headers = {"Authorization": "Bearer ${MY_TOKEN}"}
        set_up(world, {"url": site.url, "headers": headers})
        assert world.use(tool("echo", text="hi")) == ["hi"]

        set_up(world, {"url": site.url.replace("/mcp", "/away"), "headers": headers})
        assert "redirects elsewhere" in warnings_of(world) and not other.headers
        set_up(world, {"url": site.url})
        assert "status 401" in warnings_of(world)


def test_marked_arguments_are_repeated_in_headers(world):
    def marked(**types):
        return {"properties": {name: {"type": type, "x-mcp-header": name} for name, type in types.items()}}

    tools = [
        {"name": "good", "inputSchema": marked(city="string", count="integer", absent="boolean")},
        {"name": "bad", "inputSchema": {"properties": {"list": {"items": marked(inner="string")}}}},
    ]
    with Site("modern", tools=tools) as site:
        set_up(world, {"url": site.url})
        world.use(tool("good", city="a\r\nEvil: 1", count=3))
        sent = {name: value for name, value in site.headers[-1].items() if name.startswith(("Mcp-Param", "Evil"))}

        assert sent == {"Mcp-Param-city": "=?base64?YQ0KRXZpbDogMQ==?=", "Mcp-Param-count": "3"}
        assert listed(world)[0]["notes"] == [
            'Its tool "bad" is left out: its schema has an x-mcp-header that is not valid.'
        ]


def test_a_schema_that_the_provider_refuses_is_made_plain(world, model):
    schema = {"properties": {"a": {"anyOf": [{"type": "string"}]}}, "anyOf": [{"required": ["a"]}]}
    set_up(world, command(world, tools=[{"name": "either", "inputSchema": schema}]))
    refusal = Refusal(400, json.dumps({"error": {"message": "Invalid schema for function 'mcp__s__either'"}}))
    model.on("go", in_turn(refusal, "done"))

    assert world.run("go")["status"] == "completed"
    first, second = (request.body["tools"][-1]["function"]["parameters"] for request in model.requests)
    assert "anyOf" in first and second == {"type": "object", "properties": schema["properties"]}


def test_a_request_has_room_for_so_many_tools(world, model):
    set_up(world, command(world, tools=[{"name": f"t{index:03}"} for index in range(150)]))
    assert "room for 128 tools" in warnings_of(world) and len(model.requests[0].tools) == 128
