"""One column of data: from its cells as typed to its values."""

import re
from array import array
from collections.abc import Container, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from probcalc.errors import InputError
from probcalc.model.data import Column
from probcalc.model.variables import TRUTH_WORDS, Value, Variable, plain_number, variable_with, word_value
from probcalc.syntax.spellings import plain_name

_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,99})(?:\.\d{0,99})?|\.\d{1,99})(?:[eE][-+]?\d{1,3})?")
_WITH_COMMA = re.compile(r"[-+]?\d+,\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class _Codes(dict[str, int]):
    def __missing__(self, cell: str) -> int:
        self[cell] = code = len(self)
        return code


class ColumnBuilder:
    """Cells are only numbered as they stream past; each distinct one is read once, at the end."""

    def __init__(self) -> None:
        self._codes = _Codes()
        self._rows = array("B")

    def extend(self, cells: Sequence[str]) -> None:
        codes = list(map(self._codes.__getitem__, cells))
        if len(self._codes) > 256 and self._rows.typecode == "B":
            self._rows = array("I", self._rows)
        self._rows.fromlist(codes)

    def ends_with(self, words: Container[str]) -> bool:
        """Whether its last cell is one of these words, and no other cell is the same."""
        last = next(reversed(self._codes), "")
        return (
            last.strip(" :").lower() in words
            and self._rows.count(self._codes[last]) == 1
            and self._rows[-1] == self._codes[last]
        )

    @property
    def is_empty(self) -> bool:
        return not any(cell.strip() for cell in self._codes)

    @property
    def numbers_rows(self) -> bool:
        """As the unnamed first column that pandas and R write does."""
        return len(self._codes) == len(self._rows) and all(cell.strip().isdigit() for cell in self._codes)

    def column(self, name: str, case: str | None, decimal_commas: bool) -> Column:
        labels = [None if (label := cell.strip()) in ("", "?") else label for cell in self._codes]
        present = [label for label in dict.fromkeys(labels) if label is not None]
        values = _numbers(name, present, decimal_commas) or _words(name, present, case)
        distinct = tuple(dict.fromkeys(values.values()))
        variable = variable_with(name, distinct) if len(distinct) <= 2 else Variable(name, "finite", distinct)
        if variable.is_event:
            values = {label: TRUTH_WORDS[str(word).lower()] for label, word in values.items()}
        elif variable.is_numeric:
            variable = Variable(name, "finite", tuple(sorted(distinct, key=_size)))
        return Column(variable, [None if label is None else values[label] for label in labels], self._rows)


def _size(number: Any) -> tuple[int, Any]:
    """Whole numbers compare far faster than fractions, and floats would overflow."""
    return (number.numerator << 64) // number.denominator, number


def _numbers(name: str, labels: list[str], decimal_commas: bool) -> dict[str, Value] | None:
    texts = {label: label.replace("−", "-") for label in labels}
    if not all(
        _NUMBER.fullmatch(text) or _WITH_COMMA.fullmatch(text) or _GROUPED.fullmatch(text) for text in texts.values()
    ):
        return None
    with_commas = [text for text in texts.values() if "," in text]
    grouped = all(map(_GROUPED.fullmatch, with_commas))
    if with_commas and grouped and decimal_commas and not any("." in text for text in texts.values()):
        raise InputError(
            f"in the column {name}, {with_commas[0]} could be thousands or a decimal; "
            "write it without the comma, or with a point"
        )
    if with_commas and not grouped and any("." in text or text.count(",") > 1 for text in texts.values()):
        raise InputError(f"the column {name} has both decimal commas and points; use one kind")
    return {
        label: plain_number(Fraction(Decimal(text.replace(",", "" if grouped else "."))))
        for label, text in texts.items()
    }


def _words(name: str, labels: list[str], case: str | None) -> dict[str, Value]:
    """`sunny`, `Sunny` and `SUNNY` are one label. `Aa` and `AA` may well be two, so the user must say."""
    first: dict[str, str] = {}
    values: dict[str, Value] = {}
    for label in sorted(labels, key=lambda label: label.endswith(".")):
        text = plain_name(label) if not label.isascii() and label.isidentifier() else label
        known = first.setdefault(text if case == "exact" and text.lower() not in TRUTH_WORDS else _folded(text), text)
        if known != text and known.casefold() == text.casefold() and case is None and _case_may_matter(known, text):
            choice = 'add "with exact case" to the data line if they differ, or "with any case" if not'
            raise InputError(f"the column {name} has both {known} and {text}; {choice}")
        values[label] = word_value(known)
    return values


def _folded(label: str) -> str:
    """Nor do doubled spaces or a closing full stop make another label."""
    return " ".join(label.casefold().split()).removesuffix(".") or label


def _case_may_matter(one: str, other: str) -> bool:
    if one.lower() in TRUTH_WORDS or len(one.split()) > 2:
        return False
    plain = all(text in (text.lower(), text.upper(), text.capitalize(), text.title()) for text in (one, other))
    return sum(map(str.isalpha, one)) <= 2 or not plain
