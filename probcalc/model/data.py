"""A table of data, kept by column as small whole numbers so that a million rows stay cheap."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

from probcalc.model.variables import Value, Variable


class Column(NamedTuple):
    """`codes` has one entry for each row: an index into `cells`, where None is a missing value."""

    variable: Variable
    cells: Sequence[Value | None]
    codes: Sequence[int]


def _tally(columns: list[Column], rows: int) -> Mapping[tuple[int, ...], int]:
    """How often each combination of codes occurs."""
    sizes = [len(column.cells) for column in columns]
    if math.prod(sizes) > min(256, rows // 16):
        return Counter(zip(*(column.codes for column in columns), strict=True))
    # Each row's combination fits in a byte, so one sum numbers all the rows at once.
    numbers = 0
    for column, size in zip(columns, sizes, strict=True):
        numbers = numbers * size + int.from_bytes(bytes(column.codes))
    count = numbers.to_bytes(rows).count
    return {codes: found for number, codes in enumerate(product(*map(range, sizes))) if (found := count(number))}


class Dataset:
    def __init__(self, columns: dict[str, Column], size: int) -> None:
        self.columns, self.size = columns, size
        self._counts: dict[tuple[str, ...], Counter[tuple[Value, ...]]] = {}

    @cached_property
    def spellings(self) -> dict[str, set[str]]:
        """The names of the columns and their labels, by their case-folded forms."""
        labels = (
            label
            for column in self.columns.values()
            for label in column.variable.named[:1000]
            if isinstance(label, str)
        )
        found: dict[str, set[str]] = {}
        for word in (*self.columns, *labels):
            found.setdefault(word.casefold(), set()).add(word)
        return found

    def counts(self, names: tuple[str, ...]) -> Counter[tuple[Value, ...]]:
        """How often each combination of values occurs, among the rows that are complete in these columns."""
        if not names:
            return Counter({(): self.size})
        if names not in self._counts:
            columns = [self.columns[name] for name in names]
            counts: Counter[tuple[Value, ...]] = Counter()
            for codes, count in _tally(columns, self.size).items():
                row = tuple(
                    cell
                    for column, code in zip(columns, codes, strict=True)
                    if (cell := column.cells[code]) is not None
                )
                if len(row) == len(names):
                    counts[row] += count
            self._counts[names] = counts
        return self._counts[names]

    def with_word(self, variable: Variable, column: str, word: str) -> Dataset:
        """With one more column: whether the text in `column` has that whole word, in any letter case."""
        pattern = re.compile(rf"(?<!\w){re.escape(word.casefold())}(?!\w)")
        text = self.columns[column]
        cells = [None if cell is None else bool(pattern.search(str(cell).casefold())) for cell in text.cells]
        return Dataset(self.columns | {variable.name: Column(variable, cells, text.codes)}, self.size)

    def complete_in(self, names: tuple[str, ...]) -> Dataset:
        """Only the rows that have a value in each of these columns."""
        gaps = [column for name in names if None in (column := self.columns[name]).cells]
        if not gaps:
            return self
        keep = [all(gap.cells[gap.codes[row]] is not None for gap in gaps) for row in range(self.size)]
        kept = {
            name: column._replace(codes=list(compress(column.codes, keep))) for name, column in self.columns.items()
        }
        return Dataset(kept, sum(keep))
