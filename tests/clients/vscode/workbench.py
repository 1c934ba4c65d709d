"""The real VS Code workbench: code-server with the packaged extension, and a window on it in Chromium."""

import json
import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect
from support.model import PATIENCE
from support.world import BINARY

PREFIX = Path(os.environ["CODE_SERVER"])
CODE_SERVER = [PREFIX / "bin/node", PREFIX / "share/code-server/out/node/entry.js"]
SERVING = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-proxy".split()

SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.view.alwaysShowHeaderActions": True,
}
THEMES = {
    "light": "Light Modern",
    "high-contrast": "Default High Contrast",
    "dark": "Dark Modern",
}

expect.set_options(timeout=PATIENCE * 1000)


def install_extension(folder):
    env = {"HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    command = [*CODE_SERVER, "--extensions-dir", folder / "extensions", "--install-extension", os.environ["VSIX"]]
    subprocess.run(command, env=env, check=True, capture_output=True)
    return folder / "extensions"


def install_daemon(world):
    (world.root / "bin").mkdir()
    (world.root / "bin/subagentd").symlink_to(BINARY)


@contextmanager
def open_window(browser, extensions, world, *options):
    """The editor has the world's environment. It takes PATH from a login shell."""
    data = world.root / "editor"
    world.write(data / "User/settings.json", json.dumps(SETTINGS))
    world.write(data / "Machine/settings.json", "{}")  # The one of the two that is watched for changes.
    world.write(world.home / ".profile", f"PATH={world.root}/bin:{world.env['PATH']}\n")
    env = {"EXTENSIONS_GALLERY": "{}", "SHELL": "/bin/sh"}
    arguments = [*CODE_SERVER[1:], "--user-data-dir", data, "--extensions-dir", extensions, *SERVING, *options]
    server = world.spawn(*arguments, binary=CODE_SERVER[0], env=env, stderr=subprocess.STDOUT)
    try:
        address = next(found[1] for line in server.stdout if (found := re.search(r"listening on (http\S+)", line)))
        threading.Thread(target=server.stdout.read, daemon=True).start()
        with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
            context.set_default_timeout(PATIENCE * 1000)
            window = Window(context, f"{address}?folder={world.workspace}", data / "Machine/settings.json")
            try:
                yield window
            finally:
                window.snap(f"last-{world.root.name}")
    finally:
        os.killpg(server.pid, signal.SIGKILL)


class Window:
    def __init__(self, context, address, settings_file):
        self.settings_file = settings_file
        self.hosts = set()
        context.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        self.page = context.new_page()
        self.page.goto(address)
        self.keys = self.page.keyboard
        self.icon = self.page.locator(".activitybar").get_by_role("tab", name="Subagents")
        self.notifications = self.page.locator(".notifications-toasts")
        self.list = self.page.locator(".quick-input-widget")
        self.chat = self.webview('[src*="purpose=webviewView"]')
        self.panel = self.webview(':not([src*="purpose=webviewView"])')
        self.box = self.chat.get_by_role("textbox", name="Prompt")
        self.ask = self.chat.get_by_role("region", name="Waiting for you")
        self.transcript = self.chat.get_by_role("region", name="Conversation")
        self.icon.click()
        expect(self.box).to_be_visible()

    def webview(self, which):
        return self.page.frame_locator(f"iframe.webview.ready{which}").frame_locator("#active-frame")

    def command(self, title):
        self.page.locator(".command-center-center").click()
        self.search(f">{title}")
        self.pick(title)

    def pick(self, label):
        self.row(label).click()

    def search(self, text):
        self.list.get_by_role("textbox").fill(text)

    def row(self, label):
        return self.list.locator(".monaco-list-row").filter(has_text=label).first

    def open(self, name):
        self.page.locator(".command-center-center").click()
        self.search(name)
        self.pick(Path(name).name)
        expect(self.tab(Path(name).name)).to_have_attribute("aria-selected", "true")
        expect(self.page.locator(".editor-instance .monaco-editor.focused .view-line").first).to_be_visible()

    def tab(self, name):
        return self.page.locator(".tabs-container").get_by_role("tab").filter(has_text=name)

    def button(self, name, within=None):
        return (within or self.chat).get_by_role("button", name=name, exact=True)

    def picker(self, what):
        return self.chat.get_by_title(f"Choose the {what}", exact=True)

    def agent_row(self, text):
        return self.page.locator(".pane-body").get_by_role("treeitem").filter(has_text=text)

    def card(self, agent):
        return self.chat.locator(f".card:has(> .head strong:text-is('{agent}'))")

    def open_card(self, agent):
        self.card(agent).locator("> .head").click()
        return self.card(agent).locator("> .body")

    def send(self, prompt):
        self.box.fill(prompt)
        self.box.press("Enter")
        expect(self.box).to_have_value("")

    def configure(self, **settings):
        self.settings_file.write_text(json.dumps(settings))

    def widen(self, pixels=480):
        bar = self.page.locator(".part.sidebar").bounding_box()
        self.page.mouse.move(bar["x"] + bar["width"], 400)
        self.page.mouse.down()
        self.page.mouse.move(bar["x"] + pixels, 400)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)

    def photograph(self, name):
        """For people to look at, if SCREENSHOTS names a folder."""
        if "SCREENSHOTS" not in os.environ:
            return
        self.page.mouse.move(0, 0)
        for kind, theme in THEMES.items():
            self.configure(**{"workbench.colorTheme": theme})
            expect(self.chat.locator("body")).to_have_attribute("data-vscode-theme-kind", f"vscode-{kind}")
            self.snap(f"{name}-{kind}")

    def snap(self, name):
        if "SCREENSHOTS" in os.environ:
            self.page.screenshot(path=Path(os.environ["SCREENSHOTS"]) / f"{name}.png")

    def tidy(self):
        if self.list.is_visible():
            self.keys.press("Escape")
        if self.tab("").count():
            self.command("View: Close All Editors")
        if self.notifications.locator(".notification-toast").count():
            self.command("Notifications: Clear All Notifications")
        self.button("New Chat", self.page).click()
        expect(self.chat.get_by_role("heading", name="Work with subagents")).to_be_visible()
        self.box.fill("")
        for _ in range((chips := self.chat.locator(".composer .chip button")).count()):
            chips.first.click()
