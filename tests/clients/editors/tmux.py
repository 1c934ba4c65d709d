"""A program in a tmux server of its own. Control mode says when it has drawn, so nothing is polled."""

import os
import select
import subprocess
import time

from support.model import PATIENCE


class Tmux:
    def __init__(self, world, command, env, columns=150, rows=50):
        self.tmux = ["tmux", "-u", "-f", os.devnull, "-S", str(world.root / f"tmux{len(world.processes)}")]
        size = ["-x", columns, "-y", rows]
        self.control = world.spawn(*self.tmux[1:], "-C", "new-session", *size, *command, binary="tmux", env=env)
        self.output = self.control.stdout.fileno()
        assert self.next_output(PATIENCE), "tmux did not start"

    def next_output(self, patience):
        return bool(select.select([self.output], [], [], max(patience, 0))[0] and os.read(self.output, 1 << 20))

    def run(self, *arguments):
        return subprocess.run([*self.tmux, *arguments], capture_output=True, text=True).stdout

    def text(self):
        return self.run("capture-pane", "-p")

    def type(self, text):
        """As a terminal sends it: Enter is \\r."""
        self.run("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def wait_until(self, holds, what="it"):
        deadline = time.monotonic() + PATIENCE
        while not holds(shown := self.text()):
            assert self.next_output(deadline - time.monotonic()), f"The screen never showed {what}:\n{shown}"
        return shown

    def see(self, *present, without=()):
        def holds(shown):
            return all(text in shown for text in present) and not any(text in shown for text in without)

        return self.wait_until(holds, f"{present} without {without}")

    def wait_for_exit(self):
        while self.next_output(PATIENCE):
            pass
        assert self.control.wait(PATIENCE) == 0

    def close(self):
        self.run("kill-server")
