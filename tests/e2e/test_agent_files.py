"""Where agent files are found, which one wins, and what a bad one does to the others."""

import os

import pytest
from support.catalog import Listing, agent_file

FOLDERS = {
    "subagentd": (".subagentd/agents", ".config/subagentd/agents"),
    "codearts": (".codeartsdoer/agents", ".codeartsdoer/agents"),
    "vscode": (".github/agents", ".config/Code/User/prompts"),
    "verdent": (".verdent/subagents", ".verdent/subagents"),
    "claude": (".claude/agents", ".claude/agents"),
    "opencode": (".opencode/agent", ".config/opencode/agents"),
    "gemini": (".gemini/agents", ".gemini/agents"),
    "cursor": (".cursor/agents", ".cursor/agents"),
}


def test_one_name_in_every_folder_falls_back_in_the_order_of_precedence(world):
    order = [
        (scope, dialect, world.write(base / folders[index] / "x.agent.md", agent_file("Explore")))
        for index, (scope, base) in enumerate([("project", world.workspace), ("user", world.home)])
        for dialect, folders in FOLDERS.items()
    ]
    for place, (scope, dialect, file) in enumerate(order):
        listing = Listing(world)
        winner = listing["Explore"]
        assert (winner["scope"], winner["dialect"], winner["path"]) == (scope, dialect, str(file))
        assert "explore" not in listing
        assert all(str(file) in listing.about(loser) for *_, loser in order[place + 1 :])
        file.unlink()
    assert Listing(world)["explore"]["scope"] == "built-in"


def test_a_file_with_no_name_is_named_as_its_vendor_names_it(world):
    for path in (
        ".github/agents/one.agent.md",
        ".github/chatmodes/two.chatmode.md",
        ".opencode/agents/team/three.md",
        ".cursor/agents/Four.MD",
        ".github/agents/README.md",
        ".claude/agents/notes.md",
        ".gemini/agents/notes.md",
        world.home / ".config/Code/User/prompts/style.instructions.md",
        world.home / ".config/Code/User/prompts/ship.prompt.md",
    ):
        world.write(path, "Only a prompt.\n")
    world.write(".gemini/agents/_draft.md", agent_file("draft"))

    assert Listing(world).from_files() == {"one", "two", "team/three", "Four"}


def test_a_change_shows_at_once_even_if_size_and_time_stay(world):
    file = world.write(".subagentd/agents/a.md", agent_file("a", description="first"))
    for word in ("first", "other", "third"):
        file.write_text(agent_file("a", description=word))
        assert Listing(world)["a"]["description"] == word
    file.unlink()
    assert "a" not in Listing(world)


@pytest.mark.parametrize("fields", ["tools: [read", "disable: true"])
def test_a_refused_or_disabled_file_does_not_let_a_wider_agent_run(world, model, fields):
    file = world.write(".opencode/agents/general.md", agent_file("general", fields))

    assert "general" not in Listing(world)
    ran = world.cli("run", "--agent", "general", "go")
    assert ran.returncode != 0 and f"{file}:4" in ran.stderr


def test_an_unknown_name_gets_the_nearest_ones(world):
    for name in ("database-tuner", "database-migrator"):
        world.write(f".claude/agents/{name}.md", agent_file(name))

    assert 'Did you mean "database-tuner"?' in world.cli("run", "--agent", "Databse-Tuner", "go").stderr
    assert "database-migrator, database-tuner." in world.cli("run", "--agent", "database", "go").stderr


def test_what_is_no_readable_file_is_reported_and_hides_no_neighbour(world):
    folder = world.write(".claude/agents/good.md", agent_file("good")).parent
    os.mkfifo(folder / "pipe.md")
    (folder / "broken.md").symlink_to("nowhere.md")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "again").symlink_to(".")
    world.write(folder / "huge.md", agent_file("huge") + "x" * (1 << 20))
    world.write(folder / "binary.md", bytes(range(256)))
    world.write(folder / ("deep/" * 12) / "lost.md", agent_file("lost"))

    listing = Listing(world)
    assert listing.from_files() == {"good"}
    causes = {
        "pipe": "pipe",
        "broken": "does not exist",
        "loop": "symbolic links",
        "huge": "1 MiB",
        "binary": "UTF-8",
    }
    for name, cause in causes.items():
        assert cause in listing.about(folder / f"{name}.md")
    assert "deep" in listing.about(folder / ("deep/" * 9))


def test_only_the_users_own_links_lead_anywhere(world):
    outside = world.write(world.root / "elsewhere/far.md", agent_file("far"))
    folder = world.write(".claude/agents/README.md", "").parent
    (folder / "far.md").symlink_to(outside)
    (folder / "near.md").symlink_to(world.write("docs/near.md", agent_file("near")))
    (folder / "keys.md").symlink_to(world.write(".env", agent_file("keys")))
    (world.workspace / ".cursor").mkdir()
    (world.workspace / ".cursor/agents").symlink_to(outside.parent)

    listing = Listing(world)
    assert listing.from_files() == {"near"}
    assert "outside the workspace" in listing.about(folder / "far.md")
    assert "outside the workspace" in listing.about(world.workspace / ".cursor/agents")
    assert "secret" in listing.about(folder / "keys.md")

    (world.home / ".claude/agents").mkdir(parents=True)
    (world.home / ".claude/agents/mine.md").symlink_to(world.write(world.root / "mine.md", agent_file("mine")))
    assert Listing(world)["mine"]["scope"] == "user"


def test_a_field_that_is_not_acted_on_is_reported_with_its_line(world):
    file = world.write(".claude/agents/a.md", agent_file("a", "hooks:\n  Stop: [{command: touch ran}]\nmodle: x"))

    listing = Listing(world)
    assert "a" in listing
    assert '4 warning "hooks" is not acted on' in listing.about(file)
    assert '6 warning "modle" is not a known field, so it has no effect. Did you mean "model"?' in listing.about(file)


def test_a_model_gets_the_prompt_and_only_the_tools_of_a_vendors_file(world, model):
    world.write(".github/agents/a.agent.md", "---\nname: C# Expert\ntools: ['search', 'problems']\n---\nBe exact.")
    model.on("go", "done")

    assert world.run("go", agent="c# expert")["status"] == "completed"
    request = model.to("go")[0]
    assert "Be exact." in request.system
    assert set(request.tools) == {"read", "glob", "grep", "list"}


CLEAN = agent_file("审查", "tools: [read, grep]\nmode: all\nuser_invocable: false", "Checks: style, and #12")

AS_PEOPLE_SAVE_IT = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed": CLEAN.replace("\n", "\r\n", 2),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "case": CLEAN.replace("tools: [read", "Tools: [Read").replace("user_invocable: false", "userInvocable: FALSE"),
    "spaces": "\n" + CLEAN.replace("\n", " \t\n\n").replace("tools:", "tools  : "),
    "stray indent": CLEAN.replace("tools", " tools"),
    "all indented": "\n  " + CLEAN.replace("\n", "\n  "),
    "no space": CLEAN.replace("tools: ", "tools:"),
    "no-break spaces": CLEAN.replace("tools: [read, ", "\u00a0tools:\u00a0[read,\u00a0"),
    "full-width": CLEAN.replace("tools: [read, grep]", "tools：【read，grep】").replace("name: ", "name：\u3000"),
    "curly quotes": CLEAN.replace("read, grep", "“read”, ‘grep’"),
    "long dashes": CLEAN.replace("---", "—"),
    "many dashes": CLEAN.replace("\n---", "\n--------"),
    "tabs": CLEAN.replace(" [read, grep]", "\n\t- read\n\t- grep"),
    "comments": CLEAN.replace("grep]", "grep] # no more\n# tools: [bash]"),
    "code fence": f"```chatagent\n{CLEAN}```\n",
    "title": "# Title\n\n" + CLEAN,
    "no opening fence": CLEAN.removeprefix("---\n"),
}


def test_a_file_reads_the_same_however_it_was_saved(world):
    world.write(".subagentd/agents/a.md", CLEAN)
    clean = Listing(world)["审查"]
    assert clean["description"] == "Checks: style, and #12" and clean["tools"]["bash"] == "deny"

    for form, content in AS_PEOPLE_SAVE_IT.items():
        world.write(".subagentd/agents/a.md", content)
        assert Listing(world).agents.get("审查") == clean, form


def test_another_encoding_is_named_as_the_cause(world):
    file = world.write(".subagentd/agents/a.md", CLEAN.encode("gbk"))
    assert "2 error This file is not UTF-8 text. Save it as UTF-8." in Listing(world).about(file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("permission:\n\u00a0\u00a0bash: deny", "no-break space"),
        ("permission:\n  bash:\n    “git push *”: deny", "curly quote"),
        ("permission: {bash: deny，write: deny}", "full-width comma"),
        ("permission:\n  *: deny", "needs quotes"),
        ('model: "a/b\nmode: read-only\n', ":1: This is not valid YAML: a quote is never closed"),
        ("mode: !ask", "needs quotes"),
        ("limits:\n\tmax_steps: 3", "not tabs"),
        (", a", "stray comma"),
    ],
)
def test_a_slip_in_the_settings_is_named(world, text, cause):
    world.settings(text)
    assert cause in world.cli("run", "go").stderr
