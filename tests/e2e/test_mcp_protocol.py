"""What passes between us and a server, in both eras and over both transports."""

import base64
import json
import threading

import pytest
from support.mcp import Handler, Site, command, listed, offered, set_up, started, tool, warnings_of
from support.model import PATIENCE, Refusal, in_turn
from support.providers import PNG


def test_tools_are_offered_by_name_and_called(world, model, mcp_server):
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


def test_progress_is_shown_and_cancelling_tells_the_server(world, model, mcp_server):
    model.on("go", tool("hang"))
    client, session = world.start("go")
    assert client.wait_for("tool.output")["text"] == "1 of 2: half\n"
    client.call("session/cancel", sessionId=session)

    finished = client.wait_for("tool.finished")
    assert finished["status"] == "cancelled" and "whether it took effect is unknown" in finished["output"]
    assert world.use(tool("cancelled")) == ["true"]


def test_a_call_has_a_time_limit(world, mcp_server):
    set_up(world, mcp_server | {"timeout_seconds": 1})
    assert "unknown. It did not answer within 1 seconds." in world.use(tool("hang"))[0]


def test_a_call_that_is_cut_off_is_not_repeated_and_the_next_one_works(world, mcp_server):
    crashed, echoed = world.use(tool("crash"), tool("echo", text="back"))

    assert "whether it took effect is unknown" in crashed and echoed == "back"
    if "command" in mcp_server:
        assert "exited with code 3" in crashed and "out of cheese" in crashed and len(started(world)) == 2


def test_a_new_tool_is_offered_from_the_next_prompt(world, model, mcp_server):
    world.use(tool("grow"))
    assert model.requests[0].tools == model.requests[1].tools
    assert world.use(tool("grown")) == ["grown"]


def test_a_long_result_is_cut_and_an_endless_one_refused(world, mcp_server):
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


@pytest.mark.parametrize(
    "texts, structured, is_added",
    [
        (["Found 2 users."], {"ids": [71, 72]}, True),
        (["It began"], {"whole": "It began, and went on."}, True),
        (['{"b": "\\u4f60", "a": 1.0}'], {"a": 1.0, "b": "你"}, False),
        (['one\n"two"'], {"result": 'one\n"two"'}, False),
        (['{"id": 1}', '{"id": "a\\nb"}'], {"result": [{"id": 1}, {"id": "a\nb"}], "next": None}, False),
    ],
)
def test_structured_content_is_added_unless_the_text_repeats_it(world, texts, structured, is_added):
    set_up(world, command(world))
    content = [{"type": "text", "text": text} for text in texts]
    (result,) = world.use(tool("give", content=content, structuredContent=structured))
    assert result == "\n".join(texts + [json.dumps(structured, separators=",:")] * is_added)


def test_our_own_words_about_an_image_do_not_stand_for_structured_content(world):
    set_up(world, command(world))
    image = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()}
    (result,) = world.use(tool("give", content=[image], structuredContent={"n": 1}))
    assert result == '[An image: image/png, 1 by 1 pixels.]\n{"n":1}'


def test_text_that_was_cut_inside_an_emoji_is_read(world, mcp_server):
    before, cut, after = world.use(tool("pid"), tool("give", text='"a\\ud83d b"'), tool("pid"))
    assert (cut, after) == ("a\ufffd b", before)


@pytest.mark.parametrize(
    "era, cursors, count",
    [("modern", [None, "", "2", None], 11), ("modern", ["", "1", "2", ""], 11), ("legacy", [None, "1", ""], 8)],
)
def test_an_empty_cursor_means_what_its_server_does(world, era, cursors, count):
    set_up(world, command(world, era, cursors=cursors))
    (server,) = listed(world)
    assert (len(server["tools"]), server["notes"]) == (count, [])


def test_a_tool_that_must_be_a_task_is_left_out(world):
    tools = [{"name": each, "execution": {"taskSupport": each}} for each in ("optional", "required")]
    set_up(world, command(world, tools=tools))
    assert listed(world)[0]["notes"] == ['Its tool "required" is left out: it can only be run as an MCP task.']


def test_a_refused_call_has_the_tools_listed_again_before_their_time(world):
    set_up(world, command(world, "modern", ttl=3_600_000))
    world.use(tool("grow"))
    assert "There is no tool" in world.use(tool("grown"), tool("echo"))[0]
    assert world.use(tool("grown")) == ["grown"]


def test_a_server_that_wants_time_has_until_the_time_limit(world):
    server = command(world, "modern", tools=[{"name": "slow"}])
    set_up(world, server)
    assert world.use(tool("slow", rounds=17)) == ["slow"]
    set_up(world, server | {"timeout_seconds": 1})
    assert "did not answer within 1 seconds" in world.use(tool("slow", rounds=1000))[0]


def test_a_restart_is_noticed_by_its_stream(world):
    restarted, noticed = threading.Event(), threading.Event()

    def listen(request):
        if restarted.is_set():
            noticed.set()
            return request.reply(404)
        assert restarted.wait(PATIENCE)
        request.cut_silent_stream()

    with Site("legacy") as site:
        site.on_get = listen
        set_up(world, {"url": site.url})
        world.use(tool("pid"))
        site.session = "second"
        site.mcp.tools.append({"name": "grown"})
        restarted.set()
        assert noticed.wait(PATIENCE)
        assert world.use(tool("grown")) == ["grown"]


@pytest.mark.parametrize("failures, outcome", [(3, "late"), (4, "ended its reply without an answer")])
def test_a_call_is_resumed_through_passing_faults(world, failures, outcome):
    def begin(request, message):
        answer = json.dumps({"id": message["id"], "result": {"content": [{"type": "text", "text": "late"}]}})
        replies = iter(
            [Handler.cut_silent_stream] * 4
            + [lambda get: get.reply(502)] * failures
            + [lambda get: get.events(f"data: {answer}\n\n")]
        )
        site.on_get = lambda get: next(replies)(get) if get.headers["Last-Event-ID"] == "1" else get.reply(405)
        request.events("id: 1\nretry: 100\ndata:\n\n")

    with Site("legacy") as site:
        site.on_call = begin
        set_up(world, {"url": site.url})
        assert outcome in world.use(tool("pid"))[0]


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
