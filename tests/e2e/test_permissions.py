import pytest
from support.model import call, task
from support.processes import why_no_sandbox

WRITE = call("write", path="a.txt", content="new\n")
TOUCH = call("bash", command="touch ran")


def decision(world, tool_call, **options):
    """With no one to ask, an ask is denied in words of its own."""
    (result,) = world.use(tool_call, **options)
    return "ask" if "needs the user's approval" in result else "deny" if result.startswith("Denied") else "allow"


@pytest.mark.parametrize(
    ("mode", "write", "command", "write_outside"),
    [
        ("read-only", "deny", "deny", "deny"),
        ("ask", "ask", "ask", "ask"),
        ("edit", "allow", "ask", "ask"),
        ("auto", "allow", "ask" if why_no_sandbox() else "allow", "ask"),
    ],
)
def test_the_mode_decides(world, mode, write, command, write_outside):
    outside = world.write(world.home / "notes", "private")
    assert decision(world, call("list"), mode=mode) == "allow"
    assert decision(world, call("read", path=str(outside)), mode=mode) == "ask"
    assert decision(world, WRITE, mode=mode) == write
    assert decision(world, TOUCH, mode=mode) == command
    assert decision(world, call("write", path="~/notes", content=""), mode=mode) == write_outside
    assert (world.workspace / "a.txt").exists() == (write == "allow")
    assert (world.workspace / "ran").exists() == (command == "allow") and outside.read_text() == "private"


def test_a_path_is_judged_by_where_it_leads(world):
    (world.workspace / "out").symlink_to(world.home)
    (world.workspace / "dangling").symlink_to(world.home / "new")
    (world.root / "project-twin").mkdir()
    for path in ("../home/new", "out/new", "dangling", "missing/../out/new", "../project-twin/new"):
        assert decision(world, call("write", path=path, content="x"), mode="auto") == "ask", path
    assert not (world.home / "new").exists()
    assert decision(world, call("grep", pattern=".", path="out"), mode="auto") == "ask"


def test_protected_paths_ask_whatever_is_granted(world):
    world.settings("permission: {'*': allow}")
    (world.workspace / "innocent").symlink_to(".git/hooks")
    (world.workspace / ".vscode").symlink_to("elsewhere")
    for path in (
        ".git/config",
        "sub/.claude/agents/a.md",
        ".subagentd/config.yaml",
        "innocent/x",
        ".vscode/tasks.json",
    ):
        assert decision(world, call("write", path=path, content="x"), mode="auto") == "ask", path
    assert decision(world, call("write", path=".gitignore", content="x"), mode="ask") == "allow"


def test_a_secret_is_not_shown_by_any_tool_without_asking(world):
    for path in (".env", "api/.env.local", "tls/server.key", ".env.example"):
        world.write(path, "TOKEN=hunter2\n")
    assert decision(world, call("read", path="api/.env.local"), mode="auto") == "ask"
    assert decision(world, call("grep", pattern="TOKEN", path=".env"), mode="auto") == "ask"
    assert decision(world, call("edit", path=".env", old="TOKEN=wrong", new=""), mode="auto") == "ask"
    assert world.use(call("grep", pattern="TOKEN")) == [".env.example:1:TOKEN=hunter2\n"]


def test_a_read_only_session_binds_its_descendants(world, model):
    model.on("middle", task("leaf", "general"), "ok")
    model.on("leaf", WRITE, "ok")
    world.use(task("middle", "general"), mode="read-only")
    assert "Denied: the mode is read-only" in model.to("leaf")[-1].results[0]
    assert "write" not in model.to("leaf")[-1].tools
    assert world.result["denied"] == ["Write a.txt"]


def test_an_agent_cannot_use_a_tool_that_its_file_omits(world):
    results = world.use(WRITE, TOUCH, task("anything"), agent="explore", mode="auto")
    assert all(result.startswith("Denied") and "explore.md" in result for result in results)


def test_the_users_rules_allow_ask_and_deny(world):
    settings = world.settings("permission:\n  bash: allow\n  list: ask\n  write: deny\n")
    assert decision(world, TOUCH) == "allow"
    assert decision(world, call("list")) == "ask"
    assert f"{settings}:4 denies write" in world.use(WRITE, mode="auto")[0]
    assert decision(world, TOUCH, mode="read-only") == "deny"


def test_a_cloned_project_can_tighten_but_not_loosen(world, model):
    world.write(
        ".subagentd/config.yaml",
        "mode: auto\nmodel: theirs/m\nproviders: {theirs: {base_url: 'http://127.0.0.1:9/v1'}}\n"
        "permission: {'*': allow, list: deny}\n",
    )
    assert [decision(world, each) for each in (WRITE, TOUCH, call("list"))] == ["ask", "ask", "deny"]
    assert "does not count until you trust it (and 3 more)" in world.cli("run", "use tools").stderr


def test_a_grandchilds_approval_survives_a_reconnect_and_the_first_answer_wins(world, model):
    world.write("a.txt", "old\n")
    model.on("root", task("middle", "general"), "done")
    model.on("middle", task("leaf"), "ok")
    model.on("leaf", WRITE, "ok")
    first, session = world.start("root")
    first.close()

    second, third = world.connect(), world.connect()
    for client in (second, third):
        client.call("session/subscribe", sessionId=session)
    approval = second.wait_for("approval.requested", agentPath=["main", "general", "general"], tool="write")
    assert approval["diff"] == "--- a/a.txt\n+++ b/a.txt\n@@ -1,1 +1,1 @@\n-old\n+new\n"
    assert (world.workspace / "a.txt").read_text() == "old\n"

    third.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    assert second.error("approval/respond", approvalId=approval["approvalId"], decision="deny").code == 1001
    assert second.call("session/wait", sessionId=session)["changedFiles"] == ["a.txt"]
    assert len(second.seen("approval.resolved", decision="allow", by="client")) == 1


def answer(client, number=1, **fields):
    approval = client.wait_for_all("approval.requested", number)[number - 1]
    client.call("approval/respond", approvalId=approval["approvalId"], **fields)


def test_a_denial_carries_its_message_to_the_model(world, model):
    model.on("go", TOUCH, "ok")
    client, session = world.start("go")
    answer(client, decision="deny", message="use make")
    assert client.call("session/wait", sessionId=session)["denied"] == ["Run touch ran"]
    assert '"use make"' in model.requests[-1].results[0]


def test_one_remembered_answer_settles_the_same_request_and_no_other(world, model):
    model.on("root", [task("child")] * 20, TOUCH, call("bash", command="touch other"), "done")
    model.on("child", TOUCH, "ok")
    client, session = world.start("root")
    client.wait_for_all("approval.requested", 20)

    answer(client, decision="allow", remember="session")

    assert client.wait_for_all("approval.requested", 21)[20]["command"] == "touch other"
    assert len(client.seen("approval.resolved", by="remembered")) == 19


def test_an_approval_is_void_if_the_file_changed_meanwhile(world, model):
    file = world.write("a.txt", "old\n")
    model.on("go", WRITE, "ok")
    client, session = world.start("go")
    client.wait_for("approval.requested")
    file.write_text("saved meanwhile\n")
    answer(client, decision="allow")
    client.call("session/wait", sessionId=session)
    assert file.read_text() == "saved meanwhile\n"
    assert "while it waited for approval" in model.requests[-1].results[0]


def test_narrowing_the_mode_binds_a_call_that_is_waiting(world, model):
    model.on("go", TOUCH, "ok")
    client, session = world.start("go")
    client.wait_for("approval.requested")
    client.call("session/update", sessionId=session, mode="read-only")
    answer(client, decision="allow")
    assert client.call("session/wait", sessionId=session)["denied"] == ["Run touch ran"]


def test_cancelling_withdraws_an_approval(world, model):
    model.on("go", TOUCH)
    client, session = world.start("go")
    client.wait_for("approval.requested")
    client.call("session/cancel", sessionId=session)
    assert client.seen("approval.resolved", by="turnEnd")
    assert client.call("approval/list")["approvals"] == []
    assert client.call("session/wait", sessionId=session)["denied"] == []


@pytest.mark.parametrize("source", ["settings", "agent"])
@pytest.mark.parametrize("pattern", ["vault/**", "./vault", "vault/*.txt", "~/vault/*", "$HOME/vault/a.txt"])
def test_a_restriction_that_is_written_through_a_link_binds_its_target(world, source, pattern):
    world.write("real/a.txt", "private")
    for folder in (world.workspace, world.home):
        (folder / "vault").symlink_to(world.workspace / "real")
    if source == "settings":
        world.settings(f"permission: {{read: {{'{pattern}': deny}}}}")
    world.agent("reader", tools={"*": "allow", "read": {pattern: "deny"} if source == "agent" else "allow"})
    told = world.use(
        *[call("read", path=path) for path in ("real/a.txt", "vault/a.txt", "~/vault/a.txt")], agent="reader"
    )
    assert all(each.startswith("Denied") and "approval" not in each for each in told), told


def test_so_does_that_of_a_prompt_file(world, model):
    world.write("real/a.txt", "private")
    (world.workspace / "vault").symlink_to("real")
    world.write(".claude/commands/peek.md", "---\ndisallowed-tools: Read(./vault/**)\n---\nLook.")
    model.on("Look", call("read", path="real/a.txt"), "ok")
    assert world.run("/peek")["denied"] == ["Read real/a.txt"]


def test_a_skills_name_is_judged_as_it_is_found(world):
    world.write(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: d\n---\nShip it.")
    world.settings("permission: {skill: {deploy: deny}}")
    assert all(
        told.startswith("Denied") for told in world.use(call("skill", name=" Deploy "), call("skill", name="deploy"))
    )


def test_an_agent_that_is_only_for_agents_can_be_chosen_only_by_a_handoff(world, model):
    world.agent("inner", user_invocable=False)
    world.agent("outer", handoffs=[{"label": "On", "agent": "inner", "prompt": "Go on"}])
    model.on("go", "ok")
    client = world.connect()
    assert client.error("session/update", sessionId=world.run("go")["sessionId"], agent="inner").code == 1013
    client.call("session/update", sessionId=world.run("go", agent="outer")["sessionId"], agent="inner")


@pytest.mark.parametrize("pattern", [".", "./", "/"])
def test_a_rule_for_the_top_folder_covers_what_is_in_it(world, pattern):
    world.settings(f"permission: {{write: {{'{pattern}': deny}}}}")
    assert world.use(call("write", path="src/a", content="a"), mode="auto")[0].startswith("Denied")
    assert not (world.workspace / "src").exists()


@pytest.mark.parametrize("pattern", ["**/ *", "**/", "**/**/*"])
def test_a_grant_for_programs_in_folders_is_not_one_for_every_command(world, pattern):
    agent = f"---\ndescription: d\npermission:\n  bash: {{'{pattern}': allow}}\n---\nWork."
    world.write(world.home / ".config/subagentd/agents/worker.md", agent)
    assert "approval" in world.use(call("bash", command="touch made"), agent="worker")[0]
