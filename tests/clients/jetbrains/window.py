"""The plugin's panel in a window of its own under Xvfb, worked through driver/Driver.java."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.model import PATIENCE
from support.world import BINARY

KEYS = {" ": "SPACE", "@": "SHIFT+2", "#": "SHIFT+3", "/": "SLASH", ".": "PERIOD"}


class Window:
    def __init__(self, *java_options):
        self.xvfb = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x900x24", "-nolisten", "tcp", "-r"],  # No key repeats.
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        env = {"DISPLAY": f":{self.xvfb.stdout.readline().strip()}", "LANG": "C.UTF-8", "PATH": os.environ["PATH"]}
        options = ["-Dawt.useSystemAAFontSettings=on", "-Dflatlaf.useNativeLibrary=false", *java_options]
        command = ["java", *options, "-cp", os.environ["JETBRAINS_CLASSPATH"], "driver.Driver", str(int(PATIENCE))]
        self.driver = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.communicate()
        self.xvfb.terminate()
        self.xvfb.communicate()

    def order(self, verb, **details):
        print(json.dumps({"verb": verb, **details}), file=self.driver.stdin, flush=True)
        reply = json.loads(self.driver.stdout.readline())
        assert "error" not in reply, f"{verb} {str(details)[:200]}: {reply['error'][:6000]}"
        return reply["result"]

    def open(self, world, installed=True, settings=None):
        """With `installed`, the program is on the PATH that the IDE gives, which is not the JVM's own."""
        folder = world.root / "bin"
        folder.mkdir()
        if installed:
            (folder / "subagentd").symlink_to(BINARY)
        path = f"{folder}:{world.env['PATH']}" if installed else str(folder)
        self.order("project", text=str(world.workspace), variables=world.env | {"PATH": path})
        self.order("settings", variables=settings or {})
        self.order("open")

    @contextmanager
    def frozen(self):
        """As in a long pause for garbage collection."""
        self.driver.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.driver.send_signal(signal.SIGCONT)

    def see(self, part, text=""):
        """Waits until the part shows the text, and gives all that it shows. An enabled button reads [so]."""
        return self.order("see", part=part, text=text, flag=True)

    def see_no(self, part, text):
        return self.order("see", part=part, text=text, flag=False)

    def click(self, part, text="", button=1):
        self.order("click", part=part, text=text, number=button)

    def press(self, *chords):
        self.order("keys", texts=chords)

    def focus(self, part):
        self.click(part)
        self.order("focused", part=part)

    def type(self, text):
        self.press(*(KEYS.get(each, f"SHIFT+{each}" if each.isupper() else each.upper()) for each in text))

    def paste(self, text, part="Prompt"):
        self.focus(part)
        self.order("copy", text=text)
        self.press("CONTROL+V")

    def send(self, prompt):
        self.paste(prompt)
        self.press("ENTER")

    def new_session(self):
        self.click("New Session")
        self.see("Transcript", "Ask for a change")

    def pick(self, picker, choice):
        self.click(picker)
        self.click("Choices", choice)

    def asked(self, call):
        """Waits until the panel makes this call to the IDE, and gives its arguments."""
        return self.order("asked", text=call)[1:]

    def photograph(self, name):
        """With SUBAGENTD_SCREENSHOTS set to a folder, keeps a picture in each theme there."""
        if folder := os.environ.get("SUBAGENTD_SCREENSHOTS"):
            for dark, theme in (True, "dark"), (False, "light"):
                self.order("theme", flag=dark)
                self.order("photograph", text=str(Path(folder, f"{name}-{theme}.png").resolve()))
