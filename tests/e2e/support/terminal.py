"""The command line on a real pseudo-terminal."""

import fcntl
import os
import select
import struct
import termios

from .model import PATIENCE


class Terminal:
    def __init__(self, world, *arguments, rows=24, columns=80, env=None, **options):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = world.spawn(
            *arguments,
            env={"TERM": "xterm", "NO_COLOR": "1", **(env or {})},
            preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0),
            **{"stdin": slave, "stdout": slave, "stderr": slave, **options},
        )
        os.close(slave)
        self.bytes = b""
        self.matched = 0

    def read(self):
        assert select.select([self.master], [], [], PATIENCE)[0], self.bytes
        try:
            self.bytes += os.read(self.master, 65536)
        except OSError:  # The other side has closed.
            return False
        return True

    def expect(self, text):
        while (found := self.bytes.find(text.encode(), self.matched)) < 0:
            assert self.read(), f"{text!r} never came: {self.bytes.decode()}"
        self.matched = found + len(text.encode())

    def type(self, keys):
        os.write(self.master, keys.encode())

    def finish(self):
        while self.read():
            pass
        os.close(self.master)
        return self.process.wait(PATIENCE)

    def last_frame(self):
        """The lines since the screen was last erased."""
        return self.bytes.decode().rpartition("\x1b[J")[2].splitlines()
