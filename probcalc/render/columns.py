"""Lining text up on a terminal, where 雨 takes two columns."""

from collections.abc import Sequence


def width_of(text: str) -> int:
    if all(character < "\u0300" or "\u2190" <= character <= "\u22ff" for character in text):
        return len(text)
    from wcwidth import wcwidth

    return sum(max(wcwidth(character), 0) for character in text)


def padded(text: str, width: int, right: bool = False) -> str:
    spaces = " " * (width - width_of(text))
    return spaces + text if right else text + spaces


def aligned(rows: Sequence[Sequence[str]], right: bool = False) -> list[str]:
    """The first column is always flush left."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            padded(cell, width, right and at > 0) for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
