"""Whatever stops a statement, as an outcome to report."""

from __future__ import annotations

import os

from probcalc import limits
from probcalc.errors import GaveUpError, InputError, LimitError
from probcalc.model.results import Error, GaveUp, Outcome
from probcalc.session.inquiry import Settings
from probcalc.syntax.script import Statement
from probcalc.timelimit import TimeUp


def describe_failure(error: BaseException, statement: Statement | None, settings: Settings) -> tuple[Outcome, int]:
    """What to report, and at which line."""
    line = statement.line if statement else 0
    if type(error).__name__ == "ArgumentError":  # how ctypes passes on what interrupts a call to z3
        if "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt
        error = TimeUp() if "TimeUp" in str(error) else error
    if isinstance(error, RecursionError):
        error = LimitError(f"this is nested too deeply: the limit is {limits.NESTING:,} levels")
    if isinstance(error, InputError):
        if statement is None:
            return GaveUp("", error.message), line
        source = statement.source
        start, end = error.span or statement.span
        start = min(start, len(source.text))
        at = source.line_number(start)
        return Error(
            error.message, at, source.column(start), max(1, end - start), source.line(at), isinstance(error, LimitError)
        ), line
    if isinstance(error, TimeUp):
        reason = f"no answer within {settings.timeout:g} seconds; allow more with --timeout"
    elif isinstance(error, MemoryError):
        reason = "there is not enough memory"
    else:
        reason = (
            str(error) if isinstance(error, GaveUpError) else f"internal error, which is a bug in probcalc ({error!r})"
        )
        if os.environ.get("PROBCALC_DEBUG") and not isinstance(error, GaveUpError):
            raise error
    return GaveUp(" ".join(statement.text.split()) if statement else "", reason), line
