"""Keys, submissions and marks."""

from probcalc.grade.key import KeyRefused, read_key
from probcalc.grade.marking import mark_all

__all__ = ["KeyRefused", "mark_all", "read_key"]
