"""A script's text, and the way from an offset in it to a line and a column."""

from bisect import bisect_right
from itertools import accumulate


class Source:
    def __init__(self, text: str, name: str = "", first_line: int = 1) -> None:
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.name = name
        self.first_line = first_line
        self.lines = self.text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def line_number(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1 + self.first_line

    def column(self, offset: int) -> int:
        """Counted from 1."""
        return offset - self.starts[self.line_number(offset) - self.first_line] + 1

    def line(self, number: int) -> str:
        return self.lines[number - self.first_line]
