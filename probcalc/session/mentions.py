"""A question about something that no fact mentions is most likely a typing slip."""

from collections.abc import Iterator

from probcalc.errors import InputError
from probcalc.meaning.scope import Scope
from probcalc.model.notation import series
from probcalc.model.numbers import is_formula
from probcalc.model.problem import Problem
from probcalc.model.results import Best, Bounds, Check, Distribution, Outcome, Truth, Value
from probcalc.syntax.mends import nearest


class UnmentionedError(InputError):
    """Only a question raises it, so it never spoils a problem."""


def is_open(outcome: Outcome, new: set[str]) -> bool:
    match outcome:
        case Value(_, exact):
            return is_formula(exact) and any(symbol.name in new for symbol in exact.free_symbols)
        case Distribution(_, rows) | Best(_, _, Distribution(_, rows)):
            return any(is_open(row, new) for row in rows.values())
        case Truth():
            return outcome.holds == "depends"
        case Check():
            return not outcome.passes and outcome.verdict != "close"
    return isinstance(outcome, Bounds)


def unmentioned(scope: Scope, before: Problem) -> InputError | None:
    """The error for the first name, or value of an undeclared variable, that is new in this question."""
    for name, span in scope.new.items():
        if name not in before.descriptions:
            return UnmentionedError(f"no fact mentions {name}; {_mend(name, before)}", span)
    for name, known in before.variables.items() if scope.problem.variables is not before.variables else ():
        if known.kind == "open" and (now := scope.problem.variables[name]) is not known:
            for value in now.named[len(known.named) :]:
                if isinstance(value, str):
                    token = next(
                        (token for token in scope.statement.tokens if token.text == value), scope.statement.tokens[0]
                    )
                    guess = nearest(value, map(str, known.named))
                    mend = f"did you mean {guess}? For a range, declare {name} in {{…}} first"
                    return UnmentionedError(f"no fact mentions {name} = {value}; {mend}", (token.start, token.end))
    return None


def _mend(name: str, problem: Problem) -> str:
    if halves := next(_halves(name, problem), None):
        return f"for both events write {halves[0]} and {halves[1]}"
    words = [
        str(value)
        for variable in problem.variables.values()
        for value in variable.named[:200]
        if isinstance(value, str)
    ]
    guess = nearest(name, [*words, *problem.definitions, *problem.variables])
    return f"did you mean {guess}?" if guess else f"state a fact about it first, as in P({name}) = 1/2"


def _halves(name: str, problem: Problem) -> Iterator[tuple[str, str]]:
    for cut in range(1, min(len(name), 40)):
        parts = name[:cut], name[cut:]
        if all(part in problem.variables and problem.variables[part].is_event for part in parts):
            yield parts


def lookalikes(problem: Problem, names: set[str]) -> Iterator[str]:
    """Beside an open answer: names that may not mean what was intended."""
    for name, variable in problem.variables.items():
        if variable.is_event and (halves := next(_halves(name, problem), None)) and names & {name, *halves}:
            yield f"{name} is an event of its own. For both events, write {halves[0]} and {halves[1]}."
    for name in names & problem.variables.keys():
        twins = [other for other in problem.variables if other.casefold() == name.casefold()]
        if len(twins) > 1 and len(name) > 1 and name == min(names & set(twins)):
            yield f"Letter case counts in names: {series(twins)} are different."
