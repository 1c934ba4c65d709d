"""ACP: the handshake, sessions, their options, and the connection itself."""

import threading

import pytest
from support.acp import SUBAGENTS, Editor, shown, text
from support.model import HANG, Refusal, Stream, call, chunk, task

HOSTS = pytest.mark.parametrize("flags", [(), ("--standalone",)], ids=["relayed", "standalone"])
WRITE = call("write", path="new.txt", content="new\n")


def values(options):
    return {option["id"]: option["currentValue"] for option in options["configOptions"]}


@HOSTS
def test_a_turn_from_start_to_end(world, model, flags):
    model.on("hello", "Hello to you")
    editor = Editor(world, flags=flags).new()
    assert editor.agent["agentCapabilities"]["promptCapabilities"] == {"image": True, "embeddedContext": True}
    assert editor.prompt("hello") == "end_turn"
    assert editor.thread.messages() == ["Hello to you"]
    assert editor.thread.of("user_message_chunk") == []
    assert editor.thread.of("session_info_update")[0]["title"] == "hello"
    editor.leave()
    assert (world.daemon_pid() is None) == bool(flags)


@pytest.mark.parametrize("version", [2, 65535])
def test_a_newer_client_gets_a_version_1_answer(world, version):
    editor = Editor(world, initialize=False)
    reply = editor.call("initialize", protocolVersion=version, info={"name": "z", "version": "1"}, capabilities={})
    assert (reply["protocolVersion"], reply["agentInfo"]["name"]) == (1, "subagentd")
    assert editor.new().session


@HOSTS
def test_load_replays_the_history_after_a_restart_and_resume_does_not(world, model, flags):
    model.on("first", WRITE, Stream([chunk(reasoning_content="Hm"), chunk(content="Written"), chunk("stop")]))
    model.on("second", "Again")
    first = Editor(world, flags=flags).new("edit")
    first.prompt("first", {"type": "resource_link", "uri": "file:///a%20b.txt", "name": "a b.txt"})
    first.leave()
    world.cli("stop")

    loaded = Editor(world, flags=flags).reopen("session/load", first.session)
    assert [each["content"] for each in loaded.thread.of("user_message_chunk")] == [
        text("first"),
        {"type": "resource_link", "uri": "file:///a%20b.txt", "name": "a b.txt"},
    ]
    assert loaded.thread.messages() == ["Written"] and loaded.thread.messages("agent_thought_chunk") == ["Hm"]
    assert loaded.thread.calls == first.thread.calls
    assert loaded.opened["modes"]["currentModeId"] == "edit"
    loaded.leave()

    resumed = Editor(world, flags=flags).reopen("session/resume", first.session)
    assert resumed.prompt("second") == "end_turn"
    assert resumed.thread.messages() == ["Again"] and not resumed.thread.calls
    assert "Written" in model.to("second")[0].raw


@pytest.mark.parametrize("method", ["session/load", "session/resume"])
@pytest.mark.parametrize("capabilities", [{}, SUBAGENTS], ids=["folded", "subagents"])
def test_an_approval_outlives_its_editor(world, model, method, capabilities):
    model.on("go", task("write it"), "All done")
    model.on("write it", WRITE, "Wrote it")
    first = Editor(world).new()
    first.begin("go")
    first.next_ask()
    first.leave()

    second = Editor(world, capabilities).reopen(method, first.session)
    assert not second.asks
    updates_before_reply = len(second.thread.updates)
    ask = second.next_ask()
    if capabilities:
        (current,) = [each for each in second.thread.updates[updates_before_reply:] if "state" in each]
        assert (current["state"], current["capabilities"]) == ({"state": "requires_action"}, {"cancel": {}})
    second.choose(ask, "allow_once")
    second.until(lambda: second.thread.messages() == ["All done"])
    assert "Wrote it" in shown(second.thread.call("general: write it"))
    assert (world.workspace / "new.txt").exists()


@pytest.mark.parametrize("method", ["session/load", "session/resume"])
def test_joining_in_the_middle_of_a_message_gives_all_of_it_once(world, model, method):
    go_on = threading.Event()
    model.on("go", Stream([chunk(content="One, "), go_on, chunk(content="two"), chunk("stop")]))
    native, session = world.start("go")
    native.wait_for("message.delta")
    editor = Editor(world).reopen(method, session)
    go_on.set()
    native.wait_for("turn.finished")
    editor.call("session/list")
    assert editor.thread.messages() == ["One, two"]


def test_load_after_a_crash_shows_the_call_that_was_cut_off_as_failed(world, model):
    model.on("go", task("write it"), "ok")
    model.on("write it", [WRITE, call("list")])
    first = Editor(world, flags=["--standalone"]).new()
    first.begin("go")
    first.next_ask()
    first.process.kill()
    first.process.wait()

    second = Editor(world, SUBAGENTS).reopen("session/load", first.session)
    assert second.thread.child("write it")["state"]["stopReason"] == "error"
    assert [each["status"] for thread in second.threads.values() for each in thread.calls.values()] == ["failed"] * 3
    second.call("session/list")
    assert not second.asks


def test_a_prompt_from_another_client_is_shown(world, model):
    model.on("from afar", "Heard")
    editor = Editor(world).new()
    world.connect().call("session/prompt", sessionId=editor.session, prompt="from afar")
    editor.until(lambda: editor.thread.messages() == ["Heard"])
    assert editor.thread.messages("user_message_chunk") == ["from afar"]


def test_list_has_roots_only_and_is_paged(world, model):
    model.on("go", task("child"), "ok")
    model.on("child", "ok")
    editor = Editor(world)
    made = [editor.new().session for _ in range(51)]
    editor.prompt("go")
    first = editor.call("session/list", cwd=editor.cwd)
    rest = editor.call("session/list", cwd=editor.cwd, cursor=first["nextCursor"])
    assert sorted(each["sessionId"] for each in first["sessions"] + rest["sessions"]) == sorted(made)
    assert "nextCursor" not in rest
    assert {"sessionId": made[-1], "cwd": editor.cwd, "title": "go"}.items() < first["sessions"][0].items()
    assert editor.call("session/list", cwd=str(world.home)) == {"sessions": []}


def test_close_cancels_the_turn_and_keeps_the_history(world, model):
    model.on("go", Stream([chunk(content="So far"), HANG]))
    editor = Editor(world).new()
    turn = editor.begin("go")
    editor.until(editor.thread.messages)
    for _ in range(2):
        assert editor.call("session/close", sessionId=editor.session) == {}
    assert editor.stop_reason(turn) == "cancelled"
    assert editor.error("session/prompt", sessionId=editor.session, prompt=[text("go")]).code == -32002
    assert editor.reopen("session/load", editor.session).thread.messages() == ["So far"]


def test_modes_and_models_are_options(world, model):
    world.settings(f"model: p/small\nproviders: {{p: {{base_url: '{model.url}', models: [small, large]}}}}")
    model.on("go", "ok")
    editor = Editor(world).new()
    assert values(editor.opened) == {"mode": "ask", "model": "p/small", "agent": "main"}
    wanted = {"mode": "read-only", "model": "p/large", "agent": "main"}
    for id, value in wanted.items():
        reply = editor.call("session/set_config_option", sessionId=editor.session, configId=id, value=value)
    assert values(reply) == wanted
    editor.prompt("go")
    assert model.requests[0].body["model"] == "large"

    world.connect().call("session/update", sessionId=editor.session, mode="edit")
    editor.until(lambda: values(editor.thread.of("config_option_update")[-1])["mode"] == "edit")
    assert [each["currentModeId"] for each in editor.thread.of("current_mode_update")] == ["read-only", "edit"]


def test_bad_requests_are_refused_and_the_connection_goes_on(world, model):
    model.on("go", "ok")
    editor = Editor(world).new()
    here = {"sessionId": editor.session}
    image = {"type": "image", "mimeType": "image/png", "data": "AAAA"}
    blocks = [
        {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"},
        {"type": "text"},
        {"type": "resource_link", "name": "x"},
        text(" "),
        7,
        image | {"mimeType": "image/tiff"},
        image | {"data": "not base64!"},
        image | {"data": "A" * (6 << 20)},
    ]
    for method, params, code in [
        ("initialize", {"protocolVersion": "1"}, -32602),
        ("session/new", {}, -32602),
        ("session/new", {"cwd": "relative"}, -32602),
        ("session/new", {"cwd": str(world.root / "missing")}, -32602),
        ("session/load", {"sessionId": "ses_none", "cwd": editor.cwd}, -32002),
        ("session/load", here | {"cwd": str(world.home)}, -32602),
        ("session/resume", here, -32602),
        ("session/list", {"cursor": "nonsense"}, -32602),
        ("session/close", {}, -32602),
        ("session/prompt", {"sessionId": "ses_none", "prompt": [text("go")]}, -32002),
        ("session/prompt", here | {"prompt": "go"}, -32602),
        ("session/prompt", here | {"prompt": []}, -32602),
        *[("session/prompt", here | {"prompt": [block]}, -32602) for block in blocks],
        ("session/set_mode", here | {"modeId": "wild"}, -32602),
        ("session/set_config_option", here | {"configId": "colour", "value": "red"}, -32602),
        ("session/set_config_option", here | {"configId": "model", "value": "no/such"}, -32602),
        ("session/set_config_option", here | {"configId": "agent", "value": "explore"}, -32602),
        ("session/run", {}, -32601),
        ("_custom/method", {}, -32601),
    ]:
        assert editor.error(method, **params).code == code, (method, str(params)[:200])
    editor.notify("_custom/notification")
    editor.notify("session/cancel", sessionId="ses_none")
    editor.notify("$/cancel_request", requestId="never sent")
    assert editor.prompt("go") == "end_turn"


def test_how_a_turn_ends(world, model):
    world.settings("limits: {max_steps: 2}")
    model.on("long", Stream([chunk(content="cut"), chunk("length")]))
    model.on("filtered", Stream([chunk(content="no"), chunk("content_filter")]))
    model.on("endless", call("list"))
    model.on("broken", Refusal(404, '{"error": "no such model"}'))
    editor = Editor(world).new()
    reasons = [editor.prompt(prompt) for prompt in ("long", "endless")]
    assert reasons == ["max_tokens", "max_turn_requests"]
    assert "limits.max_steps" in editor.thread.messages("agent_thought_chunk")[-1]
    for prompt, cause in (("broken", "no such model"), ("filtered", "content filter")):
        assert cause in editor.error("session/prompt", sessionId=editor.session, prompt=[text(prompt)]).message


@pytest.mark.parametrize("how", ["session/cancel", "$/cancel_request"])
@pytest.mark.parametrize("at_once", [True, False], ids=["at once", "later"])
def test_cancel(world, model, how, at_once):
    model.on("go", Stream([HANG]))
    model.on("again", "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    if not at_once:
        model.wait_for("go")
    editor.notify(how, sessionId=editor.session, requestId=turn)
    assert editor.stop_reason(turn) == "cancelled"
    assert editor.prompt("again") == "end_turn"


@HOSTS
def test_a_prompt_is_still_answered_after_the_input_closes(world, model, flags):
    go_on = threading.Event()
    model.on("go", Stream([go_on, chunk(content="Late"), chunk("stop")]))
    editor = Editor(world, flags=flags).new()
    turn = editor.begin("go")
    editor.process.stdin.close()
    model.wait_for("go")
    go_on.set()
    assert editor.stop_reason(turn) == "end_turn"
    editor.leave()


@HOSTS
def test_an_approval_that_no_one_can_answer_does_not_keep_the_process(world, model, flags):
    model.on("go", WRITE, "ok")
    editor = Editor(world, flags=flags).new()
    editor.begin("go")
    editor.leave()
    assert not (world.workspace / "new.txt").exists()


def test_a_client_that_stops_reading_loses_nothing(world, model):
    pieces = [f"{index}é".ljust(40_000, ".") for index in range(200)]
    model.on("go", Stream([*(chunk(content=piece) for piece in pieces), chunk("stop")]))
    model.on("then", call("list"), WRITE, "The end")
    editor = Editor(world).new()
    native = world.connect()
    turn = editor.begin("go")
    model.wait_for("go")
    native.call("session/wait", sessionId=editor.session)
    native.call("session/prompt", sessionId=editor.session, prompt="then")
    model.wait_for("then", 2)

    editor.choose(editor.next_ask(), "allow_once")
    assert editor.stop_reason(turn) == "end_turn"
    editor.until(lambda: editor.thread.messages()[-1] == "The end")
    assert editor.thread.messages() == ["".join(pieces), "The end"]
    assert [each["status"] for each in editor.thread.calls.values()] == ["completed"] * 2


def test_agent_and_prompt_files_are_an_option_and_commands(world, model):
    world.write(".subagentd/agents/planner.md", "---\ndescription: Plans\nmode: primary\n---\nYou only plan.")
    world.write(".github/prompts/tidy.prompt.md", "---\ndescription: Tidies\n---\nTidy it all.")
    model.on("Tidy it all.", "ok")
    editor = Editor(world).new()
    reply = editor.call("session/set_config_option", sessionId=editor.session, configId="agent", value="planner")
    assert values(reply)["agent"] == "planner"
    assert editor.prompt("/tidy") == "end_turn" and "You only plan." in model.requests[0].system
    (offered,) = editor.thread.of("available_commands_update")
    assert {"name": "tidy", "description": "Tidies"} in offered["availableCommands"]
    assert not editor.thread.of("user_message_chunk")
