"""What a `show` statement draws, with every label already in words. Layout is up to probcalc.render."""

from __future__ import annotations

from typing import NamedTuple


class Branch(NamedTuple):
    """`chance` is on the branch; a leaf also has the `total` of its whole path."""

    label: str
    chance: str
    branches: tuple[Branch, ...]
    total: str


class Tree(NamedTuple):
    root: str
    branches: tuple[Branch, ...]


class TwoWayTable(NamedTuple):
    """The first row and column are heads; the last of each is a margin."""

    rows: tuple[tuple[str, ...], ...]

    def fitted(self, width: int) -> tuple[tuple[str, ...], ...]:
        """Its rows; turned on its side if it is wider than so many characters, and that helps."""

        def size(rows: tuple[tuple[str, ...], ...]) -> int:
            return max(width, sum(max(map(len, column)) + 3 for column in zip(*rows, strict=True)))

        (corner, *heads), *body = zip(*self.rows, strict=True)
        return min(self.rows, ((" \\ ".join(corner.split(" \\ ")[::-1]), *heads), *body), key=size)


class Venn(NamedTuple):
    """A region's key says, for each event in turn, whether the region is inside it."""

    names: tuple[str, ...]
    regions: dict[tuple[bool, ...], str]


class Graph(NamedTuple):
    parents: dict[str, tuple[str, ...]]


class Listing(NamedTuple):
    lines: tuple[str, ...]


Picture = Tree | TwoWayTable | Venn | Graph | Listing
