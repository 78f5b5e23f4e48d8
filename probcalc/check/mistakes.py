"""The classic mistakes. Each is the formula that a student in fact worked out; add one to MISTAKES."""

from collections.abc import Callable
from typing import NamedTuple

from probcalc.model.expressions import (
    ONE,
    Prob,
    Term,
    add,
    all_of,
    conjuncts,
    disjuncts,
    divide,
    multiply,
    negation,
    subtract,
)


class Mistake(NamedTuple):
    """`formula` gives None where the mistake does not apply. In `lesson`, {asked} and {formula} are filled in."""

    formula: Callable[[Prob], Term | None]
    lesson: str


def _if_conditional(formula: Callable[[Prob], Term]) -> Callable[[Prob], Term | None]:
    return lambda asked: formula(asked) if asked.conditional else None


def _equal_priors(asked: Prob) -> Term:
    likelihood = Prob(asked.given, asked.event)
    return divide(likelihood, add([likelihood, Prob(asked.given, negation(asked.event))]))


def _as_if_independent(asked: Prob) -> Term | None:
    if len(both := conjuncts(asked.event)) > 1:
        return multiply(Prob(each, asked.given) for each in both)
    if len(either := disjuncts(asked.event)) > 1:
        return subtract(ONE, multiply(subtract(ONE, Prob(each, asked.given)) for each in either))
    return None


def _as_if_exclusive(asked: Prob) -> Term | None:
    either = disjuncts(asked.event)
    return add(Prob(each, asked.given) for each in either) if len(either) > 1 else None


MISTAKES = {
    "transposed": Mistake(
        _if_conditional(lambda asked: Prob(asked.given, asked.event)),
        "is {formula}; the question asks for {asked}",
    ),
    "joint": Mistake(
        _if_conditional(lambda asked: Prob(all_of([asked.event, asked.given]))),
        "is {formula}; {asked} also divides by the probability of its condition",
    ),
    "prior-only": Mistake(
        _if_conditional(lambda asked: Prob(asked.event)),
        "is {formula}, which ignores the evidence; the question asks for {asked}",
    ),
    "evidence-only": Mistake(
        _if_conditional(lambda asked: Prob(asked.given)),
        "is {formula}, the probability of the evidence; that is only the denominator of {asked}",
    ),
    "equal-priors": Mistake(
        _if_conditional(_equal_priors),
        "is {formula}, which leaves out the base rate; {asked} weighs each likelihood by its prior",
    ),
    "complement": Mistake(
        lambda asked: Prob(negation(asked.event), asked.given),
        "is {formula}, the opposite event; the question asks for {asked}",
    ),
    "assumed-independent": Mistake(
        _as_if_independent,
        "is {formula}, which equals {asked} only for independent events; the facts do not make them so",
    ),
    "assumed-exclusive": Mistake(
        _as_if_exclusive,
        "is {formula}, which counts the overlap more than once; {asked} subtracts it",
    ),
}
