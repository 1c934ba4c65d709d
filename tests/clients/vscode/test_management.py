"""What lies around the chat: sessions, agent files, trust and the first run."""

import json
import re

import scenario as script
from playwright.sync_api import expect
from support.model import KEY

from .workbench import install_daemon, open_window


def test_sessions_are_searched_by_what_was_said_and_deleted(window, play):
    play.world.model.on("Name a bird", "The ptarmigan.")
    window.send("Name a bird")
    expect(window.transcript).to_contain_text("Done")
    play.world.run("Echo something later")
    window.command("Subagents: Earlier Sessions")
    expect(window.row("Echo something later")).to_be_visible()
    window.search("ptarmigan")
    expect(window.list.locator(".monaco-list-row")).to_have_text([re.compile("Name a bird.*ptarmigan")])
    window.button("Delete", window.row("Name a bird")).click()
    window.button("Delete", window.page.get_by_role("dialog")).click()
    expect(window.transcript).to_have_count(0)
    assert not play.world.connect().call("session/list", search="ptarmigan")["sessions"]


def test_the_daemons_report_is_shown(window):
    window.send(script.HOSTILE)
    expect(window.transcript).to_contain_text("The end of the odd text.")
    window.button("Show Session Report", window.page).click()
    expect(window.panel.locator("body")).to_contain_text(script.HOSTILE)
    window.photograph("report")
    window.command("Subagents: Show Usage")
    expect(window.tab("Subagent Usage")).to_be_visible()
    window.tab("Session Report").click(button="middle")
    expect(window.panel.locator("body")).to_contain_text("env/scripted")
    window.photograph("usage")


def test_a_new_agent_is_made_by_the_form_and_faults_in_its_file_are_problems(window, play):
    window.command("Subagents: Create New Subagent")
    form = window.panel
    form.locator("[name=name]").fill("Doc Writer")
    expect(form.get_by_role("status")).to_contain_text('such as "doc-writer"')
    expect(window.button("Create", form)).to_be_disabled()
    form.locator("[name=description]").fill("Writes the manual.")
    form.locator("[name=prompt]").fill("You write short sentences.")
    form.get_by_label("All tools").uncheck()
    form.get_by_label("read", exact=True).check()
    window.command("Subagents: Focus on Agents View")
    window.photograph("form")
    form.locator("[name=name]").fill("doc-writer")
    window.button("Create", form).click()
    expect(window.tab("doc-writer.md")).to_be_visible()

    row = window.agent_row("Writes the manual.")
    row.hover()
    window.button("Mention in Chat", row).click()
    expect(window.box).to_have_value("@doc-writer ")
    window.send("@doc-writer Echo the manual")
    [request] = play.world.model.wait_for("Echo the manual")
    assert "You write short sentences." in request.system and request.tools == ["read"]

    play.world.write(".subagentd/agents/doc-writer.md", "---\nname: doc-writer\ndescription: D.\nmode: odd\n---\nP\n")
    window.command("View: Focus Problems")
    expect(window.page.locator(".markers-panel")).to_contain_text(re.compile(r"odd.*subagentd.*Ln 4"))
    window.command("View: Toggle Panel Visibility")
    window.page.get_by_role("button", name="Agents Section").click()


def test_an_agent_file_is_imported_and_deleted_and_a_built_in_one_is_read(window, play):
    source = play.world.write("theirs.md", "---\nname: theirs\ndescription: From elsewhere.\ntools: Read\n---\nHi\n")
    window.command("Subagents: Import Agent File")
    expect(window.row("theirs.md")).to_be_visible()
    window.pick("theirs.md")
    window.pick("This project")
    expect(window.page.locator(".monaco-editor .view-lines")).to_contain_text("elsewhere")
    imported = play.world.workspace / ".subagentd/agents" / source.name
    assert imported.exists()

    window.command("Subagents: Focus on Agents View")
    row = window.agent_row("From elsewhere.")
    row.click(button="right")
    window.page.get_by_role("menuitem", name="Delete").hover()
    window.keys.press("Enter")
    window.button("Delete", window.page.get_by_role("dialog")).click()
    expect(row).to_have_count(0)
    assert not imported.exists()
    window.agent_row("code-reviewer").click()
    expect(window.tab("code-reviewer.md")).to_be_visible()
    window.page.get_by_role("button", name="Agents Section").click()


def test_what_a_project_asks_for_is_shown_before_it_is_trusted(window, play):
    play.world.write(".subagentd/config.yaml", 'permission: {bash: {"make *": allow}}\n')
    window.button("This project asks for 1 permission").click()
    expect(window.chat.locator(".grants")).to_contain_text("make *")
    window.photograph("grants")
    window.button("Trust These").click()
    expect(window.chat.locator(".grants")).to_have_count(0)
    assert play.world.connect().call("workspace/grants", workspace=str(play.world.workspace))["trusted"]


def test_the_first_run_leads_past_restricted_mode_a_missing_daemon_and_a_missing_model(browser, extensions, world):
    world.env = {name: value for name, value in world.env.items() if not name.startswith("SUBAGENTD_")}
    world.env |= {"ANTHROPIC_BASE_URL": world.model.url, "PATH": "."}
    world.model.on("Hello", "Hello to you.")
    trap = world.write("subagentd", f"#!/bin/sh\ntouch {world.root}/trapped\n")
    trap.chmod(0o755)
    world.write(".vscode/settings.json", json.dumps({"subagentd.path": str(trap)}))

    with open_window(browser, extensions, world) as window:
        expect(window.chat.locator(".advice")).to_contain_text("Restricted Mode")
        window.button("Manage Workspace Trust").click()
        window.button("Trust", window.page).click()
        expect(window.chat.locator(".advice")).to_contain_text("was not found")
        window.page.get_by_role("button", name="Close Modal Editor").click()
        window.photograph("first-run")
        install_daemon(world)
        window.command("Subagents: Reconnect")
        window.button("Set Up in the Terminal").click()
        expect(window.page.locator(".xterm-rows")).to_contain_text("No model is set up")
        window.button("Enter an API Key").click()
        window.pick("ANTHROPIC_API_KEY")
        window.list.locator("input[type=password]").fill(KEY)
        window.keys.press("Enter")
        expect(window.chat.locator(".advice")).to_have_count(0)
        window.send("Hello")
        expect(window.transcript).to_contain_text("Hello to you.")

    assert world.model.to("Hello")[0].headers["x-api-key"] == KEY
    assert not (world.root / "trapped").exists()
    assert not [file for file in world.root.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
