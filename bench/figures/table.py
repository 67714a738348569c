"""Prints figures as Markdown tables, a row as soon as it is known."""
import math


def number(value: float) -> str:
    """With three significant digits, or all of the whole part."""
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{number(seconds / size)} {unit}"
    return f"{number(seconds * 1e9)} ns"


def size(count: float) -> str:
    return f"{number(count / 2**20)} MiB" if count >= 2**20 else f"{number(count / 2**10)} KiB"


class Table:
    """Prints nothing if it gets no row."""

    def __init__(self, title: str, *headings: str, first_width: int = 24, width: int = 10) -> None:
        self._title = title
        self._headings = headings
        self._widths = [first_width, *(max(width, len(heading)) for heading in headings[1:])]
        self._begun = False

    def row(self, *cells: str) -> None:
        if not self._begun:
            self._begun = True
            print(f"\n{self._title}\n")
            self.row(*self._headings)
            print(f"|{'-' * (self._widths[0] + 2)}|",
                  *(f"{'-' * (width + 1)}:|" for width in self._widths[1:]), sep="")
        rest = (f" {cell:>{width}} |" for cell, width in zip(cells[1:], self._widths[1:]))
        print(f"| {cells[0]:<{self._widths[0]}} |", *rest, sep="", flush=True)
