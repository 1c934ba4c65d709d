"""Each editor, with the plugin installed by the steps in its page of the manual, and used by its keys."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.schema import CHECKOUT
from support.world import BINARY

from .tmux import Tmux

NORMAL = "\x1c\x0e"  # CTRL-\ CTRL-N, which, unlike Escape, is not the start of a longer key.


def programs(variable):
    """The suite names each version to test with."""
    return [
        pytest.param(path, id=Path(path).parents[1].name) for path in os.environ.get(variable, "").split(":") if path
    ]


def only_session(world):
    [session] = world.connect().call("session/list")["sessions"]
    return session["sessionId"]


class Editor(Tmux):
    def __init__(self, world, program, *arguments, **size):
        self.world = world
        folder = world.home / "bin"
        folder.mkdir(exist_ok=True)
        for name, target in {"subagentd": BINARY, self.name: program}.items():
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(target)
        env = {"PATH": f"{folder}:{world.env['PATH']}", "LANG": "C.UTF-8"}
        steps = re.search(r"```sh\n(.*?)```", Path(CHECKOUT, "docs", self.page).read_text(), re.DOTALL)[1]
        subprocess.run(["sh", "-ec", steps], cwd=CHECKOUT, env=world.env | env, check=True, stdin=subprocess.DEVNULL)
        super().__init__(world, [program, "-n", "-i", "NONE", *arguments, "parser.py"], env, **size)
        self.see("def parse")

    def press(self, keys):
        self.type(NORMAL + keys)

    def ex(self, line):
        self.press(f":{line}\r")

    def command(self, name, argument="", range=""):
        self.ex(f"{range}{self.spell(name)} {argument}")

    def evaluate(self, expression):
        file = self.world.root / "value.json"
        self.ex(f"call writefile([json_encode({expression})], '{file}') | redraw!")
        self.wait_until(lambda _: file.exists() and file.read_text().endswith("\n"), expression)
        value = json.loads(file.read_text())
        file.unlink()
        return value

    def go_to(self, text):
        """Puts the cursor on the first line of the transcript that has this text."""
        self.see(text)
        self.ex(f"call win_gotoid(bufwinid('subagentd://*/chat')) | call cursor(1, 1) | call search('\\V{text}', 'c')")

    def say(self, prompt):
        self.command("open")
        self.see("Prompt", "-- INSERT --")
        self.type(prompt + "\r")

    def relay_pid(self):
        """That of the editor's one job, `subagentd stdio`."""
        pid = self.evaluate("getpid()")
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def errors(self):
        """Those of the editor itself, which no use of the plugin should cause."""
        return re.findall(r".*(?:\bE\d+:|Error |stack traceback).*", self.evaluate("execute('messages')"))

    def quit(self):
        self.ex("qall!")
        self.wait_for_exit()


class Neovim(Editor):
    name = "nvim"
    page = "neovim.md"

    def spell(self, name):
        return f"Subagentd {name}"

    def pick(self, text):
        pattern = rf"^(\d+): .*{re.escape(text)}"
        shown = self.wait_until(lambda shown: "Type number" in shown and re.search(pattern, shown, re.M), text)
        self.type(re.search(pattern, shown, re.M)[1] + "\r")


class Vim(Editor):
    name = "vim"
    page = "vim.md"

    def __init__(self, world, program, *arguments, **size):
        world.write(world.home / ".vimrc", "filetype plugin on\nsyntax on\nset modeline laststatus=2 shortmess+=I\n")
        super().__init__(world, program, *arguments, **size)

    def spell(self, name):
        return "Subagentd" + ("" if name == "open" else name.title())

    def pick(self, text):
        shown = self.wait_until(lambda shown: re.search(rf"║.*{re.escape(text)}.*║", shown) and "╝" in shown, text)
        rows = re.findall(r"║(.*)║", shown)
        self.type("j" * next(index for index, row in enumerate(rows) if text in row) + "\r")
