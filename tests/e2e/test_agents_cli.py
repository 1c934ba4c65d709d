import json

from support.model import task
from support.terminal import Terminal


def test_a_new_agent_is_usable_at_once_and_can_be_deleted(world, model):
    made = world.cli(
        "agents", "new", "doc-writer", "--description", "Writes: docs #1", "--prompt", "Write.", "--tools", "read,write"
    )
    assert made.stdout == f"{world.workspace}/.subagentd/agents/doc-writer.md\n", made.stderr
    model.on("job", "ok")
    world.use(task("job", "doc-writer"))
    assert model.to("job")[0].tools == ["read", "write"] and "- doc-writer: Writes: docs #1" in model.requests[0].system

    for name in ("doc-writer", "Bad Name"):
        assert world.cli("agents", "new", name, "--description", "d", "--prompt", "p").returncode == 1
    assert world.cli("agents", "new", "incomplete").returncode == 2

    client = world.connect()
    assert client.call("agent/delete", workspace=str(world.workspace), name="doc-writer")["path"] == made.stdout.strip()
    assert "doc-writer" not in world.cli("agents", "list").stdout
    assert client.error("agent/delete", workspace=str(world.workspace), name="main")


def test_on_a_terminal_new_is_a_form_that_keeps_what_was_typed(world):
    terminal = Terminal(world, "agents", "new")
    answers = [("Name", "My Agent"), ("When", "For tests."), ("instructions", "Test."), ("Tools", ""), ("Model", "")]
    answers += [("all your projects", "y"), ("Name [My Agent]", "my-agent"), ("Tools [", "")]
    for question, answer in answers:
        terminal.expect(question)
        terminal.type(answer + "\n")
    assert terminal.finish() == 0
    shown = json.loads(world.cli("agents", "show", "--json", "my-agent").stdout)
    assert (shown["agent"]["scope"], shown["agent"]["description"], shown["prompt"]) == ("user", "For tests.", "Test.")


def test_import_keeps_a_files_meaning(world):
    file = world.write(
        world.root / "download/reviewer.md", "---\nname: reviewer\ndescription: d\ntools: Read, Grep\n---\nHi"
    )
    assert world.cli("agents", "import", file).returncode == 0
    agents = json.loads(world.cli("agents", "list", "--json").stdout)["agents"]
    (tools,) = [agent["tools"] for agent in agents if agent["name"] == "reviewer"]
    assert (tools["grep"], tools["bash"]) == ("default", "deny")


def test_show_gives_the_effective_tools_and_model_and_why(world):
    settings = world.settings("permission: {grep: deny}")
    file = world.agent("a", tools=["read", "grep", "edit"], model="no-such-model")
    shown = world.cli("agents", "show", "A").stdout
    for line in (
        "read       allow  the mode allows it",
        "edit       ask    changes need approval in ask mode",
        f"grep       deny   {settings}:1 denies grep",
        f"bash       deny   {file}:4 denies bash",
        "model  env/scripted (",
    ):
        assert line in shown
    assert "no-such-model" in shown


def test_check_exits_1_on_an_error_and_a_run_points_to_it(world, model):
    assert world.cli("agents", "check").returncode == 0
    file = world.agent("broken", tools=7.5, mode="sideways")
    checked = world.cli("agents", "check")
    assert checked.returncode == 1 and f"{file}:" in checked.stdout and ": error: " in checked.stdout
    model.on("go", "ok")
    assert "subagentd agents check" in world.cli("run", "go").stderr
