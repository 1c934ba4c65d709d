"""The command line on a pseudo-terminal, with an emulator that says what the user would see."""

import fcntl
import re
import struct
import termios

import pyte

from .terminal import Terminal


class Emulator(pyte.Screen):
    def __init__(self, columns, rows):
        super().__init__(columns, rows)
        self.scrollback = []

    def row(self, number):
        return "".join(self.buffer[number][column].data for column in range(self.columns)).rstrip()

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrollback.append(self.row(0))
        super().index()


class Screen(Terminal):
    def __init__(self, world, *arguments, rows=40, columns=100, **options):
        super().__init__(world, *arguments, rows=rows, columns=columns, **options)
        self.emulator = Emulator(columns, rows)
        self.stream = pyte.ByteStream(self.emulator)

    def read(self):
        known = len(self.bytes)
        is_open = super().read()
        self.stream.feed(self.bytes[known:])
        return is_open

    def rows(self):
        return [self.emulator.row(number) for number in range(self.emulator.lines)]

    def text(self):
        """The scrollback, then the screen."""
        return "\n".join(self.emulator.scrollback + self.rows()).rstrip()

    def until(self, holds):
        try:
            while not (found := holds()):
                assert self.read()
        except AssertionError:
            raise AssertionError(f"It never came. The screen has:\n{self.text()}") from None
        return found

    def sees(self, pattern):
        """Waits for a regular expression, in which ^ and $ are a row's ends."""
        return self.until(lambda: re.search(pattern, self.text(), re.MULTILINE))

    def colour_of(self, text):
        number = next(number for number, row in enumerate(self.rows()) if text in row)
        return self.emulator.buffer[number][self.emulator.row(number).index(text)].fg

    def resize(self, rows, columns):
        self.emulator.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
