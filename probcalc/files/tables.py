"""Reads tables of data, as people really save them: CSV, TSV, xlsx, or typed between `data` and `end`."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from probcalc import limits
from probcalc.errors import InputError, LimitError
from probcalc.files.columns import ColumnBuilder
from probcalc.files.text import decode, read_bytes
from probcalc.model.data import Dataset
from probcalc.syntax.cells import split_rows
from probcalc.syntax.script import Statement
from probcalc.syntax.spellings import column_name

Row = list[str]
Progress = Callable[[str | None], None] | None
_SAMPLE, _CHUNK = 60, 2_000
_SEPARATORS = ",;\t|"


def read_file(path: str, case: str | None, progress: Progress) -> tuple[Dataset, list[str]]:
    """The data, and what the user should be told about how they were read."""
    name = os.path.basename(path)
    content = read_bytes(path, limits.DATA_BYTES)
    if name.lower().endswith((".xlsx", ".xlsm")):
        rows, separator = _sheet(content, name), ""
    else:
        text = decode(content, name)
        del content
        hint = re.match(r'"?sep=(.)"?[,;]*\r?\n', text)
        separator = hint[1] if hint else _separator(text[:200_000])
        lines = _lines(text, hint.end() if hint else 0)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _dataset(rows, name, case, separator != ",", progress)
    except csv.Error as error:
        line = getattr(rows, "line_num", 0)
        raise InputError(
            f"{name}, near line {line}, cannot be read ({error}); is a quotation mark missing or stray?"
        ) from None
    finally:
        if progress:
            progress(None)


def _lines(text: str, start: int) -> Iterator[str]:
    """Piece by piece, because a StringIO takes four bytes for each character."""
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def read_block(statement: Statement, case: str | None) -> tuple[Dataset, list[str]]:
    cells = split_rows(statement.rows)
    typed = [text.strip() for _, text in statement.rows if text.strip() and not text.lstrip().startswith("#")]
    if typed and (separator := _separator("\n".join(typed))) in ",;" and separator in typed[0]:
        return _dataset(
            csv.reader(typed, delimiter=separator, skipinitialspace=True), "the data", case, separator != ",", None
        )
    for row in cells:
        if len(row) != len(cells[0]):
            counts = f"this row has {len(row)} cells, but the header has {len(cells[0])}"
            raise InputError(
                f"{counts}; write ? for a missing value, and put a value with spaces in quotes",
                (row[0].start, row[-1].end),
            )
    return _dataset(iter([[cell.text for cell in row] for row in cells]), "the data", case, True, None)


def _separator(sample: str) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def agreement(separator: str) -> tuple[int, bool]:
        try:
            rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), _SAMPLE))
        except csv.Error:
            return 0, False
        widths = [len(row) for row in rows if len(row) > 1]
        # On a tie the comma loses: beside another separator, it is a decimal comma or part of a text.
        lines = max(map(widths.count, widths), default=0)
        return lines if 2 * lines > sum(map(bool, rows)) - 3 else 0, separator != ","

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best)[0] else ","


def _sheet(content: bytes, name: str) -> Iterator[Row]:
    import warnings
    import zipfile

    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.DATA_BYTES:
                raise LimitError(f"{name} is too large once unpacked: the limit is {limits.DATA_BYTES // 1_000_000} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs save a wrong size
            filled = False
            for row in sheet.iter_rows(values_only=True):
                filled = filled or any(cell is not None for cell in row)
                yield _Padded(
                    "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row
                )
            if filled:
                return
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}); save it again as .xlsx or .csv"
        ) from None


class _Padded(list[str]):
    """A row of a sheet, which simply stops at its last filled cell."""


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header(sample: list[Row]) -> int | None:
    """Titles and notes above a table are narrower than the table."""
    widths = [_filled(row) for row in sample]
    widest = max(widths, default=0)
    usual = max(sorted(set(widths) - {0}, reverse=True), key=widths.count, default=0)
    return next(
        (
            index
            for index, width in enumerate(widths)
            if width and width >= min(max(usual - 1, 2), widest) and _heads_enough(sample, index)
        ),
        None,
    )


def _heads_enough(sample: list[Row], index: int) -> bool:
    """A header names the columns in use, except perhaps a first one of row numbers."""
    below = [row for row in sample[index + 1 :] if _filled(row)]
    reach = [max(at for at, cell in enumerate(row) if cell.strip()) for row in (sample[index], *below)]
    return (
        2 * sum(each > reach[0] for each in reach[1:]) <= len(below)
        or index == len(sample) - 1
        or not any(_filled(row) > _filled(sample[index]) for row in below[:2])
    )


def _dataset(
    rows: Iterable[Row], name: str, case: str | None, decimal_commas: bool, progress: Progress
) -> tuple[Dataset, list[str]]:
    rows = iter(rows)
    sample = list(islice(rows, _SAMPLE))
    top = _header(sample)
    if top is None:
        raise InputError(f"{name} has no header; the first row names the columns")
    heads = [cell.strip() for cell in sample[top]]
    builders = [ColumnBuilder() for _ in heads]
    notes = [f"What stands above the header of {name}, which is in row {top + 1}, was skipped."] * any(
        map(_filled, sample[:top])
    )
    size, line, rows = 0, top + 1, chain(sample[top + 1 :], rows)
    while chunk := list(islice(rows, _CHUNK)):
        first, line = line + 1, line + len(chunk)
        if set(map(len, chunk)) != {len(heads)}:
            chunk = [_fitted(row, heads, number, name) for number, row in enumerate(chunk, first)]
        columns = list(zip(*chunk, strict=True))
        if any(not cell.strip() or cell.strip() == heads[0] for cell in set(columns[0])):
            # Blank rows are no data, and nor is the header again where two files were joined.
            chunk = [row for row in chunk if _filled(row) and [cell.strip() for cell in row] != heads]
            columns = list(zip(*chunk, strict=True))
        for builder, column in zip(builders, columns, strict=False):
            builder.extend(column)
        size += len(chunk)
        if progress and line // 100_000 > first // 100_000:
            progress(f"Reading {name}: {size:,} rows")
    if not size:
        raise InputError(f"{name} has a header but no rows; add some")
    if size > 1 and builders[0].ends_with(("total", "totals", "grand total", "sum")):
        raise InputError(f"the last row of {name} looks like totals, which would count as one more case; remove it")
    names = _names(heads, builders, name)
    return Dataset({head: builder.column(head, case, decimal_commas) for head, builder in names.items()}, size), notes


def _fitted(row: Row, heads: Row, number: int, name: str) -> Row:
    named = max(index for index, head in enumerate(heads) if head) + 1
    too_short = len(row) < named and _filled(row) and not isinstance(row, _Padded)
    if too_short or _filled(row[len(heads) :]):
        mend = "leave a missing value empty, quote a value that holds the separator, and remove notes below the table"
        raise InputError(f"row {number} of {name} has {len(row)} cells, but the header has {named}; {mend}")
    return (row + [""] * len(heads))[: len(heads)]


def _names(heads: Row, builders: list[ColumnBuilder], name: str) -> dict[str, ColumnBuilder]:
    named: dict[str, ColumnBuilder] = {}
    for index, (head, builder) in enumerate(zip(heads, builders, strict=True)):
        if not head:
            if builder.is_empty or builder.numbers_rows:
                continue
            raise InputError(f"column {index + 1} of {name} has values but no name; give it one in the header")
        if column_name(head) in named:
            raise InputError(f"{name} has two columns called {head}; rename one")
        named[column_name(head)] = builder
    return named
