"""What grading comes to."""

from fractions import Fraction
from typing import NamedTuple

from probcalc.grade.key import Part


class Mark(NamedTuple):
    """`share` is of the part's points. `hint` is the message without the solution; `value` is what was claimed."""

    verdict: str
    share: Fraction
    message: str
    hint: str
    mistake: str | None = None
    value: Fraction | None = None


class Marked(NamedTuple):
    """One student: for each part of the key, what they wrote and its mark."""

    name: str
    path: str
    answers: dict[Part, str]
    marks: dict[Part, Mark]

    @property
    def score(self) -> Fraction:
        return sum((part.points * mark.share for part, mark in self.marks.items()), Fraction(0))


class Gradebook(NamedTuple):
    parts: list[Part]
    students: list[Marked]
    rounding: str

    @property
    def points(self) -> Fraction:
        return sum((part.points for part in self.parts), Fraction(0))


FULL, HALF, NONE = Fraction(1), Fraction(1, 2), Fraction(0)


def unreadable(reason: str) -> Mark:
    message = f"This could not be read: {reason}."
    return Mark("unreadable", NONE, message, message)
