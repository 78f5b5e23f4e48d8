"""What can be asked."""

from typing import NamedTuple

from probcalc.model.expressions import Event, Expr, Term
from probcalc.model.facts import Claim


class HowMuch(NamedTuple):
    term: Term


class HowSpread(NamedTuple):
    """The joint distribution of `subjects`, together with the event `also`; or, if `best`, only its mode."""

    subjects: tuple[Expr, ...]
    also: Event
    given: Event
    best: bool = False


class Whether(NamedTuple):
    claims: tuple[Claim, ...]


class Consistent(NamedTuple):
    pass


Question = HowMuch | HowSpread | Whether | Consistent
