"""ACP: children as sessions of their own, and folded into tool calls."""

import threading

import pytest
from support.acp import SUBAGENTS, Editor, shown, text
from support.model import HANG, Refusal, Stream, call, chunk, task

EITHER = pytest.mark.parametrize("capabilities", [{}, SUBAGENTS], ids=["folded", "subagents"])


def fan_out(world, model, capabilities):
    """The root starts a reader, and a lead whose own child writes a file. Gives the editor and the one approval."""
    world.write("a.txt", "a\n")
    model.on("go", [task("read it", "explore"), task("lead it")], "Root's answer")
    thinking = Stream([chunk(reasoning_content="Reader's thought"), chunk(content="Reader's answer"), chunk("stop")])
    model.on("read it", call("read", path="a.txt"), thinking)
    model.on(
        "lead it", [call("todo", items=[{"text": "Lead", "status": "pending"}]), task("write it")], "Lead's answer"
    )
    model.on("write it", call("write", path="b.txt", content="b\n"), "Writer's answer")
    editor = Editor(world, capabilities).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    editor.choose(ask, "allow_once")
    assert editor.stop_reason(turn) == "end_turn"
    return editor, ask["params"]


@EITHER
def test_nothing_of_a_child_is_shown_as_its_parents(world, model, capabilities):
    editor, _ = fan_out(world, model, capabilities)
    loaded = Editor(world, capabilities).reopen("session/load", editor.session)
    for thread in (editor.thread, loaded.thread):
        assert thread.messages() == ["Root's answer"]
        assert not thread.of("agent_thought_chunk") and not thread.of("plan")
    assert loaded.thread.messages("user_message_chunk") == ["go"]
    assert (loaded.thread.calls, loaded.thread.children) == (editor.thread.calls, editor.thread.children)


def test_children_are_sessions_for_a_client_that_can_show_them(world, model):
    editor, ask = fan_out(world, model, SUBAGENTS)
    reader = editor.thread.child("read it")
    assert (reader["title"], reader["state"]) == ("explore", {"state": "idle", "stopReason": "end_turn"})
    assert {"type": "session", "sessionId": reader["sessionId"]} in editor.thread.call("explore")["content"]
    reading = editor.threads[reader["sessionId"]]
    assert reading.messages() == ["Reader's answer"] and reading.call("Read a.txt")["status"] == "completed"
    (task_given,) = reading.of("session_message")
    assert (task_given["senderSessionId"], task_given["content"]) == (editor.session, [text("read it")])
    assert not reading.of("user_message_chunk")

    lead = editor.threads[editor.thread.child("lead it")["sessionId"]]
    assert lead.of("plan") and lead.messages() == ["Lead's answer"]
    assert (ask["sessionId"], ask["toolCall"]["title"]) == (lead.child("write it")["sessionId"], "Write b.txt")
    states = [each["state"]["state"] for each in lead.of("subagent_update") if "state" in each]
    assert states == ["running", "requires_action", "running", "idle"]

    child = {"sessionId": reader["sessionId"], "cwd": editor.cwd, "prompt": [text("go")], "modeId": "auto"}
    for method in ("prompt", "load", "resume", "close", "set_mode"):
        assert editor.error(f"session/{method}", **child).code == -32602


def test_children_are_tool_calls_for_any_other(world, model):
    editor, ask = fan_out(world, model, {})
    assert list(editor.threads) == [editor.session]
    assert (ask["sessionId"], ask["toolCall"]["title"]) == (editor.session, "main › general › general: Write b.txt")
    assert "explore: read it · Read a.txt" in editor.thread.titles()
    assert "main › general: general: write it · waiting for you" in editor.thread.titles()
    assert sorted(each["title"] for each in editor.thread.calls.values()) == [
        "explore: read it",
        "general: lead it",
        "main › general › general: Write b.txt",
        "main › general: general: write it",
    ]
    assert "Reader's answer" in shown(editor.thread.call("explore"))
    assert all(item["type"] != "session" for each in editor.thread.calls.values() for item in each["content"])


def test_a_folded_childs_changes_are_diffs_of_its_call(world, model):
    model.on("go", task("write it"), "ok")
    model.on("write it", call("write", path="b.txt", content="b\n"), "ok")
    editor = Editor(world).new("edit")
    editor.prompt("go")
    (only,) = editor.thread.calls.values()
    assert only["content"][-1] == {"type": "diff", "path": f"{editor.cwd}/b.txt", "newText": "b\n"}


def test_a_folded_childs_title_says_when_it_waits_for_the_model(world, model):
    world.settings(f"model: p/m\nproviders: {{p: {{base_url: '{model.url}', max_concurrent: 1}}}}")
    go_on = threading.Event()
    model.on("go", [task("child 1"), task("child 2")], "ok")
    model.on("child", Stream([go_on, chunk(content="ok"), chunk("stop")]))
    editor = Editor(world).new()
    turn = editor.begin("go")
    editor.until(lambda: "general: child 2 · queued for the model" in editor.thread.titles())
    go_on.set()
    editor.reply(turn)
    assert "general: child 2 · thinking" in editor.thread.titles()


def test_a_folded_child_that_the_user_prompts_again_is_a_new_call(world, model):
    model.on("go", task("child"), "Root's answer")
    model.on("child", "First")
    model.on("more", "Second")
    editor = Editor(world).new()
    editor.prompt("go")
    native = world.connect()
    (child,) = native.call("session/list", parentId=editor.session)["sessions"]
    native.call("session/prompt", sessionId=child["sessionId"], prompt="more")
    editor.until(lambda: [each["status"] for each in editor.thread.calls.values()] == ["completed"] * 2)
    assert "Second" in shown(list(editor.thread.calls.values())[1])
    assert editor.thread.messages() == ["Root's answer"]


def test_one_child_can_be_cancelled_and_another_can_fail(world, model):
    model.on("go", [task("hang"), task("fail"), task("work")], "Root's answer")
    model.on("hang", Stream([HANG]))
    model.on("fail", Refusal(404, '{"error": "no such model"}'))
    model.on("work", "ok")
    editor = Editor(world, SUBAGENTS).new()
    turn = editor.begin("go")
    editor.until(lambda: len(editor.thread.children) == 3)
    editor.notify("session/cancel", sessionId=editor.thread.child("hang")["sessionId"])
    assert editor.stop_reason(turn) == "end_turn"
    states = [editor.thread.child(name)["state"] for name in ("hang", "fail", "work")]
    assert [state["stopReason"] for state in states] == ["cancelled", "error", "end_turn"]
    assert "no such model" in states[1]["error"]["message"]


@EITHER
def test_cancelling_the_root_ends_every_child_before_the_reply(world, model, capabilities):
    model.on("go", [task("hang"), task("write it")], "ok")
    model.on("hang", Stream([HANG]))
    model.on("write it", call("write", path="b.txt", content="b\n"))
    editor = Editor(world, capabilities).new()
    turn = editor.begin("go")
    ask = editor.next_ask()
    editor.notify("session/cancel", sessionId=editor.session)
    assert editor.stop_reason(turn) == "cancelled"
    assert editor.withdrawn == [ask["id"]]
    assert {each["status"] for thread in editor.threads.values() for each in thread.calls.values()} == {"failed"}
    assert all(each["state"]["stopReason"] == "cancelled" for each in editor.thread.children.values())


@EITHER
def test_a_command_goes_straight_to_its_agent(world, model, capabilities):
    model.on("where is it?", "In a.txt")
    editor = Editor(world, capabilities).new()
    assert editor.prompt("/explore where is it?") == "end_turn"
    assert len(model.requests) == 1
    assert editor.thread.messages() == ["**explore:**\n\nIn a.txt"] and not editor.thread.of("user_message_chunk")
    assert editor.thread.call("explore")["status"] == "completed"


@EITHER
def test_a_background_childs_report_is_not_shown_as_a_message(world, model, capabilities):
    go_on = threading.Event()
    model.on("go", task("slow", background=True), "Started")
    model.on("slow", Stream([go_on, chunk(content="Slow answer"), chunk("stop")]))
    model.on("", "Heard")
    editor = Editor(world, capabilities).new()
    turn = editor.begin("go")
    editor.until(lambda: editor.thread.messages() == ["Started"])
    assert editor.thread.call("general")["status"] == ("completed" if capabilities else "in_progress")
    go_on.set()
    editor.reply(turn)
    assert editor.thread.messages() == ["Started", "Heard"] and not editor.thread.of("user_message_chunk")
    assert capabilities or "Slow answer" in shown(editor.thread.call("general"))
