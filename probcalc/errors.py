"""The exceptions that probcalc raises."""

Span = tuple[int, int]
"""Start and end offsets in a source text."""


class ProbcalcError(Exception):
    """The base of every error that probcalc raises on purpose."""


class InputError(ProbcalcError):
    """Input that cannot be read or understood. The message says how to mend it."""

    line: int | None = None
    column: int | None = None

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.span = span


class LimitError(InputError):
    """Input past one of the stated limits."""


class ContradictionError(ProbcalcError):
    """Facts that cannot all be true. `conflict` holds their line numbers."""

    def __init__(self, message: str, conflict: tuple[int, ...]) -> None:
        super().__init__(message)
        self.conflict = conflict


class GaveUpError(ProbcalcError):
    """A question that the solver could not settle within its limits."""
