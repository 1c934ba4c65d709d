"""ACP: what goes into a turn, what is shown of it, and what it asks."""

import threading

import pytest
from support.acp import PERMISSION, Editor, shown
from support.model import Stream, call, chunk, task

WRITE = call("write", path="new.txt", content="new\n")
FORMS = {"elicitation": {"form": {}}}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def link(uri):
    return {"type": "resource_link", "uri": uri, "name": "name"}


@pytest.mark.parametrize(
    ("blocks", "prompt", "paths"),
    [
        (["go: is ", link("file:///a%20b.c"), " right?"], "go: is /a b.c right?", ["/a b.c"]),
        (["go", link("file:///a"), link("file:///b"), "on"], "go /a /b on", ["/a", "/b"]),
        ([link("file://localhost/a"), "go", "on", link("https://x.test/%20")], "go\non", ["/a", "https://x.test/%20"]),
        (["go", link("file:///a#L3:9"), link("file:///b?symbol=f#L1-L2")], "go", ["/a:3-9", "/b:1-2"]),
    ],
)
def test_links_become_attachments(world, model, blocks, prompt, paths):
    model.on("go", "ok")
    Editor(world).new().prompt(*blocks)
    assert model.requests[0].prompt == prompt + "".join(f'\n\n<attachment path="{path}"/>' for path in paths)


def test_embedded_context_reaches_the_model(world, model):
    model.on("go", "ok")
    Editor(world).new().prompt("go", {"type": "resource", "resource": {"uri": "file:///a.py", "text": "unsaved()"}})
    assert '<attachment path="/a.py">\nunsaved()\n' in model.requests[0].prompt


def test_images_are_kept_with_the_prompt(world, model):
    model.on("go", "ok")
    image = {"type": "image", "mimeType": "image/png", "data": PIXEL}
    blob = {"type": "resource", "resource": {"uri": "file:///a.png", "mimeType": "image/png", "blob": PIXEL}}
    editor = Editor(world).new()
    assert editor.prompt("go", image, blob) == "end_turn"
    editor.reopen("session/load", editor.session)
    assert [each["content"] for each in editor.thread.of("user_message_chunk")][1:] == [image, image]


def test_text_and_thoughts_arrive_while_they_are_written(world, model):
    go_on = threading.Event()
    parts = [chunk(reasoning_content="Let me see"), chunk(content="It is"), go_on, chunk(content=" so"), chunk("stop")]
    model.on("go", Stream(parts))
    editor = Editor(world).new()
    turn = editor.begin("go")
    editor.until(lambda: editor.thread.messages() == ["It is"])
    go_on.set()
    editor.reply(turn)
    assert editor.thread.messages() == ["It is so"]
    assert editor.thread.messages("agent_thought_chunk") == ["Let me see"]


@pytest.mark.parametrize("notices", [True, False])
def test_a_retry_is_a_new_message_and_the_user_is_told(world, model, notices):
    replies = iter([Stream([chunk(content="False start")]), "The whole answer"])
    model.on("go", lambda _: next(replies))
    editor = Editor(world, {"session": {"notices": {}}} if notices else {}).new()
    editor.prompt("go")
    assert editor.thread.messages() == ["False start", "The whole answer"]
    warnings = [each for each in editor.thread.of("notice") if each["severity"] == "warning"]
    assert (len(warnings), len(editor.thread.of("agent_thought_chunk"))) == ((1, 0) if notices else (0, 1))


def test_tool_calls_have_kinds_locations_and_diffs(world, model):
    old = str(world.write("old.txt", "one\n```\ntwo"))
    edit = call("edit", path="old.txt", old="two", new="2")
    model.on("go", [call("read", path="old.txt"), call("grep", pattern="one"), edit, WRITE, call("nope")], "ok")
    editor = Editor(world).new("edit")
    editor.prompt("go")
    calls = {each["name"]: each for each in editor.thread.calls.values()}
    assert {name: (each["kind"], each["status"]) for name, each in calls.items()} == {
        "read": ("read", "completed"),
        "grep": ("search", "completed"),
        "edit": ("edit", "completed"),
        "write": ("edit", "completed"),
        "nope": ("other", "failed"),
    }
    assert (calls["read"]["locations"], calls["read"]["rawInput"]) == ([{"path": old}], {"path": "old.txt"})
    assert shown(calls["read"]).startswith("````\n")
    changed = {"type": "diff", "path": old, "oldText": "one\n```\ntwo", "newText": "one\n```\n2"}
    assert calls["edit"]["content"] == [changed]
    assert calls["write"]["content"] == [{"type": "diff", "path": f"{editor.cwd}/new.txt", "newText": "new\n"}]


def test_a_running_command_shows_its_latest_output(world, model):
    model.on("go", call("bash", command="touch ran; seq 1 2; sleep 0.01; seq 77 77; sleep 600"), "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    editor.choose(editor.next_ask(), "allow_once")
    editor.until(lambda: "1\n2\n77\n" in shown(editor.thread.call("Run")))
    assert (editor.thread.call("Run")["kind"], editor.thread.call("Run")["status"]) == ("execute", "in_progress")
    editor.notify("session/cancel", sessionId=editor.session)
    assert editor.stop_reason(turn) == "cancelled"
    assert editor.thread.call("Run")["status"] == "failed"


def test_the_todo_list_is_the_plan(world, model):
    model.on("go", call("todo", items=[{"text": "Look", "status": "in_progress"}]), "ok")
    editor = Editor(world).new()
    editor.prompt("go")
    assert editor.thread.of("plan")[0]["entries"] == [
        {"content": "Look", "priority": "medium", "status": "in_progress"}
    ]


def test_usage(world, model):
    world.settings(f"model: p/m\nproviders: {{p: {{base_url: '{model.url}', context_window: 32000}}}}")
    model.on("go", "ok")
    editor = Editor(world).new()
    reply = editor.reply(editor.begin("go"))
    assert editor.thread.of("usage_update") == [{"sessionUpdate": "usage_update", "used": 110, "size": 32000}]
    assert reply["_meta"]["subagentd"]["totalUsage"]["outputTokens"] == 10


def test_the_cost_covers_every_turn_and_child(world, model):
    priced = "context_window: 32000, price: {input: 0, output: 100000}"  # A dollar for each reply.
    world.settings(f"model: p/m\nproviders: {{p: {{base_url: '{model.url}', {priced}}}}}")
    model.on("go", task("child"), "ok")
    model.on("child", "ok")
    editor = Editor(world).new()
    for _ in range(2):
        editor.prompt("go")
    assert editor.thread.of("usage_update")[-1]["cost"] == {"amount": pytest.approx(6), "currency": "USD"}


def test_a_mention_at_the_end_of_a_command_is_its_argument(world, model):
    path = world.write("a.txt", "a")
    model.on(str(path), "ok")
    editor = Editor(world).new()
    editor.prompt("/explore ", {"type": "resource_link", "uri": path.as_uri(), "name": "a.txt"})
    assert model.requests[0].prompt.startswith(str(path))


def test_subagents_are_offered_as_commands(world):
    editor = Editor(world).new()
    (offered,) = editor.until(lambda: editor.thread.of("available_commands_update"))
    names = {command["name"] for command in offered["availableCommands"]}
    assert {"explore", "general"} <= names and "main" not in names


def test_a_second_prompt_steers_the_turn(world, model):
    go_on = threading.Event()
    model.on("go", Stream([go_on, chunk(content="First"), chunk("stop")]))
    model.on("also", "Second")
    editor = Editor(world).new()
    first = editor.begin("go")
    model.wait_for("go")
    second = editor.begin("also")
    editor.call("session/set_mode", sessionId=editor.session, modeId="ask")
    go_on.set()
    assert editor.stop_reason(first) == editor.stop_reason(second) == "end_turn"
    assert editor.thread.messages() == ["First", "Second"] and not editor.thread.of("user_message_chunk")


@pytest.mark.parametrize(
    ("response", "allowed"),
    [
        ({"result": {"outcome": {"outcome": "selected", "optionId": "allow_once"}}}, True),
        ({"result": {"outcome": {"outcome": "selected", "optionId": "reject_once"}}}, False),
        ({"result": {"outcome": {"outcome": "selected", "optionId": "never offered"}}}, False),
        ({"result": {"outcome": {"outcome": "_new", "optionId": "allow_once"}}}, False),
        ({"result": None}, False),
        ({"error": {"code": -32601, "message": "What?"}}, False),
    ],
)
def test_only_a_clear_yes_approves(world, model, response, allowed):
    model.on("go", WRITE, "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    assert [each["kind"] for each in ask["params"]["options"]] == ["allow_once", "allow_always", "reject_once"]
    assert ask["params"]["toolCall"]["content"][0]["newText"] == "new\n"
    assert editor.thread.call("Write new.txt")["status"] == "pending"
    editor.write({"id": ask["id"]} | response)
    assert editor.stop_reason(turn) == "end_turn"
    assert (world.workspace / "new.txt").exists() == allowed
    assert editor.thread.call("Write new.txt")["status"] == ("completed" if allowed else "failed")


def test_a_change_is_approved_as_one_diff(world, model):
    middle = "same\n" * 20
    path = str(world.write("a.txt", f"top\n{middle}end\n"))
    model.on("go", call("read", path="a.txt"), call("write", path="a.txt", content=f"TOP\n{middle}END\n"))
    editor = Editor(world).new()
    editor.begin("go")
    asked = editor.next_ask()["params"]["toolCall"]
    diff, _reason = asked["content"]
    assert asked["locations"] == [{"path": path}]
    assert diff == {"type": "diff", "path": path, "oldText": f"top\n{middle}end\n", "newText": f"TOP\n{middle}END\n"}


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ({"command": "touch a"}, "Run touch a"),
        ({"command": "touch a\nrm b"}, "Run touch a…\n```\ntouch a\nrm b\n```"),
        ({"command": "touch a", "escape": "whole"}, "It runs outside the sandbox. Run touch a"),
    ],
)
def test_the_title_of_an_approval_has_all_that_is_allowed(world, model, arguments, title):
    model.on("go", call("bash", **arguments))
    editor = Editor(world).new()
    editor.begin("go")
    assert editor.next_ask()["params"]["toolCall"]["title"] == title


def test_always_is_remembered(world, model):
    model.on("go", call("bash", command="touch made"), call("bash", command="touch made"), "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    assert "```\ntouch made\n```" in shown(ask["params"]["toolCall"])
    editor.choose(ask, "allow_always")
    assert editor.stop_reason(turn) == "end_turn" and len(editor.asks) == 1


def test_an_approval_that_another_client_answers_is_withdrawn(world, model):
    model.on("go", WRITE, "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    native = world.connect()
    native.call("session/subscribe", sessionId=editor.session)
    native.call("approval/respond", approvalId=native.wait_for("approval.requested")["approvalId"], decision="allow")
    editor.until(lambda: editor.withdrawn == [ask["id"]])
    editor.answer(ask, outcome={"outcome": "cancelled"})
    assert editor.stop_reason(turn) == "end_turn"
    assert editor.thread.call("Write")["status"] == "completed"


@pytest.mark.parametrize(
    "response",
    [{"result": {"outcome": {"outcome": "cancelled"}}}, {"error": {"code": -32800, "message": "Cancelled"}}, None],
)
def test_cancelling_at_an_approval_takes_no_further_step(world, model, response):
    model.on("go", WRITE, "ok")
    editor = Editor(world).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    editor.write({"id": ask["id"]} | response) if response else editor.notify(
        "session/cancel", sessionId=editor.session
    )
    assert editor.stop_reason(turn) == "cancelled"
    assert len(model.requests) == 1 and not (world.workspace / "new.txt").exists()


def ask_question(world, model, capabilities, **options):
    model.on("go", call("question", question="Which one?", **options), lambda request: request.results[0])
    editor = Editor(world, capabilities).new()
    return editor, editor.begin("go")


@pytest.mark.parametrize(
    ("response", "told"),
    [
        ({"action": "accept", "content": {"answer": "red"}}, "answered: red"),
        ({"action": "accept", "content": {"answer": "red", "other": "green"}}, "answered: green"),
        ({"action": "decline", "content": {"answer": "red"}}, "No answer"),
        ({"action": "cancel"}, "No answer"),
    ],
)
def test_a_question_is_a_form(world, model, response, told):
    editor, turn = ask_question(world, model, FORMS, options=["red", "blue"])
    ask = editor.next_ask()
    assert (ask["method"], ask["params"]["message"]) == ("elicitation/create", "Which one?")
    assert ask["params"]["requestedSchema"]["properties"]["answer"]["enum"] == ["red", "blue"]
    editor.answer(ask, **response)
    editor.reply(turn)
    assert told in editor.thread.messages()[0]


@pytest.mark.parametrize(("index", "told"), [(0, "No answer"), (2, "answered: blue"), (3, "No answer")])
def test_without_forms_a_question_is_a_choice(world, model, index, told):
    editor, turn = ask_question(world, model, {}, options=["red", "blue"])
    ask = editor.next_ask()
    assert ask["method"] == PERMISSION
    editor.choose(ask, ask["params"]["options"][index]["optionId"])
    editor.reply(turn)
    assert told in editor.thread.messages()[0]


def test_a_client_that_hides_the_names_of_options_is_given_no_choice(world, model):
    model.on("go", call("question", question="Which one?", options=["red", "blue"]), lambda request: request.results[0])
    editor = Editor(world, initialize=False)
    editor.call("initialize", protocolVersion=1, clientInfo={"name": "CodeCompanion.nvim", "version": "1.0.0"})
    editor.new().prompt("go")
    assert "No answer" in editor.thread.messages()[0] and not editor.asks


def test_with_neither_forms_nor_options_the_model_is_told_to_ask_in_its_reply(world, model):
    editor, turn = ask_question(world, model, {})
    editor.reply(turn)
    assert "No answer" in editor.thread.messages()[0] and not editor.asks
